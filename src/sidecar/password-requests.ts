import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { PasswordChecker } from './password-checker.ts';

/**
 * The status for `GET /verify`. The header `x-hash` is an htpasswd hash in base64, `authorization` is the client's, and
 * `x-client` is its address. The answer is 204 if the password fits, and 401 if it does not.
 */
export async function verify({ method, url, headers }: IncomingMessage, checker: PasswordChecker): Promise<number> {
  if (method !== 'GET' || url !== '/verify') return 404;
  const hash = headers['x-hash'];
  const password = passwordOf(headers.authorization ?? '');
  if (typeof hash !== 'string' || password === undefined) return 401;
  const client = clientOf(String(headers['x-client']));
  return (await checker.fits(Buffer.from(hash, 'base64').toString(), password, client)) ? 204 : 401;
}

/** Whoever has one IPv6 address usually has its whole /64. */
function clientOf(address: string): string {
  return isIPv6(address) ? ipaddr.IPv6.parse(address).parts.slice(0, 4).join(':') : address;
}

function passwordOf(authorization: string): Buffer | undefined {
  const encoded = /^Basic +([A-Za-z0-9+/]+={0,2})$/i.exec(authorization)?.[1];
  const credentials = Buffer.from(encoded ?? '', 'base64');
  const colon = credentials.indexOf(':');
  return colon > 0 ? credentials.subarray(colon + 1) : undefined;
}
