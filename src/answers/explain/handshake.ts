import { CATCH_ALL, covers, DEFAULT_CERTIFICATE, type Handshake, type Host } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { type SecretUse, standInOf, useOfHost, validityOf } from './certificates.ts';
import type { CertificateSummary, TlsSummary } from './explanation.ts';
import { edgeOf, hostsFor } from './matching.ts';
import type { Routing } from './routing.ts';
import { summariseCertificate } from './summaries.ts';

/** The host with this name or the wildcard above it, whichever first has a handshake. */
export function handshakingHost(model: Model, serverName: string): Host | undefined {
  const own = model.hosts.get(serverName);
  return [...(own ? [own] : []), ...hostsFor(model, serverName)].find(
    (host) => host.name !== CATCH_ALL && host.handshake,
  );
}

export function namedHandshake(model: Model, serverName: string): Handshake | undefined {
  return handshakingHost(model, serverName)?.handshake;
}

/** What becomes of a TLS connection that names `serverName`. Without a handshake, it is refused. */
export function handshakeFor(model: Model, serverName: string): Handshake | undefined {
  const named = namedHandshake(model, serverName);
  if (named || edgeOf(model).rejectUnknownNames) return named;
  return model.hosts.get(CATCH_ALL)?.handshake ?? { kind: 'terminate', certificate: DEFAULT_CERTIFICATE };
}

function summariseServed(routing: Routing, id: string, use: SecretUse | undefined): CertificateSummary {
  const served = summariseCertificate(routing.model, id);
  if (!use) return served;
  const { secret, fault } = use;
  return { ...served, secret, source: fault ? standInOf(routing) : 'secret', fault: fault?.clause };
}

export function summariseHandshake(routing: Routing, serverName: string, handshake?: Handshake): TlsSummary {
  if (handshake?.kind !== 'terminate') return { mode: handshake ? 'passthrough' : 'refused', serverName };
  const served = routing.model.certificates.get(handshake.certificate);
  const certificate = served === 'self-signed' ? undefined : served;
  const validity = certificate && validityOf(certificate, Date.now());
  const host = handshakingHost(routing.model, serverName);
  return {
    mode: 'terminate',
    serverName,
    certificate: summariseServed(routing, handshake.certificate, host && useOfHost(routing, host)),
    coversName: certificate !== undefined && covers(certificate, serverName),
    expired: validity === 'expired',
    notYetValid: validity === 'not-yet-valid',
    asksForClientCertificate: handshake.clientCa !== undefined,
  };
}
