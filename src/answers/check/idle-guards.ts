import { ANNOTATIONS } from '../../ingress/catalog.ts';
import { likelySpelling } from '../../support/spelling.ts';
import type { Finding } from './report.ts';
import type { WrittenOptions } from './written.ts';

/** The guarding annotations, with each one's other names beside it. */
const GUARDS = [
  ['allowlist-source-range', 'whitelist-source-range'],
  ['denylist-source-range'],
  ['auth-type'],
  ['auth-secret'],
  ['auth-url'],
  ['auth-tls-secret'],
  ['auth-tls-match-cn'],
];

/** Other controllers' names for those guards. */
const FOREIGN_NAMES = new Map([
  ['basic-auth-secret', 'auth-secret'],
  ...['allow-list', 'whitelist', 'inbound-cidrs'].map((name) => [name, 'allowlist-source-range'] as const),
  ...['deny-list', 'blacklist'].map((name) => [name, 'denylist-source-range'] as const),
]);

/** Both proxies ignore a guard that is misspelt or has another controller's prefix, but its author hardly knows. */
export function idleGuard({ reason, field }: Finding, written: WrittenOptions): Finding | undefined {
  if (reason !== 'UnknownAnnotation' && reason !== 'ForeignAnnotation') return undefined;
  const name = field.slice(field.indexOf('/') + 1, -1);
  const meant = FOREIGN_NAMES.get(name) ?? likelySpelling(name, ANNOTATIONS.keys());
  const group = GUARDS.find((names) => meant !== undefined && names.includes(meant));
  if (!group || group.some((guard) => written.has(guard))) return undefined;
  return {
    severity: 'warning',
    reason: 'IdleGuard',
    field,
    message: 'This looks like a guard, but the routes are open without it, under ingress-nginx too.',
    fix: `Write ${written.values?.prefix}/${meant}.`,
  };
}
