import type { Problem } from '../../model/problem.ts';

const MAX_UNKNOWN_NAMES = 100;

/** Reports an object's unknown annotations or keys, up to a limit, since looking for a likely spelling is slow. */
export class UnknownNames {
  readonly #problems: Problem[];
  #count = 0;

  constructor(problems: Problem[]) {
    this.#problems = problems;
  }

  add(describe: () => Problem | undefined): void {
    const problem = this.#count > MAX_UNKNOWN_NAMES ? undefined : describe();
    if (!problem) return;
    const isLast = ++this.#count > MAX_UNKNOWN_NAMES;
    this.#problems.push(isLast ? { ...problem, message: `${problem.message} Further ones are not listed.` } : problem);
  }
}
