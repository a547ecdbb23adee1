import { ownerKey } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import { type IngressInfo, routeKey, type Site } from '../parse/site.ts';
import type { Culprit, Environment } from '../routes/context.ts';
import type { PathEntry } from '../routes/route-context.ts';

// When routes close, everyone who loses by it is told, and the owner is told of all that must be mended.

/** What has been closed so far, while one host is built. */
export interface Closures {
  /** Who has closed each path, by `routeKey`. */
  culprits: Map<string, Culprit>;
  /** How many paths of each Ingress have been surveyed, by its key. */
  surveys: Map<string, number>;
}

/** At first, only the paths of Ingresses that are too large are closed. Only canaries care which those are. */
export function closuresAtStart(sites: readonly Site[], hasCanaries: boolean): Closures {
  const culprits = new Map<string, Culprit>();
  for (const { ingress, paths } of sites.filter((site) => hasCanaries && site.ingress.tooLarge)) {
    const culprit = { object: ingress.values.owner, part: 'the size' };
    for (const rule of paths) culprits.set(routeKey(rule), culprit);
  }
  return { culprits, surveys: new Map() };
}

/** It names the culprit and the part at fault. The rest is for the culprit alone, which may be another tenant's. */
export function tellVictim(env: Environment, victim: IngressInfo, effect: string, { object, part }: Culprit): void {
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
export function tellCanaries(env: Environment, all: readonly Site[], closed: ReadonlyMap<string, Culprit>): void {
  if (closed.size === 0) return;
  for (const { ingress, paths } of all.filter((site) => site.ingress.isCanary)) {
    const culprits = new Set(paths.flatMap((rule) => closed.get(routeKey(rule)) ?? []));
    for (const culprit of culprits) tellVictim(env, ingress, 'The main route is closed and the canary idle', culprit);
  }
}

/** Tells the Ingresses whose paths come after a closed prefix that covers them. `entries` are in their order. */
export function tellHidden(env: Environment, entries: readonly PathEntry[]): void {
  const closers = new Map<string, IngressInfo>();
  const lengths = new Set<number>();
  for (const { closedPrefix, ingress, path, rule } of entries) {
    if (!ingress || !rule) continue;
    if (closedPrefix !== undefined) {
      closers.set(closedPrefix.toLowerCase(), ingress);
      lengths.add(closedPrefix.length);
      continue;
    }
    for (const length of lengths) {
      const closer = closers.get(path.slice(0, length).toLowerCase());
      if (closer)
        tellVictim(env, ingress, 'Some of its paths get 503', { object: closer.values.owner, part: 'a path' });
    }
  }
}

const OPTION_NAME = /([^/[]*)\]$/;

/**
 * Building stops at the first guard that fails. Building again in the environment that this returns passes over every
 * such guard. Its routes are of no use, but `finish` reports the faults that it met.
 */
export function startSurvey(env: Environment, ingresses: readonly IngressInfo[]): { env: Environment; finish(): void } {
  const found: Problem[] = [];
  return {
    env: { ...env, problems: found, isSurvey: true },
    finish() {
      for (const problem of independentFaults(found, ingresses)) env.problems.push(problem);
    },
  };
}

/** Without those that mention a faulty annotation, which merely follow from its absence. */
function independentFaults(found: Problem[], ingresses: readonly IngressInfo[]): Problem[] {
  const faulty = new Map(ingresses.map(({ key, closingAnnotations }) => [key, new Set(closingAnnotations)]));
  for (const { object, field, closes } of found) {
    const name = closes && OPTION_NAME.exec(field)?.[1];
    if (name) faulty.get(object.key)?.add(name);
  }
  const follows = ({ object, field, message, fix }: Problem): boolean =>
    [...(faulty.get(object.key) ?? [])].some((name) => !field.endsWith(`/${name}]`) && (message + fix).includes(name));
  return found.filter((problem) => !follows(problem));
}
