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
    // A request ends with its headers, or with a body that is one JSON object.
    const answerIfWhole = (text: string) => (text.startsWith('GET') || text.endsWith('}')) && socket.write(answer);
    socket
      .setEncoding('latin1')
      .on('data', answerIfWhole)
      .on('error', () => socket.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
}

function converse(port: number, request: string, times: number): Promise<void> {
  const socket = net.connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
  let [left, received] = [times, ''];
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

export interface Load {
  headers?: Record<string, string>;
  /** It is posted. */
  body?: string;
  /** Of a round, for requests that are too slow for the usual number. Above 16, a multiple of that. */
  count?: number;
}

export async function sendRound(port: number, host: string, path: string, load: Load = {}): Promise<void> {
  const { headers, body = '', count = REQUESTS_PER_ROUND } = load;
  const all = {
    host,
    'user-agent': 'bench',
    accept: '*/*',
    ...headers,
    ...(body && { 'content-length': body.length }),
  };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  const request = `${body ? 'POST' : 'GET'} ${path} HTTP/1.1\r\n${lines.join('')}\r\n${body}`;
  const connections = Math.min(CONNECTIONS, count);
  await Promise.all(upTo(connections).map(() => converse(port, request, count / connections)));
}
