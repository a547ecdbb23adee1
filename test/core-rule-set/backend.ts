// What the suite needs of its own backend, albedo: /reflect answers as it is told, and any other path with 200.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { LOOPBACK } from '../rig/loopback.ts';

interface Reflection {
  status?: number;
  headers?: Record<string, string>;
  body?: string;
}

function reflectionOf(url: string, body: string): Reflection {
  try {
    return url.startsWith('/reflect') ? JSON.parse(body) : {};
  } catch {
    return { status: 400 };
  }
}

/** Resolves to its port. */
export async function startBackend(): Promise<number> {
  const options = { insecureHTTPParser: true, requireHostHeader: false, maxHeaderSize: 128 * 1024 };
  const server = http.createServer(options, async (request, response) => {
    const { status = 200, headers, body } = reflectionOf(request.url, await text(request).catch(() => ''));
    response.statusCode = status;
    response.setHeaders(new Map(Object.entries({ 'content-type': 'text/plain', ...headers })));
    response.end(body);
  });
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  return (server.address() as AddressInfo).port;
}
