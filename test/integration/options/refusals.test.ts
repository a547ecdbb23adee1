import assert from 'node:assert/strict';
import http from 'node:http';
import { after, before, it } from 'node:test';
import type { FilePortico } from '../../rig/files.ts';
import { LOOPBACK } from '../../rig/loopback.ts';
import { listen, serviceFor, settings, site, start } from './fixture.ts';

let portico: FilePortico;
let gateSaw: http.IncomingHttpHeaders = {};

const refusing = (challenge: string) =>
  http.createServer((_, response) => response.writeHead(401, { 'www-authenticate': challenge }).end());

const UNGATED = { 'enable-global-auth': false };
const STRANGERS_ONLY = { 'allowlist-source-range': '192.0.2.0/24' };
const PAGED = { 'custom-http-errors': '401,403', 'default-backend': 'pages' };

before(async () => {
  const gate = refusing('Bearer gate').on('request', ({ headers }) => {
    gateSaw = headers;
  });
  const pages = http.createServer((request, response) => {
    request.resume().on('end', () => response.end(`page for ${request.headers['x-original-uri']}`));
  });
  portico = await start([
    settings({ 'global-auth-url': `http://${LOOPBACK}:${await listen(gate)}/` }),
    ...(await serviceFor('pod', refusing('Bearer pod'))),
    ...(await serviceFor('pages', pages)),
    site('gated', 'pod'),
    site('listed', 'pod', STRANGERS_ONLY),
    site('gated-page', 'pod', PAGED),
    site('listed-page', 'pod', { ...PAGED, ...STRANGERS_ONLY, 'proxy-body-size': '8m' }),
    site('pod-page', 'pod', { ...PAGED, ...UNGATED }),
  ]);
});

after(() => portico.stop());

it("an auth service gets none of Envoy's own headers", async () => {
  await portico.send({ url: 'http://gated.test/' });
  assert.equal(gateSaw['x-original-url'], 'http://gated.test/');
  const envoys = Object.keys(gateSaw).filter((name) => name.startsWith('x-envoy-'));
  assert.deepEqual(envoys, []);
});

it("a guard's refusal has its status for a body", async () => {
  assert.match((await portico.send({ url: 'http://gated.test/' })).body, /<h1>401 Authorization Required</);
  assert.match((await portico.send({ url: 'http://listed.test/' })).body, /<h1>403 Forbidden</);
});

it('an error page for a 401 keeps the challenge', async () => {
  for (const [host, challenge] of [
    ['gated-page', 'Bearer gate'],
    ['pod-page', 'Bearer pod'],
  ]) {
    const { status, headers, body } = await portico.send({ url: `http://${host}.test/a` });
    assert.deepEqual([status, headers['www-authenticate'], body], [401, challenge, 'page for /a']);
  }
});

it('an error page is told the URI that an IP list refused', async () => {
  const { body } = await portico.send({ url: 'http://listed-page.test/a?b', headers: { 'x-original-uri': '/forged' } });
  assert.equal(body, 'page for /a?b');
});

it('an error page replaces the refusal of a request with a body', async () => {
  for (const host of ['gated-page', 'listed-page']) {
    const { body } = await portico.send({ url: `http://${host}.test/form`, method: 'POST', bodyBytes: 100_000 });
    assert.equal(body, 'page for /form');
  }
});

it("an error page's request is not held to the default body limit", async () => {
  const { body } = await portico.send({ url: 'http://listed-page.test/big', method: 'POST', bodyBytes: 3_000_000 });
  assert.equal(body, 'page for /big');
});
