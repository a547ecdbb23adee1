// When one object's fault closes routes of other Ingresses, these functions tell those Ingresses.
import { ownerKey } from '../../model/owner.ts';
import { type HostRule, type IngressInfo, routeKey } from '../parse/host-rule.ts';
import type { Culprit, Environment } from '../routes/context.ts';
import type { PathEntry } from '../routes/route-context.ts';

/** What has been closed so far, while one host is built. */
export interface ClosedPaths {
  /** Who has closed each path, by `routeKey`. */
  culprits: Map<string, Culprit>;
  /** How many paths of each Ingress have been searched for further faults, by the Ingress's key. */
  searchCounts: Map<string, number>;
}

/** Begins with the paths of oversized Ingresses. They are listed only if the host has canaries that must be told. */
export function closedPathsAtStart(hostRules: readonly HostRule[], hasCanaries: boolean): ClosedPaths {
  const culprits = new Map<string, Culprit>();
  for (const { ingress, paths } of hostRules.filter((hostRule) => hasCanaries && hostRule.ingress.tooLarge)) {
    const culprit = { object: ingress.values.owner, part: 'the size' };
    for (const rule of paths) culprits.set(routeKey(rule), culprit);
  }
  return { culprits, searchCounts: new Map() };
}

/** Tells an Ingress which object and annotation close its routes. No more is said, as that may be another tenant's. */
export function reportClosedBy(env: Environment, victim: IngressInfo, effect: string, { object, part }: Culprit): void {
  if (ownerKey(object) === ownerKey(victim.values.owner)) return;
  env.problems.push({
    object: victim.values.owner,
    field: '',
    reason: 'RoutesClosed',
    message: `${effect}, because of a fault in ${part} of the ${ownerKey(object)}.`,
    fix: `Have that ${object.kind} mended. Its events say how.`,
    closes: true,
    causedBy: object,
  });
}

/** Tells the canaries that share a path with a closed route. `closed` has the culprits, by `routeKey`. */
export function reportIdleCanaries(
  env: Environment,
  withCanaries: readonly HostRule[],
  closed: ReadonlyMap<string, Culprit>,
): void {
  if (closed.size === 0) return;
  for (const { ingress, paths } of withCanaries.filter((hostRule) => hostRule.ingress.isCanary)) {
    const culprits = new Set(paths.flatMap((rule) => closed.get(routeKey(rule)) ?? []));
    for (const culprit of culprits)
      reportClosedBy(env, ingress, 'The main route is closed and the canary idle', culprit);
  }
}

/** Tells the Ingresses whose paths come after a closed prefix that covers them. `entries` are in their order. */
export function reportShadowedPaths(env: Environment, entries: readonly PathEntry[]): void {
  const closers = new Map<string, IngressInfo>();
  const lengths = new Set<number>();
  for (const { closedPrefix, ingress, path, rule } of entries) {
    if (!rule) continue;
    if (closedPrefix !== undefined) {
      closers.set(closedPrefix.toLowerCase(), ingress);
      lengths.add(closedPrefix.length);
      continue;
    }
    for (const length of lengths) {
      const closer = closers.get(path.slice(0, length).toLowerCase());
      if (closer)
        reportClosedBy(env, ingress, 'Some of its paths get 503', { object: closer.values.owner, part: 'a path' });
    }
  }
}
