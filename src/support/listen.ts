import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo, Server as ListeningSocket } from 'node:net';
import { messageOf, UserError } from './errors.ts';

export interface Address {
  /** Every address, of both families, if absent. */
  host?: string;
  /** 0 takes a free one. */
  port: number;
  /** The socket with which this process holds the address already. The server takes it over. */
  held?: ListeningSocket;
}

/** Rejects with the system's error. */
export async function bind(server: Server, { host, port, held }: Address): Promise<AddressInfo> {
  await once(server.listen(held ?? { host, port }), 'listening');
  return server.address() as AddressInfo;
}

/** Returns the port that was bound. */
export async function listen(server: Server, address: Address, flagName: string): Promise<number> {
  try {
    return (await bind(server, address)).port;
  } catch (error) {
    throw new UserError(`Cannot listen on port ${address.port}: ${messageOf(error)}. Choose another with ${flagName}.`);
  }
}

export async function shut(server: Server): Promise<void> {
  const closed = once(server.close(), 'close');
  server.closeAllConnections();
  await closed;
}
