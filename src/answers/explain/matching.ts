import { MAIN_FLEET } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import { hostsOnPort, matchesPath } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { ownerKey } from '../../model/owner.ts';
import type { TlsPort, WebPort } from '../../model/port.ts';
import { HTTP_PORT, HTTPS_PORT, isWebPort, portKey } from '../../model/port.ts';
import type { Condition, Route } from '../../model/route.ts';
import type { RequestFact } from '../../model/text.ts';
import type { TracedRequest } from './traced-request.ts';

/** Where a request comes in. */
export interface Entrance {
  port: WebPort;
  http: HttpSettings;
}

/** One of the main fleet's two ports. Where they share a proxy, a Gateway's listener may have taken its place. */
export function findEntrance(model: Model, overTls: boolean): Entrance | undefined {
  const fleet = model.fleets.get(MAIN_FLEET);
  const port = model.ports.get(portKey({ fleet: MAIN_FLEET, name: overTls ? HTTPS_PORT : HTTP_PORT }));
  return fleet && port && isWebPort(port) ? { port, http: fleet.http } : undefined;
}

export function entranceOf(model: Model, overTls = false): Entrance {
  const entrance = findEntrance(model, overTls);
  if (!entrance) throw new Error('The model has not settled.');
  return entrance;
}

export function tlsPortOf(model: Model): TlsPort {
  const { port } = entranceOf(model, true);
  if (port.kind !== 'tls') throw new Error(`The port ${port.name} has no TLS.`);
  return port;
}

/** The hosts that match the name, best first. The first takes the request, and the others are never asked. */
export function hostsFor(model: Model, { port }: Entrance, name: string): [Host, ...Host[]] {
  const [first, ...others] = hostsOnPort(model, port, name);
  if (!first) throw new Error('The model has no catch-all host.');
  return [first, ...others];
}

/** Whether the route comes from a rule that names a backend, and not from what holds for a whole host. */
export function hasRule({ written }: Route): boolean {
  return written?.service !== undefined;
}

export function takes(route: Route, request: TracedRequest): boolean {
  return matchesPath(route.path, request.path) && route.when.every((condition) => request.meets(condition, route));
}

export function routeFor(host: Host, request: TracedRequest): Route {
  const route = host.routes.find((candidate) => takes(candidate, request));
  if (!route) throw new Error(`The last route of ${host.name} does not match every request.`);
  return route;
}

/** Routes with the same key come from the same path of the same object, and differ in their conditions. */
export function ruleKey({ origin, written, path }: Route): string {
  const match = path.kind === 'pattern' ? path.pattern.source : path.path;
  return `${origin && ownerKey(origin.object)} ${written?.service?.split(':')[0]} ${path.kind} ${match}`;
}

/** The routes grouped by `ruleKey`, in the order in which the rules are first tried. */
export function routesByRule(routes: readonly Route[]): [Route, ...Route[]][] {
  const rules = new Map<string, [Route, ...Route[]]>();
  for (const route of routes) {
    const key = ruleKey(route);
    const earlier = rules.get(key);
    if (earlier) earlier.push(route);
    else rules.set(key, [route]);
  }
  return [...rules.values()];
}

export function isAbout(fact: RequestFact, condition: Condition): boolean {
  return 'subject' in condition && condition.subject.fact === fact;
}

export function hostsOfMainFleet({ hosts }: Model): Host[] {
  return [...hosts.values()].filter(({ fleet }) => fleet === MAIN_FLEET);
}
