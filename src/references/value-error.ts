import type { Reason } from '../model/problem.ts';
import { InputFault } from '../support/errors.ts';

/** A user's value that cannot be used. The message completes a sentence whose subject is the value. */
export class ValueError extends InputFault {
  readonly fix: string;
  readonly reason: Reason;

  constructor(message: string, fix: string, reason: Reason = 'InvalidValue') {
    super(message);
    this.fix = fix;
    this.reason = reason;
  }
}

export function tooLong(what: string): ValueError {
  return new ValueError(what, 'Shorten it. See docs/limits.md.', 'TooLarge');
}
