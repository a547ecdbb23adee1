import type { ProblemSummary } from '../answers/explain/explanation.ts';
import { findEntrance, hostsFor, hostsOfMainFleet, isAbout } from '../answers/explain/matching.ts';
import { problemsOfIngress } from '../answers/explain/problems.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { endpointsOf } from '../answers/explain/summaries.ts';
import { TracedRequest } from '../answers/explain/traced-request.ts';
import { CATCH_ALL } from '../model/host.ts';
import { matchesPath } from '../model/match.ts';
import type { Model } from '../model/model.ts';
import type { Route } from '../model/route.ts';
import { withoutLongTokens } from '../support/tokens.ts';
import { normalisePath } from '../support/url-paths.ts';
import { byText, type Listing } from './paging.ts';
import { answerOf } from './route-cases.ts';
import { groupRoutes, type RouteGroup } from './route-groups.ts';
import { featuresOf, idleCanaryOf, type RouteRow, routeRowOf, splitOf } from './route-rows.ts';
import type { SearchedAddress } from './search.ts';

function wordsOfRoute(model: Model, route: Route): string[] {
  const answer = answerOf(model, route);
  const words = answer ? [`${answer.status} ${answer.cause}`] : [];
  for (const { backend } of route.action.kind === 'forward' ? route.action.shares : []) {
    words.push(backend.id);
    for (const { address, port } of endpointsOf(model, backend)) words.push(address, `${address}:${port}`);
  }
  return words;
}

function textOf(model: Model, group: RouteGroup): string {
  const { host, first, routes } = group;
  const { path: written = '', service } = first.written ?? {};
  const path = service ? written : withoutLongTokens(written);
  const idle = idleCanaryOf(group);
  return [
    host.name === CATCH_ALL ? 'any host' : `${host.name} ${host.name}${path}`,
    path,
    first.origin?.object.key,
    service?.split(':')[0],
    splitOf(routes),
    idle && `idle canary ${idle.ingress} ${idle.cause}`,
    ...featuresOf(group),
    ...new Set(routes.flatMap((route) => wordsOfRoute(model, route))),
  ].join(' ');
}

/** The rows that could take requests for an address. With a path, they end at the first that surely does. */
function concerning(model: Model, { question, hasScheme, hasPath }: SearchedAddress): (group: RouteGroup) => boolean {
  const normalised = normalisePath(question.rawUri.replace(/\?.*/, ''));
  if ('fault' in normalised) return () => false;
  const entrance = findEntrance(model, question.overTls);
  if (!entrance) return () => false;
  const request = new TracedRequest(question, normalised.path, entrance);
  const [host] = hostsFor(model, entrance, question.serverName);
  const meetsAll = (route: Route, fact: 'host' | 'path' | 'restart'): boolean =>
    route.when.every((condition) => !isAbout(fact, condition) || request.meets(condition, route));
  const fits = (route: Route): boolean => {
    // Any word at all would be a host for the catch-all. Its wildcard and regex aliases do name theirs.
    const isNamed = host.name !== CATCH_ALL || hasScheme || route.when.some((condition) => isAbout('host', condition));
    if (!isNamed || !meetsAll(route, 'host')) return false;
    if (!hasPath) return true;
    return matchesPath(route.path, request.path) && meetsAll(route, 'path') && meetsAll(route, 'restart');
  };
  const isCertain = ({ when }: Route): boolean =>
    when.every((condition) => isAbout('host', condition) || isAbout('path', condition));

  let isTaken = false;
  return (group) => {
    if (group.host.name !== host.name || isTaken) return false;
    const fitting = group.routes.filter(fits);
    isTaken = hasPath && fitting.some(isCertain);
    return fitting.length > 0 && (!group.isImplied || hasPath || host.name === CATCH_ALL);
  };
}

/**
 * Selects an Ingress's own rows, the host-wide rows of its hosts, and the paths that it joins as a canary or has lost.
 */
function aboutIngress({ served }: Routing, key: string): (group: RouteGroup) => boolean {
  const hostRules = served.get(key)?.hostRules ?? [];
  const pathsByHost = new Map(hostRules.map(({ host, paths }) => [host, new Set(paths.map(({ path }) => path))]));
  return ({ host, first: { origin, written } }) => {
    if (origin?.object.key === key) return true;
    const paths = pathsByHost.get(host.name);
    return paths !== undefined && (written?.service === undefined || paths.has(written.path));
  };
}

/** By host, and within a host in the order in which the routes are tried. */
export function routeListing(routing: Routing, now: number): Listing<RouteGroup, RouteRow> {
  const { model } = routing;
  const hosts = hostsOfMainFleet(model).sort((left, right) => byText(left.name, right.name));
  // Cached, since a whole page of rows may belong to one Ingress with thousands of hosts.
  const known = new Map<string, ProblemSummary[]>();
  const problemsOf = (ingress: string): ProblemSummary[] => {
    const problems = known.get(ingress) ?? problemsOfIngress(routing, ingress, now);
    known.set(ingress, problems);
    return problems;
  };
  return {
    items: hosts.flatMap(groupRoutes),
    isHidden: ({ isImplied }) => isImplied,
    textOf: (group) => textOf(model, group),
    aboutIngress: (key) => aboutIngress(routing, key),
    concerning: (address) => concerning(model, address),
    rowOf: (group) => routeRowOf(routing, group, now, problemsOf),
  };
}
