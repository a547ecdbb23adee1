import { types } from 'node:util';

/** Work that yields wherever it may be paused, and then returns its result. */
export type Steps<T> = Generator<void, T, void>;

/** Like `flatMap`, with a pause after each item. */
export function* flatMapInSteps<I, T>(items: readonly I[], map: (item: I) => readonly T[]): Steps<T[]> {
  const results: T[] = [];
  for (const item of items) {
    results.push(...map(item));
    yield;
  }
  return results;
}

const isSteps = <T>(result: T | Steps<T>): result is Steps<T> => types.isGeneratorObject(result);

/** Does the work, in steps if it has them, and returns a function that gives its result or throws what it threw. */
export function* captureOutcome<T>(work: () => T | Steps<T>): Steps<() => T> {
  try {
    const started = work();
    const result = isSteps(started) ? yield* started : started;
    return () => result;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}
