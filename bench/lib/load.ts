// A client and a server that speak just enough HTTP to keep Envoy busy, and cost far less than it does.
import { once } from 'node:events';
import net from 'node:net';
import { upTo } from './report.ts';

const CONNECTIONS = 16;

/** Short rounds keep a pair of them close in time, and so under the same noise. */
const REQUESTS_PER_CONNECTION = 200;

export const REQUESTS_PER_ROUND = CONNECTIONS * REQUESTS_PER_CONNECTION;

export async function startQuickBackend(port: number): Promise<void> {
  const answer = 'HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\ncontent-length: 2\r\n\r\nok';
  const server = net.createServer({ noDelay: true }, (socket) => {
    socket.on('data', () => socket.write(answer)).on('error', () => socket.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
}

function converse(port: number, request: string): Promise<void> {
  const socket = net.connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
  let [left, received] = [REQUESTS_PER_CONNECTION, ''];
  socket.write(request);
  return new Promise((resolve, reject) => {
    socket.on('error', reject).on('data', (text: string) => {
      received += text;
      if (!received.startsWith('HTTP/1.1 200')) reject(new Error(`Envoy answered ${received}`));
      if (!received.endsWith('\r\n\r\nok')) return;
      received = '';
      if (--left > 0) socket.write(request);
      else socket.end(resolve);
    });
  });
}

export async function sendRound(port: number, host: string, path: string): Promise<void> {
  const request = `GET ${path} HTTP/1.1\r\nhost: ${host}\r\nuser-agent: bench\r\naccept: */*\r\n\r\n`;
  await Promise.all(upTo(CONNECTIONS).map(() => converse(port, request)));
}
