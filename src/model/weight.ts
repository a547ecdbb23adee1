import { sizeOfSource } from '../regex/size.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import type { Route } from './route.ts';

// A weight stands for the time and memory that something costs here and in Envoy. It is counted, never timed, so that
// all replicas, the webhook and `check` refuse the same objects.

/** What a route costs before any of its fields. */
export const ROUTE_WEIGHT = 60;

/** A variable must be looked up here, and written out as a format for Envoy. */
const VARIABLE_WEIGHT = 8;
const CHARACTERS_PER_UNIT = 32;
const INSTRUCTIONS_PER_UNIT = 2;
/** Envoy holds a backend, a password file or a firewall's rules once, however many routes refer to it. */
const HELD_ONCE = new Set(['backend', 'basic', 'ruleSets']);
/** Fields of a route that only describe it. */
const FOR_PEOPLE = new Set(['origin', 'written', 'logName', 'policies']);

/** One for each value in the data, and more for long texts and for regexes. */
export function weightOf(data: unknown): number {
  if (typeof data === 'string') return 1 + Math.floor(data.length / CHARACTERS_PER_UNIT);
  if (typeof data !== 'object' || data === null) return data === undefined ? 0 : 1;
  let weight = 1;
  if (Array.isArray(data)) {
    for (const item of data) weight += weightOf(item);
    return weight;
  }
  const fields = data as Record<string, unknown>;
  if (typeof fields.source === 'string') return weight + sizeOfSource(fields.source) / INSTRUCTIONS_PER_UNIT;
  if (fields.fact !== undefined) weight += VARIABLE_WEIGHT;
  for (const name in fields) {
    if (!HELD_ONCE.has(name) && !FOR_PEOPLE.has(name)) weight += weightOf(fields[name]);
  }
  return weight;
}

export const weightOfRoute: (route: Route) => number = oncePerObject((route) => ROUTE_WEIGHT + weightOf(route));
