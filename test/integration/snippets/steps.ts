// The backend of the snippet cases, and how their steps are judged.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Request, Response } from '../../rig/client.ts';
import type { Asked, Expected, SnippetCase } from './cases.ts';

async function answer(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
  const { 'x-answer': steering = '{}', ...saw } = request.headers;
  const { status = 200, headers = {}, pieces = [], times = 1 } = JSON.parse(String(steering));
  response.writeHead(status, { ...headers, 'x-got': JSON.stringify({ path: request.url, saw }) });
  for (const piece of pieces) {
    response.write(piece.repeat(times));
    await sleep(10);
  }
  response.end();
}

export const backend = http.createServer(answer);
await once(backend.listen(0, '127.0.0.1'), 'listening');
export const backendPort = (backend.address() as AddressInfo).port;

export const withBackend = (text: string): string => text.replaceAll('BACKEND', `127.0.0.1:${backendPort}`);

function judge(response: Response, { status, path, saw = {}, headers = {}, body }: Expected, label: string): void {
  const got = JSON.parse(String(response.headers['x-got'] ?? '{"saw":{}}'));
  if (status) assert.equal(response.status, status, label);
  if (path) assert.equal(got.path, path, label);
  if (body) assert.ok(response.body === body, `${label}: ${response.body.slice(0, 200)}`);
  for (const [name, value] of Object.entries(saw))
    assert.equal(got.saw[name], value && withBackend(value), `${label}: ${name}`);
  for (const [name, value] of Object.entries(headers)) {
    const actual = response.headers[name]?.toString();
    if (value instanceof RegExp) assert.match(actual ?? '', value, label);
    else assert.equal(actual, value, `${label}: ${name}`);
  }
}

export async function runSteps(host: string, { steps }: SnippetCase, send: (request: Request) => Promise<Response>) {
  for (const [asked, expected] of steps) {
    const {
      path = '/',
      answer: wanted = {},
      headers,
      ...more
    }: Asked = typeof asked === 'string' ? { path: asked } : asked;
    const steering = { 'x-answer': withBackend(JSON.stringify(wanted)) };
    const response = await send({ url: `http://${host}${path}`, headers: { ...headers, ...steering }, ...more });
    judge(response, typeof expected === 'number' ? { status: expected } : expected, JSON.stringify(asked));
  }
}
