import { UserError } from '../../support/errors.ts';
import { MAX_NESTING } from './limits.ts';

const FAULTS_SHOWN = 20;

/** What stands in the place of a file's name. */
export const STANDARD_INPUT = '(standard input)';

export const TOO_DEEP = `nests more than ${MAX_NESTING} levels deep. Flatten it.`;

export interface Place {
  file: string;
  /** Counted from 1. It is 0 for a file that could not be read at all. */
  line: number;
}

export interface FileFault extends Place {
  /** `field: reason. Fix.` It never quotes a Secret's value. */
  message: string;
}

export function describePlace({ file, line }: Place): string {
  return line === 0 ? file : `${file}:${line}`;
}

export function describeFault(fault: FileFault): string {
  return `${describePlace(fault)}: ${fault.message}`;
}

export class FileFaults extends UserError {
  readonly faults: readonly FileFault[];

  constructor(faults: readonly FileFault[]) {
    const lines = faults.slice(0, FAULTS_SHOWN).map(describeFault);
    if (faults.length > FAULTS_SHOWN) lines.push(`... and ${faults.length - FAULTS_SHOWN} more.`);
    super(lines.join('\n'));
    this.faults = faults;
  }
}
