import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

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

export async function tryPort(port: number, host: string): Promise<number> {
  const held = await holdPort(port, host);
  await held.release();
  return held.port;
}
