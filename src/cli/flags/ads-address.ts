import { isIP, isIPv6 } from 'node:net';
import { InvalidArgumentError, Option } from 'commander';
import type { AdsAddress } from '../../envoy/bootstrap/bootstrap.ts';
import { parsePort } from './parsers.ts';

const DEFAULT_ADDRESS: AdsAddress = { host: '127.0.0.1', port: 18000 };
const HOST_AND_PORT = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d+)$/i;

/** What `sun_path` holds on macOS, less its final NUL. Linux allows four more. */
export const MAX_SOCKET_PATH_BYTES = 103;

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

export function formatAdsAddress(address: AdsAddress): string {
  if ('socketPath' in address) return `unix:${address.socketPath}`;
  return isIPv6(address.host) ? `[${address.host}]:${address.port}` : `${address.host}:${address.port}`;
}

/** Whether only this machine can reach it. */
export function isLocalAddress(address: AdsAddress): boolean {
  if ('socketPath' in address) return true;
  return ['localhost', '::1'].includes(address.host) || (isIP(address.host) === 4 && address.host.startsWith('127.'));
}

export function adsAddressFlag(description: string, { listens } = { listens: false }): Option {
  return new Option('--ads-address <address>', description)
    .argParser(listens ? parseListeningAddress : parseAdsAddress)
    .default(DEFAULT_ADDRESS, formatAdsAddress(DEFAULT_ADDRESS));
}
