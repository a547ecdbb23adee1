import type { TlsPort } from '../../model/port.ts';
import type { Handshake, Termination } from '../../model/server-name.ts';
import { constant } from '../../protobuf/encode.ts';
import { shortHash } from '../../support/hash.ts';
import { CONTENT_MARK, chainOfListener } from '../../xds/chains.ts';
import type { FilterChain } from '../api/generated.ts';
import { trustStampOf } from '../filters/client-trust.ts';
import { caChainPrefix, caSecret, certificateSecret } from '../names.ts';
import { serverSocket } from '../secrets/tls.ts';
import { httpFilter, streamFilter } from './listeners.ts';

function describe(handshake: Handshake): string {
  if (handshake.kind === 'passthrough') return `passthrough ${handshake.backend.id}`;
  const { certificate, clientCa, ciphers, versions, preferClientCiphers } = handshake;
  const variant = ciphers || preferClientCiphers ? ` ${shortHash(JSON.stringify([ciphers, preferClientCiphers]))}` : '';
  const trust = clientCa ? `${caChainPrefix(clientCa.id)}${trustStampOf(clientCa)} ` : '';
  const range = versions ? ` TLS ${versions.minVersion}-${versions.maxVersion}` : '';
  return `${trust}${certificateSecret(certificate)}${variant}${range}`;
}

/** Server names that agree share a chain. Its name stays when a certificate is renewed, so that nothing drains. */
export function chainNameOf(handshake: Handshake, port: string): string {
  return chainOfListener(describe(handshake), port);
}

export interface Chain {
  message: FilterChain & { name: string };
  clusters?: string[];
  secrets?: string[];
}

export function secretsOf({ certificate, clientCa }: Termination): string[] {
  return [certificateSecret(certificate), ...(clientCa ? [caSecret(clientCa.id)] : [])];
}

export function chainOf(name: string, handshake: Handshake, port: TlsPort): Chain {
  if (handshake.kind === 'passthrough') {
    const cluster = handshake.backend.id;
    return {
      message: { name, filters: [streamFilter('passthrough', cluster, port.idleSeconds)] },
      clusters: [cluster],
    };
  }
  const message: Chain['message'] = {
    name,
    filters: [httpFilter(port, handshake.clientCa ? 'https-client-ca' : 'https')],
    transport_socket: serverSocket(handshake, port.tls),
    transport_socket_connect_timeout: '60s',
  };
  return { message: constant(message), secrets: secretsOf(handshake) };
}

/**
 * Changing a chain would drain it. So one that comes by FCDS is named after all that it holds: an edit makes another
 * chain, and the old one is retired with its connections.
 */
export function namedByContent(chain: Chain): Chain {
  const { message } = chain;
  return { ...chain, message: { ...message, name: message.name + CONTENT_MARK + shortHash(JSON.stringify(message)) } };
}
