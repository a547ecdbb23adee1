import { isIP, isIPv6 } from 'node:net';

export type AdsAddress = { host: string; port: number } | { socketPath: string };

/** What `sun_path` holds on macOS, less its final NUL. Linux allows four more. */
export const MAX_SOCKET_PATH_BYTES = 103;

export function formatAdsAddress(address: AdsAddress): string {
  if ('socketPath' in address) return `unix:${address.socketPath}`;
  return isIPv6(address.host) ? `[${address.host}]:${address.port}` : `${address.host}:${address.port}`;
}

/** Whether only this machine can reach it. */
export function isLocalAddress(address: AdsAddress): boolean {
  if ('socketPath' in address) return true;
  return ['localhost', '::1'].includes(address.host) || (isIP(address.host) === 4 && address.host.startsWith('127.'));
}
