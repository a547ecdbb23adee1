import type { Problem } from '../../model/problem.ts';

const MAX_UNKNOWN_NAMES = 100;

/** Reports the names of one object that mean nothing. Guessing at each is slow, so it stops after the first hundred. */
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
