import { CATCH_ALL, covers, DEFAULT_CERTIFICATE, type Handshake } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import type { TlsSummary } from './explanation.ts';
import { edgeOf, hostsFor } from './matching.ts';
import { summariseCertificate } from './summaries.ts';

/** That of the host with this name, or of the wildcard above it. */
export function namedHandshake(model: Model, serverName: string): Handshake | undefined {
  return hostsFor(model, serverName).find((host) => host.name !== CATCH_ALL && host.handshake)?.handshake;
}

/** What becomes of a TLS connection that names `serverName`. Without a handshake, it is refused. */
export function handshakeFor(model: Model, serverName: string): Handshake | undefined {
  const named = namedHandshake(model, serverName);
  if (named || edgeOf(model).rejectUnknownNames) return named;
  return model.hosts.get(CATCH_ALL)?.handshake ?? { kind: 'terminate', certificate: DEFAULT_CERTIFICATE };
}

export function summariseHandshake(model: Model, serverName: string, handshake?: Handshake): TlsSummary {
  if (handshake?.kind !== 'terminate') return { mode: handshake ? 'passthrough' : 'refused', serverName };
  const served = model.certificates.get(handshake.certificate);
  const certificate = served === 'self-signed' ? undefined : served;
  return {
    mode: 'terminate',
    serverName,
    certificate: summariseCertificate(model, handshake.certificate),
    coversName: certificate !== undefined && covers(certificate, serverName),
    expired: certificate !== undefined && certificate.notAfter * 1000 < Date.now(),
    asksForClientCertificate: handshake.clientCa !== undefined,
  };
}
