import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UserError } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';
import { DEFAULT_SPOOL_MIB } from '../support/spool.ts';
import { Overloaded } from './fair-queue.ts';
import { PasswordChecker } from './password-checker.ts';
import { verify } from './password-requests.ts';
import { isForPod, Spool } from './spool.ts';

const SERVER_OPTIONS = {
  // Longer than Envoy's idle timeout of 60 s, so that Envoy never sends a check on a connection that we are closing.
  keepAliveTimeout: 120_000,
  headersTimeout: 120_000,
  // Envoy ends an upload that stalls.
  requestTimeout: 0,
  // The most that Envoy can be told to accept from a client.
  maxHeaderSize: 8 * 1024 * 1024,
};
const WARNING_INTERVAL_MS = 10_000;

export interface SidecarServerOptions {
  port: number;
  log: Logger;
  spoolLimitMib?: number;
}

export interface SidecarServer {
  port: number;
  close(): Promise<void>;
}

/** A fault that lasts would otherwise fill the log. */
function occasionalWarnings(log: Logger, lead: string): (cause: string) => void {
  let quietUntil = 0;
  return (cause) => {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + WARNING_INTERVAL_MS;
    log.warn(`${lead}: ${cause}.`);
  };
}

/** Serves the Envoy beside it, on loopback: it checks passwords, and spools uploads that have no length. */
export async function startSidecarServer(options: SidecarServerOptions): Promise<SidecarServer> {
  const { port, log, spoolLimitMib = DEFAULT_SPOOL_MIB } = options;
  const checker = new PasswordChecker();
  const spool = new Spool(spoolLimitMib, occasionalWarnings(log, 'Uploads without a length are being refused'));
  const warnOfPasswords = occasionalWarnings(log, 'Password checks are being refused with 503');
  const unavailable = (error: unknown): number => {
    if (server.listening) warnOfPasswords(error instanceof Overloaded ? 'too many are waiting' : messageOf(error));
    return 503;
  };
  const server = createServer(SERVER_OPTIONS, async (request: IncomingMessage, response: ServerResponse) => {
    if (isForPod(request)) return spool.forward(request, response);
    response.statusCode = await verify(request, checker).catch(unavailable);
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
