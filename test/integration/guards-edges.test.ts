// Requests at the edge of what HTTP allows, which must not get round a guard either.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { after, describe, it } from 'node:test';
import type { Request } from '../rig/client.ts';
import { connect } from '../rig/connect.ts';
import { FilePortico } from '../rig/files.ts';
import { freePorts } from '../rig/loopback.ts';
import { endpointSliceObject, ingressObject, type ShortIngress, serviceObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';
import { ADDRESSES } from './guards/guards.ts';
import { CONFIG_FLAG, guardSecrets, LOGIN, settings } from './guards/objects.ts';
import { internalHeadersIn, startWitnesses, urlOf } from './guards/world.ts';

const witnesses = await startWitnesses();
const { app, auth, mirror } = witnesses;
const { closedPort } = await freePorts('closedPort');

/** Like most servers, it ignores an upgrade that it does not know, and reads on. */
const askedOfUnaware: (string | undefined)[] = [];
const unaware = http.createServer((request, response) => response.end(String(askedOfUnaware.push(request.url))));
await once(unaware.listen(0, '127.0.0.1'), 'listening');

function serviceAt(name: string, targetPort: number): object[] {
  const service = { namespace: 'default', name, portName: 'http', port: 80, targetPort };
  return [serviceObject(service), endpointSliceObject(service, ['127.0.0.1'])];
}

function site(name: string, annotations: ShortIngress['annotations'], more: Partial<ShortIngress> = {}): object {
  return ingressObject({ name, host: `${name}.test`, service: 'app', annotations, ...more });
}

const ALLOW = { 'allowlist-source-range': '127.0.1.0/24' };
const BASIC = { 'auth-type': 'basic', 'auth-secret': 'users' };
const EXTERNAL = { 'auth-url': urlOf(auth), 'auth-response-headers': 'x-user,x-groups' };
const HELD = { affinity: 'cookie', 'configuration-snippet': 'add_header X-Team shop;' };
const PAGES = { 'custom-http-errors': '401,403,404,502', 'default-backend': 'pages' };
const BEHIND_PROXIES = { 'use-forwarded-headers': 'true', 'proxy-real-ip-cidr': '127.0.1.192/26' };
const TOKEN = { 'x-token': 'valid' };

const portico = await FilePortico.start(
  {
    'settings.yaml': [settings(BEHIND_PROXIES)],
    'objects.yaml': [
      ...Object.values(witnesses).flatMap(({ objects }) => objects),
      ...serviceAt('unaware', (unaware.address() as AddressInfo).port),
      ...serviceAt('down', closedPort),
      ...guardSecrets(),
      site('allow', ALLOW),
      site('external', { ...EXTERNAL, 'proxy-body-size': '8m' }),
      site('auth-down', { 'auth-url': `http://127.0.0.1:${closedPort}/` }),
      site('cached', { ...EXTERNAL, 'auth-cache-key': '$http_x_token' }),
      site('sign-in', { ...EXTERNAL, 'auth-signin': '/in?from=$http_x_from' }),
      site('unaware', {}, { service: 'unaware' }),
      site('limits', { 'proxy-body-size': '8m' }),
      site('small', { 'proxy-body-size': '1k' }, { host: 'limits.test', paths: ['/small'] }),
      site('held', { ...HELD, ...ALLOW, ...BASIC }),
      site('held-down', HELD, { service: 'down' }),
      site('held-pages', { ...HELD, ...ALLOW, ...BASIC, ...PAGES }),
      site('bodiless', { ...BASIC, 'mirror-target': `${urlOf(mirror)}/copy`, 'mirror-request-body': 'off' }),
      site('mirrored', { 'mirror-target': urlOf(witnesses.open) }),
      site('bytes', { 'configuration-snippet': 'if ($http_x_text ~ "^a.*z$") { return 403; }' }),
      site('query', { 'configuration-snippet': 'if ($args ~ "debug=[^&]*on") { return 403; }' }),
      site('host-less', { 'auth-tls-secret': 'default/staff', 'auth-tls-verify-client': 'on' }, { host: undefined }),
    ],
  },
  [CONFIG_FLAG],
);
after(() => portico.stop());

async function statusOf(request: Request): Promise<number> {
  return (await portico.send(request)).status;
}

/** Sends the bytes as they are, and returns the status of the first answer. */
async function statusOfRaw(text: string): Promise<number> {
  const socket = await connect(portico.target, {});
  socket.write(text, 'latin1');
  const [answer] = await once(socket, 'data');
  socket.destroy();
  return Number(String(answer).split(' ')[1]);
}

describe('behind a trusted proxy that the allow list includes', () => {
  const { balancer, friend, stranger } = ADDRESSES;
  const LISTS: Record<string, (client: string) => string> = {
    'a list that the client has made long': (client) => `${`${friend}, `.repeat(40)}${client}`,
    'a list that begins with nonsense': (client) => `unknown,,"\xff, ${client}`,
    'an address with a port': (client) => `${client}:51234`,
    'a long list, ports and a second proxy': (client) => `${'::1,'.repeat(30)}${client}:51234, 127.0.1.201:80`,
    'a long list that is no UTF-8': (client) => `${'\xff,'.repeat(30)}${client}`,
    'a forged port and five proxies': (client) => `${friend}:1, ${client}${', 127.0.1.201'.repeat(4)}`,
  };
  for (const [title, listOf] of Object.entries(LISTS)) {
    it(`the client is found in ${title}`, async () => {
      const ask = (client: string) =>
        portico.send({ url: 'http://allow.test/', from: balancer, headers: { 'x-forwarded-for': listOf(client) } });
      assert.equal((await ask(stranger)).status, 403);
      assert.equal((await ask(friend)).seen?.headers?.['x-real-ip'], friend);
    });
  }

  it('an IPv6 client is found with and without a port', async () => {
    for (const list of ['2001:db8::1', '[2001:db8::1]:51234']) {
      const headers = { 'x-forwarded-for': list };
      assert.equal(await statusOf({ url: 'http://allow.test/', from: balancer, headers }), 403, list);
    }
  });
});

describe('external auth', () => {
  it('refuses when its service is down', async () => {
    assert.equal(await statusOf({ url: 'http://auth-down.test/' }), 500);
  });

  it("refuses when its service answers with a redirect or an error, and keeps that answer's body", async () => {
    for (const status of [302, 404, 500]) {
      const response = await portico.send({
        url: 'http://external.test/',
        headers: { ...TOKEN, 'x-echo-status': status },
      });
      assert.deepEqual([response.status, response.seen], [500, undefined]);
    }
  });

  it("drops the client's copies of the headers that it vouches for", async () => {
    const headers = { ...TOKEN, 'x-user': ['root', 'root'], 'x-groups': 'admins', x_groups: 'admins' };
    const seen = (await portico.send({ url: 'http://external.test/', headers })).seen?.headers;
    assert.deepEqual([seen?.['x-user'], seen?.['x-groups'], seen?.x_groups], ['ada', undefined, undefined]);
  });

  it('holds a large body back until it has the answer', async () => {
    const upload = { url: 'http://external.test/', method: 'POST', bodyBytes: 3_000_000, chunked: true };
    const { seen } = await portico.send({ ...upload, headers: { ...TOKEN, 'x-echo-delay-ms': 100 } });
    assert.equal(seen?.bodyBytes, upload.bodyBytes);
  });

  it('copes with as many headers and as long a path as a client may send', async () => {
    const headers = Object.fromEntries(Array.from({ length: 980 }, (_, at) => [`h${at}`, 'x']));
    for (const asked of [
      { headers },
      { url: `http://external.test//${'a'.repeat(8000)}`, headerBytes: { cookie: 22_000 } },
    ]) {
      const request = { url: 'http://external.test/', headers: {}, ...asked };
      assert.equal(await statusOf(request), 401);
      assert.equal(await statusOf({ ...request, headers: { ...request.headers, ...TOKEN } }), 200);
    }
  });

  it("remembers an answer only under the client's own key", async () => {
    const statuses = [];
    for (const token of ['valid', 'forged', 'valid', 'forged']) {
      statuses.push(await statusOf({ url: 'http://cached.test/', headers: { 'x-token': token } }));
    }
    assert.deepEqual(statuses, [200, 401, 200, 401]);
  });

  it('redirects to sign in whatever bytes the address is made of', async () => {
    assert.equal(await statusOf({ url: 'http://sign-in.test/%0d%0a', headers: { 'x-from': '\xff\t"%' } }), 302);
  });
});

it('a request that follows a refused upgrade never reaches the backend', async () => {
  for (const protocol of ['websocket', 'tcp', 'SPDY/3.1', 'h2c']) {
    const upgrade = `GET /first HTTP/1.1\r\nHost: unaware.test\r\nConnection: Upgrade\r\nUpgrade: ${protocol}\r\n\r\n`;
    assert.equal(await statusOfRaw(`${upgrade}GET /second HTTP/1.1\r\nHost: allow.test\r\n\r\n`), 200, protocol);
  }
  await portico.send({ url: 'http://unaware.test/last' });
  assert.deepEqual([...new Set(askedOfUnaware)], ['/first', '/last']);
});

it('the request line cannot name another host than the one whose guards apply', async () => {
  assert.equal(await statusOfRaw('GET http://allow.test/ HTTP/1.1\r\nHost: limits.test\r\n\r\n'), 403);
  assert.equal(await statusOfRaw('GET / HTTP/1.0\r\nHost: allow.test\r\n\r\n'), 403);
});

it("no client can ask for the error pages' scope", async () => {
  const forged = 'x-portico-errors: default/app:80\r\nx-portico-scope: error pages';
  assert.equal(await statusOfRaw(`GET / HTTP/1.1\r\nHost: error pages\r\n${forged}\r\n\r\n`), 400);
});

it("the body limit is that of the path's own route", async () => {
  const post = (path: string, headers = {}) =>
    statusOf({ url: `http://LIMITS.test${path}`, method: 'POST', bodyBytes: 2000, headers });
  assert.equal(await post('/small/../large'), 200);
  assert.equal(await post('/large/../small'), 413);
  assert.equal(await post('/small', { upgrade: 'websocket' }), 413);
});

it("a snippet's regex sees bytes that are no UTF-8", async () => {
  const withText = (text: string) => statusOf({ url: 'http://bytes.test/', headers: { 'x-text': text } });
  assert.deepEqual([await withText('a-b'), await withText('a-z'), await withText('a\xffz')], [200, 403, 403]);
  assert.notEqual(await statusOfRaw('GET /?debug=\xffon HTTP/1.1\r\nHost: query.test\r\n\r\n'), 200);
});

it('a host-less rule asks every name for its certificate', async () => {
  const clientCert = { issuer: 'staff', subject: '/CN=ada' };
  assert.equal(await statusOf({ url: 'https://unknown.example/', clientCert }), 200);
  assert.equal(await statusOf({ url: 'https://unknown.example/' }), 400);
  assert.equal(await statusOf({ url: 'https://unknown.example/', sni: 'allow.test' }), 400);
});

it("no internal header is left on a refusal, a failure or an error's page", async () => {
  const admitted = { from: ADDRESSES.friend, login: LOGIN };
  const requests: [Request, number][] = ['held', 'held-pages'].flatMap((name): [Request, number][] => {
    const url = `http://${name}.test/`;
    return [
      [{ url, ...admitted }, 200],
      [{ url }, 403],
      [{ url, from: ADDRESSES.friend }, 401],
      [{ url, ...admitted, headers: { 'x-echo-status': 404 } }, 404],
      [{ url, ...admitted, method: 'POST', headers: { 'content-length': 2_000_000 } }, 413],
    ];
  });
  for (const [request, status] of [...requests, [{ url: 'http://held-down.test/' }, 502] as const]) {
    const response = await portico.send(request);
    assert.deepEqual([response.status, internalHeadersIn(response)], [status, []], JSON.stringify(request));
  }
});

it("a mirror is told the client's address, not the proxy's", async () => {
  await portico.send({ url: 'http://mirrored.test/', from: ADDRESSES.stranger });
  await until(10_000, () => assert.ok(witnesses.open.seen.length > 0, 'the mirror got nothing'));
  const headers = witnesses.open.seen[0]?.headers;
  assert.deepEqual([headers?.['x-forwarded-for'], headers?.['x-envoy-internal']], [ADDRESSES.stranger, undefined]);
});

it('a copy without a body is sent only of an admitted request, and has no internal header', async () => {
  assert.equal(await statusOf({ url: 'http://bodiless.test/', headers: { 'x-verdict': 'refuse' } }), 401);
  assert.equal(await statusOf({ url: 'http://bodiless.test/', login: LOGIN, headers: { 'x-verdict': 'admit' } }), 200);
  await until(10_000, () => assert.ok(mirror.seen.length > 0, 'the mirror got nothing'));
  const copies = mirror.seen.map((seen) => [seen.headers?.['x-verdict'], internalHeadersIn(seen)]);
  assert.deepEqual(copies, [['admit', []]]);
  assert.equal(app.seen.at(-1)?.headers?.authorization, undefined);
});

it("the client's address may come in the header that another ingress controller puts it in", async () => {
  const header = 'x-original-forwarded-for';
  portico.write('settings.yaml', [settings({ ...BEHIND_PROXIES, 'forwarded-for-header': header })]);
  const ask = (client: string) =>
    statusOf({ url: 'http://allow.test/', from: ADDRESSES.balancer, headers: { [header]: client } });
  await until(30_000, async () => assert.equal(await ask(ADDRESSES.stranger), 403));
  assert.equal(await ask(ADDRESSES.friend), 200);
});
