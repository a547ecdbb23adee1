// Clients and pods that speak in raw bytes, for what an HTTP library would tidy away.
import net from 'node:net';
import type { FilePortico } from '../../rig/files.ts';
import { LOOPBACK } from '../../rig/loopback.ts';

/** A pod that notes each request's head, and answers with the bytes that the request names in base64. */
export class RawPod {
  readonly heads: string[] = [];
  readonly server = net.createServer((socket) =>
    socket.once('data', (data) => {
      const head = data.toString('latin1');
      this.heads.push(head);
      const answer = /^x-answer: *(\S*)/im.exec(head)?.[1];
      socket.end(answer === undefined ? head200() : Buffer.from(answer, 'base64'));
    }),
  );
}

export function head200(...lines: string[]): string {
  return ['HTTP/1.1 200 OK', 'Content-Length: 0', 'Connection: close', ...lines, '', ''].join('\r\n');
}

/** The header that makes a `RawPod` answer so. */
export const answering = (bytes: string): string => `x-answer: ${Buffer.from(bytes, 'latin1').toString('base64')}`;

/** Sends a request line and headers, and returns all that comes back. */
export function exchange(portico: FilePortico, ...lines: string[]): Promise<string> {
  const socket = net.connect(portico.target.http, LOOPBACK);
  socket.write([...lines, 'Connection: close', '', ''].join('\r\n'), 'latin1');
  let answer = '';
  socket.on('data', (part) => (answer += part.toString('latin1'))).on('error', () => {});
  return new Promise((resolve) => socket.on('close', () => resolve(answer)));
}
