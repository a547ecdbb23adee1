import { closest, distance } from 'fastest-levenshtein';

/** The known name that was probably meant. */
export function likelySpelling(written: string, known: Iterable<string>): string | undefined {
  const sample = written.toLowerCase().slice(0, 100);
  const names = [...known];
  const nearest = names.length > 0 ? closest(sample, names) : undefined;
  return nearest !== undefined && distance(sample, nearest) <= Math.max(2, sample.length / 5) ? nearest : undefined;
}
