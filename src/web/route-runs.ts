import { fallbackFor } from '../answers/explain/error-pages.ts';
import { refusesEveryone } from '../answers/explain/guards.ts';
import { hasRule, ruleKey } from '../answers/explain/matching.ts';
import { CATCH_ALL, type Host } from '../model/host.ts';
import type { Route } from '../model/route.ts';

/**
 * Neighbouring routes of one rule that take the same paths: one row of the page. Only neighbours are joined, so that
 * the first row and case that a request fits are the ones that Envoy takes.
 */
export interface Run {
  host: Host;
  first: Route;
  last: Route;
  routes: Route[];
  /** Nobody wrote it, so it is listed only for a URL that it takes. */
  isImplied: boolean;
}

function isBareNotFound(route: Route): boolean {
  const { action, errorPages } = route;
  const isReplaced = errorPages?.backend !== undefined || fallbackFor(route, 404) !== undefined;
  return action.kind === 'reply' && action.status === 404 && !isReplaced && !refusesEveryone(route);
}

/** The 404 in which every host ends, unless something else has been made of it. */
function isPlainNotFound({ last, routes }: Run): boolean {
  return !hasRule(last) && routes.every((route) => isBareNotFound(route) || redirectsToHttps(route));
}

function isHealthCheck({ host, first }: Run): boolean {
  return host.name === CATCH_ALL && first.written === undefined;
}

export function redirectsToHttps({ when, action }: Route): boolean {
  if (action.kind !== 'reply' || when.length === 0) return false;
  const [scheme, name] = action.location ?? [];
  return scheme === 'https://' && typeof name === 'object' && name.fact === 'publicHost';
}

/** In the order in which they are tried. */
export function runsOf(host: Host): Run[] {
  const runs: Run[] = [];
  for (const route of host.routes) {
    const run = runs.at(-1);
    if (run && run.last.written?.path === route.written?.path && ruleKey(run.last) === ruleKey(route)) {
      run.routes.push(route);
      run.last = route;
    } else {
      runs.push({ host, first: route, last: route, routes: [route], isImplied: false });
    }
  }
  const final = runs.at(-1);
  // A named host with nothing but a 404 was made so by a snippet.
  if (final && runs.length > 1) final.isImplied = isPlainNotFound(final);
  // The health check is worth a row where it takes its path from another route.
  const health = runs.find(isHealthCheck);
  if (health && runs.length === 2 && final?.isImplied) health.isImplied = true;
  return runs;
}
