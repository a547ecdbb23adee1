import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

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
  /** A server of this process listens on this, and not on the number, so that the port is never free in between. */
  socket: Server;
  /** For a port that another program will open. */
  release(): Promise<void>;
}

/** Keeps a port from other processes, so that its number can be relied on before its server starts. */
export async function holdPort(port: number, host: string | undefined): Promise<HeldPort> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen({ port, host, exclusive: true }), 'listening');
  const release = async (): Promise<void> => void (await once(server.close(), 'close'));
  return { port: (server.address() as AddressInfo).port, socket: server, release };
}

export async function tryPort(port: number, host: string): Promise<number> {
  const held = await holdPort(port, host);
  await held.release();
  return held.port;
}
