import type { TlsPort } from '../../model/port.ts';
import type { Handshake, Termination } from '../../model/server-name.ts';
import { certificateIdsOf } from '../../model/server-name.ts';
import { constant } from '../../protobuf/encode.ts';
import { shortHash } from '../../support/hash.ts';
import { CONTENT_MARK, chainOfListener } from '../../xds/chains.ts';
import type { FilterChain } from '../api/generated.ts';
import { trustStampOf } from '../filters/client-trust.ts';
import { caChainPrefix, caSecret, certificateSecret, handshakeMark } from '../names.ts';
import { serverSocket } from '../secrets/tls.ts';
import { httpFilter } from './listeners.ts';
import { clustersOfShares, describeShares, streamFilter } from './streams.ts';

function describe(handshake: Handshake): string {
  if (handshake.kind === 'passthrough') return `passthrough ${describeShares(handshake.shares)}`;
  const { id, stream, clientCa, ciphers, versions, preferClientCiphers } = handshake;
  const variant = ciphers || preferClientCiphers ? ` ${shortHash(JSON.stringify([ciphers, preferClientCiphers]))}` : '';
  const trust = clientCa ? `${caChainPrefix(clientCa.id)}${trustStampOf(clientCa)} ` : '';
  const range = versions ? ` TLS ${versions.minVersion}-${versions.maxVersion}` : '';
  const certificates = certificateSecret(certificateIdsOf(handshake).join());
  const purpose = (id === undefined ? '' : handshakeMark(id)) + (stream ? ` to ${describeShares(stream)}` : '');
  return `${trust}${certificates}${variant}${range}${purpose}`;
}

/** Server names that agree share a chain. Its name stays when a certificate is renewed, so that nothing drains. */
export function chainNameOf(handshake: Handshake, port: string): string {
  return chainOfListener(describe(handshake), port);
}

export interface Chain {
  message: FilterChain & { name: string };
  clusters?: string[];
  secrets?: string[];
  /** It has a connection manager. */
  asksForScopes?: true;
}

export function secretsOf(handshake: Termination): string[] {
  const { clientCa } = handshake;
  return [...certificateIdsOf(handshake).map(certificateSecret), ...(clientCa ? [caSecret(clientCa.id)] : [])];
}

export function chainOf(name: string, handshake: Handshake, port: TlsPort): Chain {
  if (handshake.kind === 'passthrough') {
    const { shares } = handshake;
    return {
      message: { name, filters: [streamFilter('passthrough', shares, port.idleSeconds)] },
      clusters: clustersOfShares(shares),
    };
  }
  const { stream, clientCa } = handshake;
  const filter = stream
    ? streamFilter('terminated', stream, port.idleSeconds)
    : httpFilter(port, clientCa ? 'https-client-ca' : 'https');
  const message: Chain['message'] = {
    name,
    filters: [filter],
    transport_socket: serverSocket(handshake, port.tls),
    transport_socket_connect_timeout: '60s',
  };
  const use = stream ? { clusters: clustersOfShares(stream) } : ({ asksForScopes: true } as const);
  return { message: constant(message), secrets: secretsOf(handshake), ...use };
}

/**
 * Changing a chain would drain it. So one that comes by FCDS is named after all that it holds: an edit makes another
 * chain, and the old one is retired with its connections.
 */
export function namedByContent(chain: Chain): Chain {
  const { message } = chain;
  return { ...chain, message: { ...message, name: message.name + CONTENT_MARK + shortHash(JSON.stringify(message)) } };
}
