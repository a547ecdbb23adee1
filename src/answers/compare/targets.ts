import { CATCH_ALL, type Host } from '../../model/host.ts';
import { matchesPath } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import type { Route } from '../../model/route.ts';
import { normalisePath } from '../../support/url-paths.ts';
import { entranceOf, hasRule, isAbout, routesByRule } from '../explain/matching.ts';
import { parseQuestion } from '../explain/question.ts';
import { summariseRule } from '../explain/summaries.ts';
import { TracedRequest } from '../explain/traced-request.ts';
import type { WrittenPath } from '../ingresses/rules.ts';
import { samplesOf } from './sample-text.ts';

/** Stands for any name under a wildcard, and for a path that no rule names. Logs show where it comes from. */
export const MADE_UP = 'portico-compare';
const PLAIN_PATH = /^\/[\w./~-]*$/;

export interface SkippedRule {
  host: string;
  path: string;
  ingress: string;
  reason: string;
}

/** A rule, and the path by which to reach it. */
type Target = { sample: string; ingress?: string; sides: number } | SkippedRule;

function* candidatesFor({ path }: Route): Generator<string> {
  if (path.kind === 'pattern') {
    yield* samplesOf(path.pattern.source);
    return;
  }
  yield path.path;
  if (path.kind !== 'exact') yield `${path.path.replace(/\/$/, '')}/${MADE_UP}`;
}

/** The routes of each of the host's rules. An alias by pattern repeats another host's, and is left out. */
function rulesOf(host: Host): Route[][] {
  const isBuiltIn = ({ origin }: Route): boolean => !origin && host.name === CATCH_ALL;
  const isAlias = ({ when }: Route): boolean =>
    host.name === CATCH_ALL && when.some((condition) => isAbout('host', condition));
  return routesByRule(host.routes.filter((route) => !isBuiltIn(route) && !isAlias(route)));
}

/** A path that the rule of `route` takes, and no earlier one of `rivals`. */
function pathFor(model: Model, route: Route, rivals: Route[]): string | undefined {
  for (const candidate of candidatesFor(route)) {
    const normalised = normalisePath(candidate);
    if ('fault' in normalised) continue;
    const { path } = normalised;
    const request = new TracedRequest(parseQuestion({ url: MADE_UP }), path, entranceOf(model));
    const matches = (other: Route): boolean =>
      matchesPath(other.path, path) &&
      other.when.every((condition) => !isAbout('path', condition) || request.meets(condition, other));
    if (matches(route) && rivals.find(matches) === route) return path;
  }
  return undefined;
}

function routedTargets(model: Model, host: Host): Target[] {
  const rules = rulesOf(host);
  // A rule's last route is the one without conditions on anything but the path.
  const plainest = rules.flatMap((routes) => routes.slice(-1));
  const rivals = plainest.filter(hasRule);
  return plainest.flatMap((route, at): Target[] => {
    const rule = summariseRule(route);
    const sample = pathFor(model, route, rule?.service ? rivals : [...rivals, route]);
    const sides = Math.max(...(rules[at] ?? []).map(({ action }) => ('shares' in action ? action.shares.length : 1)));
    if (sample !== undefined) return [{ sample, ingress: rule?.ingress, sides }];
    const reason = 'no path was found that this rule takes';
    return rule?.service && rule.ingress ? [{ host: host.name, path: rule.path, ingress: rule.ingress, reason }] : [];
  });
}

/** Rules that Portico does not serve, as on a closed host, are the likeliest to differ. */
function unroutedTargets(host: Host, paths: readonly WrittenPath[]): Target[] {
  const routed = new Set(host.routes.map(({ written }) => written?.path));
  return paths.flatMap(({ ingress, path }): Target[] => {
    if (routed.has(path)) return [];
    if (PLAIN_PATH.test(path)) return [{ sample: path, ingress, sides: 1 }];
    return [{ host: host.name, path, ingress, reason: 'Portico has no route for it; `portico check` says why' }];
  });
}

/** `paths` are what the Ingresses say about the host. */
export function targetsOf(model: Model, host: Host, paths: readonly WrittenPath[] = []): Target[] {
  return [...routedTargets(model, host), ...unroutedTargets(host, paths)];
}
