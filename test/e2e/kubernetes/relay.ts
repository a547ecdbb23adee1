import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { API_SERVER } from '../../rig/api.ts';

/** A TCP relay to the API server that can fail as networks do. */
export class Relay {
  url = '';
  accepted = 0;
  #refusing = false;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer((socket) => this.#forward(socket));

  async listen(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** Leaves the present connections open, but passes nothing on them ever again. */
  silence(): void {
    for (const socket of this.#sockets) socket.unpipe();
  }

  /** Resets every connection, present and future, until `mend`. */
  cut(): void {
    this.#refusing = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  mend(): void {
    this.#refusing = false;
  }

  close(): void {
    this.cut();
    this.#server.close();
  }

  #forward(near: Socket): void {
    if (this.#refusing) {
      near.destroy();
      return;
    }
    this.accepted++;
    const far = connect(Number(new URL(API_SERVER.url).port), '127.0.0.1');
    for (const socket of [near, far]) {
      this.#sockets.add(socket);
      socket.setNoDelay();
      socket.on('error', () => socket.destroy()).on('close', () => this.#sockets.delete(socket));
    }
    near.pipe(far).pipe(near);
  }
}
