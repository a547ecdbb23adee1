// The limits that show in an Ingress itself, before any route is made.
import type { Problem } from '../../model/problem.ts';
import { ROUTE_WEIGHT, weightOf } from '../../model/weight.ts';
import type { Ingress } from '../../objects/types.ts';
import { aliasOptions } from '../features/aliases.ts';
import { fieldOf, given, type Values } from '../options/values.ts';
import {
  MAX_ALIASES_TIMES_HOSTS,
  MAX_HOST_WEIGHT,
  MAX_HOSTS,
  MAX_PATHS,
  MAX_PATHS_PER_HOST,
  MAX_TLS_ENTRIES,
} from './limits.ts';

export const TOO_LARGE = 'its Ingress is beyond a limit of size';
const SPLIT = 'Split it into several Ingresses. See docs/limits.md.';

export function tooLarge(values: Values, field: string, what: string, fix = SPLIT): Problem {
  const message = `${what}. Its routes are closed.`;
  return { object: values.owner, field, reason: 'TooLarge', message, fix, closes: true };
}

/** Even when they are closed, the aliases of every host cost a route each. */
function hasTooManyAliases(values: Values, hosts: number): boolean {
  const aliases = given(values, aliasOptions.aliases) ?? [];
  const patterns = aliases.filter((alias) => 'pattern' in alias);
  const weight = patterns.length * ROUTE_WEIGHT + weightOf(patterns);
  return aliases.length * hosts > MAX_ALIASES_TIMES_HOSTS || weight * hosts > MAX_HOST_WEIGHT / 2;
}

/** Every limit that the Ingress is beyond. */
export function shapeFaults({ rules, tls }: Ingress, values: Values): Problem[] {
  const pathsByHost = new Map<string, number>();
  let [paths, mostOnOneHost] = [0, 0];
  for (const rule of rules) {
    const onHost = (pathsByHost.get(rule.host) ?? 0) + rule.paths.length;
    pathsByHost.set(rule.host, onHost);
    paths += rule.paths.length;
    mostOnOneHost = Math.max(mostOnOneHost, onHost);
  }
  const counts: [field: string, what: string, count: number, limit: number][] = [
    ['spec.rules', 'hosts', pathsByHost.size, MAX_HOSTS],
    ['spec.rules', 'paths', paths, MAX_PATHS],
    ['spec.rules', 'paths on one host', mostOnOneHost, MAX_PATHS_PER_HOST],
    ['spec.tls', 'TLS entries', tls.length, MAX_TLS_ENTRIES],
  ];
  const faults = counts
    .filter(([, , count, limit]) => count > limit)
    .map(([field, what, , limit]) => tooLarge(values, field, `The Ingress has more than ${limit} ${what}`));
  if (!hasTooManyAliases(values, pathsByHost.size)) return faults;
  const what = 'Its aliases times its hosts are too many';
  const fix = 'Put the aliases on an Ingress with one host. See docs/limits.md.';
  return [...faults, tooLarge(values, fieldOf(values, aliasOptions.aliases), what, fix)];
}
