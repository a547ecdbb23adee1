import { z } from 'zod';

// Certificates are replaced a generation at a time: an authority, and the two certificates that it has signed. The
// authority's key is never stored. A generation is trusted from its making until it expires, but presented only
// once it has had time to reach every pod.

const keyPair = z.object({ cert: z.string(), key: z.string() });

const generation = z.object({
  /** Milliseconds since 1970. */
  issued: z.number(),
  expires: z.number(),
  /** The DNS names in the server's certificate. */
  names: z.array(z.string()),
  authority: z.string(),
  server: keyPair,
  client: keyPair,
});

export type Generation = z.infer<typeof generation>;

// Shares of a generation's lifetime.
const SUCCEEDED_AFTER = 1 / 2;
const PRESENTED_AFTER = 1 / 6;

export const shareLived = ({ issued, expires }: Generation, now: number): number => (now - issued) / (expires - issued);
const covers = (one: Generation, names: readonly string[]): boolean => names.every((name) => one.names.includes(name));

/** Oldest first. Text that is not a list of generations holds none. */
export function parseGenerations(text: string): Generation[] {
  try {
    return z.array(generation).parse(JSON.parse(text));
  } catch {
    return [];
  }
}

export function unexpired(generations: readonly Generation[], now: number): Generation[] {
  return generations.filter(({ expires }) => expires > now);
}

export function needsSuccessor(generations: readonly Generation[], names: readonly string[], now: number): boolean {
  return !generations.some((one) => covers(one, names) && shareLived(one, now) < SUCCEEDED_AFTER);
}

export function presented(
  generations: readonly Generation[],
  names: readonly string[],
  now: number,
): Generation | undefined {
  const fitting = generations.filter((one) => covers(one, names));
  return fitting.findLast((one) => shareLived(one, now) >= PRESENTED_AFTER) ?? fitting[0];
}

export function trustBundle(generations: readonly Generation[]): string {
  return generations.map(({ authority }) => authority).join('');
}
