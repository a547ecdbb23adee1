import * as z from 'zod';
import { shortHash } from '../support/hash.ts';

// Certificates are replaced a generation at a time: an authority, and the certificates that it has signed for the
// controller and the main fleet. A generation is trusted from its making until it expires, but presented only once it
// has had time to reach every pod.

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

export interface Generation extends z.infer<typeof generation> {
  /** It signs the other fleets' certificates. A generation that Portico 0.1.0 has issued lacks it. */
  authorityKey?: string;
}

const GENERATIONS = 'generations.json';
/**
 * The authorities' keys are an entry of their own. Portico 0.1.0 rewrites the other one without the fields that it does
 * not know, so during a rollout the two releases would undo each other's work for ever.
 */
const AUTHORITY_KEYS = 'authority-keys.json';

// Shares of a generation's lifetime.
const SUCCEEDED_AFTER = 1 / 2;
const PRESENTED_AFTER = 1 / 6;

export const shareLived = ({ issued, expires }: Generation, now: number): number => (now - issued) / (expires - issued);
const covers = (one: Generation, names: readonly string[]): boolean => names.every((name) => one.names.includes(name));

function parseOr<T>(schema: z.ZodType<T>, text: string, fallback: T): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return fallback;
  }
}

function keysByAuthority(generations: readonly Generation[]): Record<string, string | undefined> {
  return Object.fromEntries(generations.map(({ authority, authorityKey }) => [shortHash(authority), authorityKey]));
}

/** The entries of the controller's Secret. */
export function storedEntriesOf(generations: readonly Generation[]): Record<string, string> {
  return {
    [GENERATIONS]: JSON.stringify(generations.map(({ authorityKey: _, ...rest }) => rest)),
    [AUTHORITY_KEYS]: JSON.stringify(keysByAuthority(generations)),
  };
}

/**
 * Oldest first. Text that is not a list of generations holds none. A deployment tool may have replaced the Secret with
 * the chart's empty one, so what is missing is taken from the `remembered` ones, which the pods still hold.
 */
export function generationsIn(entries: Record<string, string>, remembered: readonly Generation[]): Generation[] {
  const text = entries[GENERATIONS];
  if (text === undefined) return [...remembered];
  const storedKeys = parseOr(z.record(z.string(), z.string()), entries[AUTHORITY_KEYS] ?? '', {});
  const rememberedKeys = keysByAuthority(remembered);
  return parseOr(z.array(generation), text, []).map((one) => {
    const id = shortHash(one.authority);
    return { ...one, authorityKey: storedKeys[id] ?? rememberedKeys[id] };
  });
}

export function unexpired(generations: readonly Generation[], now: number): Generation[] {
  return generations.filter(({ expires }) => expires > now);
}

export function needsSuccessor(generations: readonly Generation[], names: readonly string[], now: number): boolean {
  const isYoung = (one: Generation): boolean => shareLived(one, now) < SUCCEEDED_AFTER;
  return !generations.some((one) => one.authorityKey !== undefined && covers(one, names) && isYoung(one));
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
