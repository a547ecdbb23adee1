import { fallbackFor } from '../answers/explain/error-pages.ts';
import { isUnasked } from '../answers/explain/gateways.ts';
import { refusesEveryone } from '../answers/explain/guards.ts';
import { hasRule, ruleKey } from '../answers/explain/matching.ts';
import type { GatewayPort } from '../answers/gateways/ports.ts';
import { ANY_DEPTH, CATCH_ALL, type Host } from '../model/host.ts';
import type { Route } from '../model/route.ts';
import { streamOf } from '../model/server-name.ts';

/**
 * Neighbouring routes of one rule that take the same paths: one row of the page. Only neighbours are joined, so that
 * the first row and case that a request fits are the ones that Envoy takes.
 */
export interface RouteGroup {
  host: Host;
  /** Absent for the main fleet's hosts. */
  gatewayPort?: GatewayPort;
  /** In its place for the shared Gateway's hosts, which are the same on both ports: that Gateway's key. */
  sharedGateway?: string;
  first: Route;
  last: Route;
  routes: Route[];
  /** No object asked for these routes, so they are listed only in a search for a URL that they take. */
  isImplied: boolean;
}

function isBareNotFound(route: Route): boolean {
  const { action, errorPages } = route;
  const isReplaced = errorPages?.backend !== undefined || fallbackFor(route, 404) !== undefined;
  return action.kind === 'reply' && action.status === 404 && !isReplaced && !refusesEveryone(route);
}

/** The 404 in which every host ends, unless something else has been made of it. */
function isPlainNotFound({ last, routes }: RouteGroup): boolean {
  return !hasRule(last) && routes.every((route) => isBareNotFound(route) || redirectsToHttps(route));
}

function isHealthCheck({ host, first }: RouteGroup): boolean {
  return host.name === CATCH_ALL && first.written === undefined;
}

export function redirectsToHttps({ when, action }: Route): boolean {
  if (action.kind !== 'reply' || when.length === 0) return false;
  const [scheme, name] = action.location ?? [];
  return scheme === 'https://' && typeof name === 'object' && name.fact === 'publicHost';
}

function passesStream({ handshakes }: GatewayPort, name: string): boolean {
  const handshake = handshakes.get(name);
  return handshake !== undefined && streamOf(handshake) !== undefined;
}

function joinNeighbours(host: Host, routes: readonly Route[]): RouteGroup[] {
  const groups: RouteGroup[] = [];
  for (const route of routes) {
    const group = groups.at(-1);
    if (group && group.last.written?.path === route.written?.path && ruleKey(group.last) === ruleKey(route)) {
      group.routes.push(route);
      group.last = route;
    } else {
      groups.push({ host, first: route, last: route, routes: [route], isImplied: false });
    }
  }
  return groups;
}

/** The 421s concern connections and not rules, and are left out. An exact name without any rule keeps its 404. */
export function groupGatewayRoutes(gatewayPort: GatewayPort, host: Host): RouteGroup[] {
  const routes = host.routes.filter((route) => !isUnasked(route) || route.when.length === 0);
  const isExact = host.name !== CATCH_ALL && !host.name.startsWith(ANY_DEPTH);
  const isBare = routes.length === 1 && isExact && !passesStream(gatewayPort, host.name);
  return joinNeighbours(host, routes).map((group) => ({
    ...group,
    gatewayPort,
    isImplied: isUnasked(group.last) && !isBare,
  }));
}

export function groupSharedRoutes(sharedGateway: string, host: Host): RouteGroup[] {
  return joinNeighbours(host, host.routes).map((group) => ({
    ...group,
    sharedGateway,
    isImplied: isUnasked(group.last),
  }));
}

/** A host's groups, in the order in which their routes are tried. */
export function groupRoutes(host: Host): RouteGroup[] {
  const groups = joinNeighbours(host, host.routes);
  const final = groups.at(-1);
  // A named host with nothing but a 404 was made so by a snippet.
  if (final && groups.length > 1) final.isImplied = isPlainNotFound(final);
  // The health check is worth a row where it takes its path from another route.
  const health = groups.find(isHealthCheck);
  if (health && groups.length === 2 && final?.isImplied) health.isImplied = true;
  return groups;
}
