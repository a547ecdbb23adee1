// The parts of an explanation that differ where a Gateway takes the request.

import { GATEWAY_CERTIFICATE } from '../../gateway/certificates.ts';
import { widening } from '../../gateway/hostnames.ts';
import { portNameOf } from '../../gateway/ports.ts';
import { covers } from '../../model/certificate.ts';
import { CATCH_ALL, type Host, spellHostName } from '../../model/host.ts';
import { matchesPath, serverNameOnPort } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import type { TlsPort } from '../../model/port.ts';
import type { Route } from '../../model/route.ts';
import { certificateIdsOf, type Termination } from '../../model/server-name.ts';
import { isAssumedCertificate } from '../gateways/assumed-certificates.ts';
import { listenerDateProblems, listenerSecretsOf } from '../gateways/certificates.ts';
import { routesNaming } from '../gateways/objects.ts';
import { streamRouteFor } from '../gateways/ports.ts';
import { routesWaitingFor } from '../gateways/shared.ts';
import { timeOf, validityOf } from './certificates.ts';
import { describeConditions } from './describe-conditions.ts';
import type { Loser, ProblemSummary, TlsSummary } from './explanation.ts';
import { isAbout } from './matching.ts';
import type { Routing } from './routing.ts';
import { summariseProblem } from './summaries.ts';
import type { TracedRequest } from './traced-request.ts';

const MAX_LOSERS = 3;
const OUTRANKED = 'it matches, but a closer hostname, a more specific match or an older route comes first';

/** The 404 in which each of a Gateway's hosts ends, and the 421 that follows from its listeners. No rule asks for them. */
export function isUnasked({ origin, action }: Route): boolean {
  return !origin && action.kind === 'reply' && (action.status === 404 || action.status === 421);
}

/** Of a listener's certificates, Envoy presents one that covers the name, or else the first. */
export function summariseListenerTls(model: Model, serverName: string, handshake: Termination): TlsSummary {
  const all = certificateIdsOf(handshake).flatMap((id) => {
    const certificate = model.certificates.get(id);
    return typeof certificate === 'object' ? { secret: id.slice(GATEWAY_CERTIFICATE.length), certificate } : [];
  });
  const chosen = all.find(({ certificate }) => covers(certificate, serverName)) ?? all[0];
  if (!chosen) return { mode: 'refused', serverName };
  const { secret, certificate } = chosen;
  const validity = validityOf(certificate, Date.now());
  const isAssumed = isAssumedCertificate(certificate);
  const contents = isAssumed ? { names: [] } : { names: certificate.names, expires: timeOf(certificate.notAfter) };
  return {
    mode: 'terminate',
    serverName,
    certificate: { secret, source: 'secret', ...contents },
    coversName: isAssumed || covers(certificate, serverName),
    expired: validity === 'expired',
    notYetValid: validity === 'not-yet-valid',
    asksForClientCertificate: handshake.clientCa !== undefined,
  };
}

/**
 * The other rules that have the path. A host holds the routes of wider hostnames as well, so it is the only one asked.
 */
export function outrankedRules(host: Host, winner: Route, request: TracedRequest): Loser[] {
  const losers = new Map<string, Loser>();
  for (const route of host.routes) {
    const { origin, written, logName, path, when } = route;
    if (!origin || logName === winner.logName || !matchesPath(path, request.path)) continue;
    if (losers.get(logName)?.reason === OUTRANKED) continue;
    const unmet = when.filter((condition) => !request.meets(condition, route));
    // The shared Gateway's hosts hold the routes of the other port too.
    if (unmet.some((condition) => isAbout('scheme', condition))) continue;
    const reason = unmet.length === 0 ? OUTRANKED : `it applies only when ${describeConditions(unmet)}`;
    losers.set(logName, {
      host: spellHostName(host.name),
      object: ownerKey(origin.object),
      path: written?.path,
      reason,
    });
  }
  return [...losers.values()].slice(0, MAX_LOSERS);
}

/** The shared Gateway's routes for a host that the Ingresses have. */
export function waitingRules(routing: Routing, host: Host): Loser[] {
  const waiting = routesWaitingFor(routing, host);
  if (!waiting) return [];
  const reason = `the Ingress ${waiting.ingress} holds the host, and the route takes over once no Ingress does`;
  return waiting.routes.slice(0, MAX_LOSERS).map((route) => ({ host: host.name, object: ownerKey(route), reason }));
}

/** The TLSRoute that gets a connection. */
export function streamRouteOn({ model, gatewayApi }: Routing, port: TlsPort, serverName: string): string | undefined {
  const sockets = [...(gatewayApi?.sockets.entries() ?? [])];
  const [key] = sockets.find(([, socket]) => socket.gateway === port.fleet && portNameOf(socket) === port.name) ?? [];
  const name = serverNameOnPort(model, port, serverName)?.name ?? CATCH_ALL;
  const route = gatewayApi && key ? streamRouteFor(gatewayApi, key, name) : undefined;
  return route && ownerKey(route);
}

/** Those of the route that takes the request, of the Gateway, and of the other routes that name the host. */
export function problemsAtGateway(
  routing: Routing,
  gateway: string,
  name: string,
  route?: ObjectRef,
): ProblemSummary[] {
  const owners = [...(route ? [route] : []), { kind: 'Gateway', key: gateway }, ...routesNaming(routing.objects, name)];
  const problems = [...new Set(owners.map(ownerKey))].flatMap((owner) => routing.model.problems.get(owner) ?? []);
  const secrets = listenerSecretsOf(routing).filter(
    (one) => one.gateway === gateway && widening(name).includes(one.hostName),
  );
  return [...problems.map(summariseProblem), ...listenerDateProblems(secrets, Date.now())].filter(
    ({ severity }) => severity !== 'notice',
  );
}

/** Of some `ownerKey`s, all but the Secrets of listeners that the request does not meet. */
export function withoutOtherListeners(sources: readonly string[], routing: Routing, tls?: TlsSummary): string[] {
  const met = tls?.mode === 'terminate' ? tls.certificate.secret : undefined;
  const others = listenerSecretsOf(routing).filter(({ use }) => use.secret !== met);
  const names = new Set(others.map(({ use }) => ownerKey({ kind: 'Secret', key: use.secret })));
  return sources.filter((source) => !names.has(source));
}
