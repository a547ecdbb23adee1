import { isIPv6 } from 'node:net';
import { InvalidArgumentError, Option } from 'commander';
import type { AdsAddress } from '../../support/ads-address.ts';
import { formatAdsAddress, MAX_SOCKET_PATH_BYTES } from '../../support/ads-address.ts';
import { parsePort } from './parsers.ts';

const DEFAULT_ADDRESS: AdsAddress = { host: '127.0.0.1', port: 18000 };
const HOST_AND_PORT = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d+)$/i;

export function parseAdsAddress(text: string): AdsAddress {
  if (text.startsWith('unix:/')) {
    const socketPath = text.replace(/^unix:\/+/, '/');
    if (Buffer.byteLength(socketPath) <= MAX_SOCKET_PATH_BYTES) return { socketPath };
    throw new InvalidArgumentError(`Choose a path of at most ${MAX_SOCKET_PATH_BYTES} bytes.`);
  }
  const [, bracketed, plain, port] = HOST_AND_PORT.exec(text) ?? [];
  const host = bracketed && isIPv6(bracketed) ? bracketed : plain;
  if (host && port) return { host, port: parsePort(port) };
  throw new InvalidArgumentError('Write it as HOST:PORT, [IPV6]:PORT or unix:/PATH.');
}

/** Also takes `:PORT`, for every address, as an empty host. */
function parseListeningAddress(text: string): AdsAddress {
  return /^:\d+$/.test(text) ? { host: '', port: parsePort(text.slice(1)) } : parseAdsAddress(text);
}

export function adsAddressFlag(description: string, { listens } = { listens: false }): Option {
  return new Option('--ads-address <address>', description)
    .argParser(listens ? parseListeningAddress : parseAdsAddress)
    .default(DEFAULT_ADDRESS, formatAdsAddress(DEFAULT_ADDRESS));
}
