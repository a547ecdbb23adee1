// The matrix of guards.test.ts for the guards that a RoutePolicy has: each kind of host, in each way, by both APIs.
import { selfSigned } from '../../rig/certificates.ts';
import type { Request, Response } from '../../rig/client.ts';
import type { FilePortico } from '../../rig/files.ts';
import { gateway, listener, routeObject, ruleTo, terminating } from '../../rig/gateway-objects.ts';
import { ingressObject, tlsSecretObject } from '../../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject } from '../../rig/route-policies.ts';
import { inParallel } from '../../rig/wait.ts';
import { guardedPath } from './guards.ts';
import { ALL_WAYS } from './ways.ts';
import { assertNoneOf, internalHeadersIn } from './world.ts';

export const APIS = ['an Ingress', 'an HTTPRoute'] as const;
type Api = (typeof APIS)[number];
type GatewayPorts = Record<'http' | 'https', number>;

export type Send = (request: Request) => Promise<Response>;
export type Clients = [headers: object, refusal?: number][];

export const HOSTS = { exact: 'exact.test', wildcard: 'any.wild.test', 'host-less': 'unknown.example' };
const RULE_HOSTS = ['exact.test', '*.wild.test', undefined];

export const pathOf = (name: string): string => guardedPath({ name });

/** `/` of each host is open, so that a request that misses the guard is served. */
function routesOf(guards: string[], host: string | undefined, at: number): object[] {
  const rules = [ruleTo('open'), ...guards.map((guard) => ruleTo('app', pathOf(guard), namingPolicies(guard)))];
  return [
    routeObject('HTTPRoute', `route-${at}`, { parents: 'edge', hostnames: host && [host], rules }),
    ingressObject({ name: `open-${at}`, host, service: 'open' }),
    ...guards.map((guard) =>
      annotatedWith(ingressObject({ name: `${guard}-${at}`, host, service: 'app', paths: [pathOf(guard)] }), guard),
    ),
  ];
}

/** Each policy guards the path of its name. The Services `app` and `open` are the caller's. */
export function guardedByPolicies(policies: Record<string, object>, ports: GatewayPorts): object[] {
  const listeners = [listener('http', 'HTTP', ports.http), listener('https', 'HTTPS', ports.https, terminating('tls'))];
  const objects = [
    tlsSecretObject('default', 'tls', selfSigned(['*.test'])),
    gateway('edge', listeners),
    ...Object.entries(policies).map(([guard, spec]) => policyObject(guard, spec)),
    ...RULE_HOSTS.flatMap((host, at) => routesOf(Object.keys(policies), host, at)),
  ];
  // YAML has no undefined.
  return JSON.parse(JSON.stringify(objects));
}

export function senderBy(api: Api, portico: FilePortico, ports: GatewayPorts): Send {
  if (api === 'an Ingress') return (request) => portico.send(request);
  return (request) => portico.send({ ...request, port: request.url.startsWith('https') ? ports.https : ports.http });
}

export async function assertGuardedInEveryWay(
  api: Api,
  send: Send,
  guard: string,
  clientsFor: (asked: Request) => Clients | Promise<Clients>,
): Promise<void> {
  const faults: string[] = [];
  const trials = Object.entries(HOSTS).flatMap(([kind, host]) =>
    Object.entries(ALL_WAYS).map(([name, way]) => ({
      title: `${kind} host, ${name}`,
      asked: way(host, pathOf(guard)),
    })),
  );
  await inParallel(8, trials, async ({ title, asked }) => {
    for (const [headers, refusal] of await clientsFor(asked)) {
      const response = await send({ ...asked, headers: { ...asked.headers, ...headers } });
      const outcome = response.seen?.backend ?? response.status;
      // Gateways refuse dots behind an escaped slash outright.
      const expected = api === 'an HTTPRoute' && asked.url.includes('%2F..') ? 400 : (refusal ?? 'app');
      if (outcome !== expected) faults.push(`${title}: ${outcome}, not ${expected}`);
      faults.push(...internalHeadersIn(response).map((name) => `${title}: the client got ${name}`));
    }
  });
  assertNoneOf(faults);
}
