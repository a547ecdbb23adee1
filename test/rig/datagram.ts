import dgram from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { privateRoute } from './connect.ts';

const SILENCE_MS = 1000;

export interface Datagram {
  port: number;
  text: string;
  from?: string;
}

/** Sends one datagram to the private network's proxy and returns the answer. Silence or a closed port is thrown. */
export async function sendDatagram({ port, text, from }: Datagram): Promise<string> {
  const { host, localAddress } = privateRoute(from);
  const socket = dgram.createSocket(isIPv6(host) ? 'udp6' : 'udp4');
  const silence = setTimeout(() => socket.emit('error', new Error('no answer to the datagram')), SILENCE_MS);
  try {
    await once(socket.bind(0, localAddress), 'listening');
    socket.connect(port, host, () => socket.send(text));
    const [answer] = await once(socket, 'message');
    return String(answer);
  } finally {
    clearTimeout(silence);
    socket.close();
  }
}
