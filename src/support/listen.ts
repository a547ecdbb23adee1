import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo, Server as ListeningSocket } from 'node:net';
import { messageOf, UserError } from './errors.ts';

export interface Address {
  /** Every address, of both families, if absent. */
  host?: string;
  port: number;
  /** The socket with which this process holds the address already. The server takes it over. */
  held?: ListeningSocket;
}

/** Returns the port that was bound. */
export async function listen(server: Server, { host, port, held }: Address, flagName: string): Promise<number> {
  try {
    await once(server.listen(held ?? { host, port }), 'listening');
  } catch (error) {
    throw new UserError(`Cannot listen on port ${port}: ${messageOf(error)}. Choose another with ${flagName}.`);
  }
  return (server.address() as AddressInfo).port;
}

export async function shut(server: Server): Promise<void> {
  const closed = once(server.close(), 'close');
  server.closeAllConnections();
  await closed;
}
