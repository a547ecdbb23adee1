import { closest, distance } from 'fastest-levenshtein';
import type { Problem } from '../model/problem.ts';

/** The known name that was probably meant. */
export function likelySpelling(written: string, known: Iterable<string>): string | undefined {
  const sample = written.toLowerCase().slice(0, 100);
  const names = [...known];
  const nearest = names.length > 0 ? closest(sample, names) : undefined;
  return nearest !== undefined && distance(sample, nearest) <= Math.max(2, sample.length / 5) ? nearest : undefined;
}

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
