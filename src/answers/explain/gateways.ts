// The parts of an explanation that differ where a Gateway takes the request.

import { GATEWAY_CERTIFICATE } from '../../gateway/certificates.ts';
import { covers } from '../../model/certificate.ts';
import { type Host, spellHostName } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import type { Route } from '../../model/route.ts';
import { certificateIdsOf, type Termination } from '../../model/server-name.ts';
import { timeOf, validityOf } from './certificates.ts';
import type { Loser, ProblemSummary, TlsSummary } from './explanation.ts';
import { takes } from './matching.ts';
import { summariseProblem } from './summaries.ts';
import type { TracedRequest } from './traced-request.ts';

const MAX_LOSERS = 3;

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
  return {
    mode: 'terminate',
    serverName,
    certificate: { secret, source: 'secret', names: certificate.names, expires: timeOf(certificate.notAfter) },
    coversName: covers(certificate, serverName),
    expired: validity === 'expired',
    notYetValid: validity === 'not-yet-valid',
    asksForClientCertificate: handshake.clientCa !== undefined,
  };
}

/** The other rules that match too. A host holds the routes of wider hostnames as well, so it is the only one asked. */
export function outrankedRules(host: Host, winner: Route, request: TracedRequest): Loser[] {
  const losers = new Map<string, Loser>();
  for (const route of host.routes) {
    const { origin, written, logName } = route;
    if (!origin || logName === winner.logName || !takes(route, request)) continue;
    losers.set(logName, {
      host: spellHostName(host.name),
      object: ownerKey(origin.object),
      path: written?.path,
      reason: 'it matches, but a closer hostname, a more specific match or an older route comes first',
    });
  }
  return [...losers.values()].slice(0, MAX_LOSERS);
}

export function problemsAtGateway({ problems }: Model, gateway: string, route?: ObjectRef): ProblemSummary[] {
  const owners = [...(route ? [route] : []), { kind: 'Gateway', key: gateway }];
  return owners.flatMap((owner) => problems.get(ownerKey(owner)) ?? []).map(summariseProblem);
}
