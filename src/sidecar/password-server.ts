import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import ipaddr from 'ipaddr.js';
import { messageOf, UserError } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';
import { Overloaded } from './fair-queue.ts';
import { PasswordChecker } from './password-checker.ts';

/** Longer than Envoy's idle timeout of 60 s, so that Envoy never sends a check on a connection that we are closing. */
const KEEP_ALIVE_MS = 120_000;
/** Above the most that Envoy accepts from a client, so that a long header gets a 401 like any wrong password. */
const MAX_HEADER_BYTES = 128 * 1024;
const WARNING_INTERVAL_MS = 10_000;

export interface PasswordServer {
  port: number;
  close(): Promise<void>;
}

/**
 * Answers `GET /verify` on loopback. The header `x-hash` is an htpasswd hash in base64, `authorization` is the
 * client's, and `x-client` is its address. The answer is 204 if the password fits, 401 if it does not, and 503 if it
 * could not be checked.
 */
export async function startPasswordServer({ port, log }: { port: number; log: Logger }): Promise<PasswordServer> {
  const checker = new PasswordChecker();
  let quietUntil = 0;
  const unavailable = (error: unknown): number => {
    if (server.listening && performance.now() >= quietUntil) {
      quietUntil = performance.now() + WARNING_INTERVAL_MS;
      const cause = error instanceof Overloaded ? 'too many are waiting' : messageOf(error);
      log.warn(`Password checks are being refused with 503: ${cause}.`);
    }
    return 503;
  };
  const options = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: KEEP_ALIVE_MS, maxHeaderSize: MAX_HEADER_BYTES };
  const server = createServer(options, async (request, response) => {
    response.statusCode = await answer(request, checker).catch(unavailable);
    response.end();
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw new UserError(`Cannot listen for password checks on port ${port}: ${messageOf(error)}.`);
  }
  return {
    port: (server.address() as AddressInfo).port,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await Promise.all([closed, checker.close()]);
    },
  };
}

async function answer({ method, url, headers }: IncomingMessage, checker: PasswordChecker): Promise<number> {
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
