import { covers } from '../../model/certificate.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import { type Host, hostKey } from '../../model/host.ts';
import { serverNameOnPort } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { HTTPS_PORT, portKey } from '../../model/port.ts';
import type { Handshake } from '../../model/server-name.ts';
import { isAssumedCertificate } from '../gateways/assumed-certificates.ts';
import { defaultSourceOf, type SecretUse, useOfHost, validityOf } from './certificates.ts';
import type { CertificateSummary, TlsSummary } from './explanation.ts';
import type { Routing } from './routing.ts';
import { summariseCertificate } from './summaries.ts';

/** The host whose handshake a connection for this name gets. A wildcard that only stands in for others has none. */
export function handshakingHost(model: Model, serverName: string): Host | undefined {
  const port = model.ports.get(portKey({ fleet: MAIN_FLEET, name: HTTPS_PORT }));
  // From files, a Gateway may have taken the port.
  if (port?.kind !== 'tls') return undefined;
  const name = serverNameOnPort(model, port, serverName)?.name;
  return name === undefined ? undefined : model.hosts.get(hostKey({ fleet: port.fleet, table: port.table, name }));
}

function summariseServed(routing: Routing, id: string, use: SecretUse | undefined): CertificateSummary {
  const served = summariseCertificate(routing.model, id);
  if (!use) return served;
  const { secret, fault } = use;
  return { ...served, secret, source: fault ? defaultSourceOf(routing) : 'secret', fault: fault?.clause };
}

export function summariseHandshake(routing: Routing, serverName: string, handshake?: Handshake): TlsSummary {
  if (handshake?.kind !== 'terminate') return { mode: handshake ? 'passthrough' : 'refused', serverName };
  const served = routing.model.certificates.get(handshake.certificate);
  const certificate = served === 'self-signed' ? undefined : served;
  const validity = certificate && validityOf(certificate, Date.now());
  const host = handshakingHost(routing.model, serverName);
  const summary = summariseServed(routing, handshake.certificate, host && useOfHost(routing, host));
  // Only a listener's is ever assumed.
  const isAssumed = certificate !== undefined && isAssumedCertificate(certificate);
  return {
    mode: 'terminate',
    serverName,
    certificate: isAssumed ? { secret: summary.secret, source: 'secret', names: [] } : summary,
    coversName: isAssumed || (certificate !== undefined && covers(certificate, serverName)),
    expired: validity === 'expired',
    notYetValid: validity === 'not-yet-valid',
    asksForClientCertificate: handshake.clientCa !== undefined,
  };
}
