import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { messageOf, UserError } from '../support/errors.ts';
import { findPortHolder } from './port-holder.ts';

/** Envoy binds with SO_REUSEPORT, so without this check a second Portico would silently share the first one's traffic. */
export async function assertPortFree(port: number, host: string, flagName: string): Promise<void> {
  try {
    await tryPort(port, host);
  } catch (error) {
    throw new UserError(explain(error as NodeJS.ErrnoException, port, host, flagName));
  }
}

/** The preferred port if it is free, and otherwise any free one. */
export function freePort(preferred: number, host: string): Promise<number> {
  return tryPort(preferred, host).catch(() => tryPort(0, host));
}

/** Whether a listener can bind `::`. */
export function hasIPv6(): Promise<boolean> {
  return tryPort(0, '::').then(
    () => true,
    () => false,
  );
}

export interface HeldPort {
  port: number;
  /** Call it just before the port's real server listens. */
  release(): Promise<void>;
}

/** Keeps a port from other processes, so that its number can be relied on before its server starts. */
export async function holdPort(port: number, host: string | undefined): Promise<HeldPort> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen({ port, host, exclusive: true }), 'listening');
  const release = async (): Promise<void> => void (await once(server.close(), 'close'));
  return { port: (server.address() as AddressInfo).port, release };
}

async function tryPort(port: number, host: string): Promise<number> {
  const held = await holdPort(port, host);
  await held.release();
  return held.port;
}

function explain(error: NodeJS.ErrnoException, port: number, host: string, flagName: string): string {
  if (error.code === 'EADDRINUSE') {
    const holder = findPortHolder(port) ?? 'another process';
    return `Port ${port} is in use by ${holder}. Stop it, or choose another port with ${flagName}.`;
  }
  if (error.code === 'EACCES') {
    return (
      `This user is not permitted to listen on port ${port}. ` +
      `Choose a port above 1023 with ${flagName}, or run with the capability CAP_NET_BIND_SERVICE.`
    );
  }
  return `Cannot listen on port ${port} of ${host} (${flagName}): ${messageOf(error)}.`;
}
