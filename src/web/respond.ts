import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { hostIn } from '../answers/explain/question.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import { UserError } from '../support/errors.ts';
import { inPackage } from '../support/package-files.ts';
import type { PageSource } from './source.ts';
import { statusOf } from './status.ts';
import { VIEWS } from './views.ts';

interface ServedPage extends PageSource {
  boundAddress: string;
  /** Changes whenever the model may have. */
  batches(): string;
}

interface Reply {
  status: number;
  type: string;
  body: string | Buffer;
}

const FOLDER = inPackage('web/');
const FILE_NAME = /^\/([a-z-]+\.(html|css|js|svg))$/;
const TYPES: Record<string, string> = {
  html: 'text/html',
  css: 'text/css',
  js: 'text/javascript',
  svg: 'image/svg+xml',
};

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  allow: 'GET, HEAD',
  'cache-control': 'no-store',
  'content-security-policy': POLICY.join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

function json(status: number, value: unknown): Reply {
  return { status, type: 'application/json', body: JSON.stringify(value) };
}

const refusal = (status: number, error: string): Reply => json(status, { error });

function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  return isIP(bare) ? ipaddr.process(bare).range() === 'loopback' : bare === 'localhost';
}

async function file(path: string): Promise<Reply> {
  const [, name, extension = ''] = FILE_NAME.exec(path === '/' ? '/index.html' : path) ?? [];
  const body = name && (await readFile(new URL(name, FOLDER)).catch(() => undefined));
  return body ? { status: 200, type: TYPES[extension] ?? '', body } : refusal(404, 'There is no such page.');
}

async function replyTo(page: ServedPage, { method, url = '/', headers }: IncomingMessage): Promise<Reply> {
  // Any website can point a name of its own at 127.0.0.1, and then read whatever answers there.
  if (isLoopback(page.boundAddress) && !isLoopback(hostIn(headers.host ?? ''))) {
    return refusal(403, 'This page answers only to localhost and loopback addresses.');
  }
  if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'This page is read-only.');

  const [path = '', ...query] = url.split('?');
  // It does not wait for a batch, so that a busy controller is not taken for a lost one.
  if (path === '/api/status') return json(200, statusOf(page, page.batches()));
  const view = VIEWS.get(path);
  if (!view) return file(path);
  try {
    return await page.scheduler.whenConsistent(async () => {
      if (!page.routing.model.fleets.get(MAIN_FLEET)) return refusal(503, 'The controller is still starting.');
      return json(200, await view(page, new URLSearchParams(query.join('?'))));
    });
  } catch (error) {
    if (error instanceof UserError) return refusal(400, error.message);
    throw error;
  }
}

export async function respond(page: ServedPage, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { status, type, body } = await replyTo(page, request);
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
}
