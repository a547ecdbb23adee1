// A backend's X-Accel-Redirect is followed within its host, through the guards of the path that it names.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { selfSigned } from '../rig/certificates.ts';
import type { Request } from '../rig/client.ts';
import { startEcho } from '../rig/loopback.ts';
import { ingressObject, tlsSecretObject } from '../rig/objects.ts';
import { guardSecrets, LOGIN, settings } from './guards/objects.ts';
import { start } from './options/fixture.ts';
import { exchange } from './wire/fixture.ts';

const cookies = ['a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT', 'b=2'];
const app = await startEcho('app', {
  headers: { 'set-cookie': cookies, 'content-disposition': 'attachment', 'x-own': 1 },
});
const store = await startEcho('store', { steered: false });
const hosts = ['app.test', '*.wild.test'];
const path = (name: string, service: string, annotations = {}) =>
  ingressObject({ name, hosts, paths: [`/${name}`], service, annotations });
const BASIC = { 'auth-type': 'basic', 'auth-secret': 'users' };
const TO_STORE = 'set $proxy_upstream_name default-store-80; proxy_pass http://upstream_balancer;';
const portico = await start([
  settings({ 'use-forwarded-headers': 'true', 'proxy-real-ip-cidr': '127.0.0.0/8' }),
  ...guardSecrets(),
  ...app.objects,
  ...store.objects,
  path('app', 'app'),
  path('renamed', 'app', { 'upstream-vhost': 'other.test' }),
  path('login', 'app', BASIC),
  path('store', 'store'),
  path('locked', 'store', BASIC),
  path('picky', 'store', { 'configuration-snippet': 'if ($http_x_forwarded_for ~ 192.0.2) { return 403; }' }),
  path('editing', 'app', { 'configuration-snippet': 'proxy_set_header X-Role staff; proxy_set_header X-Bot "";' }),
  path('strict', 'store', {
    'configuration-snippet': `
      if ($http_x_real_ip = 192.0.2.9) { return 403; }
      if ($http_x_bot) { return 429; }
      if ($http_x_role != staff) { return 401; }`,
  }),
  path('inner', 'store', { 'allowlist-source-range': '10.0.0.0/8,127.0.0.0/8' }),
  ingressObject({
    name: 'named',
    host: 'named.test',
    paths: [
      { path: '/', service: 'app' },
      { path: '/store', service: 'store' },
    ],
    annotations: {
      'server-snippet': `
        error_page 418 = @files;
        if ($uri = /whole-host) { return 418; }
        location @files { ${TO_STORE} }
        location /closed { deny all; error_page 403 /store; }
        location /gone { error_page 410 /store; return 410; }
        location /pub/ { ${TO_STORE} }`,
      'configuration-snippet': 'if ($http_upgrade) { return 418; }',
    },
  }),
  ingressObject({ name: 'other', host: 'other.test', service: 'app' }),
  tlsSecretObject('default', 'staff-tls', selfSigned(['staff.test'])),
  ingressObject({
    name: 'staff',
    host: 'staff.test',
    tls: 'staff-tls',
    paths: [
      { path: '/', service: 'app' },
      { path: '/store', service: 'store' },
    ],
    annotations: { 'auth-tls-secret': 'default/staff' },
  }),
]);
after(() => portico.stop());

function redirected(url: string, target: string, request: Partial<Request> = {}) {
  const headers = { 'x-echo-header': `X-Accel-Redirect: ${target}`, ...request.headers };
  return portico.send({ url, ...request, headers });
}

for (const host of ['app.test', 'APP.test:80', 'a_1.wild.test']) {
  it(`on ${host}, the client gets the answer for the new path, with the backend's cookies`, async () => {
    const upload = { method: 'POST', bodyBytes: 5000 };
    const { status, seen, headers } = await redirected(`http://${host}/app?old`, '/store/a b.pdf?new', upload);
    assert.deepEqual([status, seen.backend, seen.method, seen.bodyBytes], [200, 'store', 'GET', 0]);
    assert.deepEqual([seen.path, seen.headers.host], ['/store/a%20b.pdf?new', host]);
    assert.deepEqual([headers['set-cookie'], headers['content-disposition']], [cookies, 'attachment']);
    assert.deepEqual([headers['x-own'], headers['x-accel-redirect']], [undefined, undefined]);
    assert.deepEqual(
      Object.keys(seen.headers).filter((name) => /^x-(portico|envoy)/.test(name)),
      [],
    );
  });

  it(`on ${host}, the new path's guards judge the real client`, async () => {
    const statusOf = async (from: string, target: string, request = {}) =>
      (await redirected(`http://${host}${from}`, target, request)).status;
    assert.equal(await statusOf('/app', '/locked'), 401);
    assert.equal(await statusOf('/app', '//%6cocked'), 401);
    assert.equal(await statusOf('/login', '/locked', { login: LOGIN }), 200);
    assert.equal(await statusOf('/app', '/inner', { headers: { 'x-forwarded-for': '192.0.2.1' } }), 403);
    assert.equal(await statusOf('/app', '/inner', { headers: { 'x-forwarded-for': '192.0.2.1:1' } }), 403);
    assert.equal(await statusOf('/app', '/inner', { headers: { 'x-forwarded-for': '10.0.0.1' } }), 200);
    assert.equal(await statusOf('/app', '/picky', { headers: { 'x-forwarded-for': '192.0.2.1' } }), 403);
    for (const unsafe of ['/store/../inner', '/store/%2e%2E%2finner', 'store', 'http://other.test/']) {
      assert.equal(await statusOf('/app', unsafe), 404, unsafe);
    }
  });

  it(`on ${host}, the new path's tests see the headers that the client sent`, async () => {
    const statusOf = async (headers: object) =>
      (await redirected(`http://${host}/editing`, '/strict', { headers })).status;
    assert.equal(await statusOf({ 'x-role': 'staff' }), 200);
    assert.equal(await statusOf({}), 401);
    assert.equal(await statusOf({ 'x-role': 'staff', 'x-bot': 'a b' }), 429);
    assert.equal(await statusOf({ 'x-role': 'staff', 'x-real-ip': '192.0.2.9' }), 403);
  });

  it(`on ${host}, it stays on the host whatever Host the backend was given`, async () => {
    assert.equal((await redirected(`http://${host}/renamed`, '/store')).seen.backend, 'store');
    const forwarded = { headers: { 'x-forwarded-host': 'other.test' } };
    assert.equal((await redirected(`http://${host}/app`, '/store', forwarded)).seen.backend, 'store');
  });
}

it("the client's certificate still counts", async () => {
  const clientCert = { issuer: 'staff', subject: '/CN=ada' };
  const { seen } = await redirected('https://staff.test/', '/store', { clientCert, http2: true });
  assert.deepEqual([seen.backend, seen.headers['ssl-client-subject-dn']], ['store', 'CN=ada']);
});

it('a HEAD stays one, and gets no body', async () => {
  for (const [target, status] of Object.entries({ '/store': 200, '/locked': 401 })) {
    const asked = ['HEAD /app HTTP/1.1', 'Host: app.test', `X-Echo-Header: X-Accel-Redirect: ${target}`];
    assert.match(await exchange(portico, ...asked), new RegExp(`^HTTP/1.1 ${status} [^<{]*\r\n\r\n$`));
  }
  assert.equal(store.echo.last.method, 'HEAD');
});

it('a second one is not followed, and not shown', async () => {
  const { status, headers } = await redirected('http://app.test/app', '/app');
  assert.deepEqual([status, headers['x-accel-redirect']], [500, undefined]);
});

it("a named location gets the request's path, and an unknown name does not have the backend asked twice", async () => {
  const { seen } = await redirected('http://named.test/a?b', '@files');
  assert.deepEqual([seen.backend, seen.path], ['store', '/a?b']);
  const post = { method: 'POST', bodyBytes: 10 };
  for (const host of ['named.test', 'app.test']) {
    const before = app.echo.count;
    assert.equal((await redirected(`http://${host}/app`, '@unknown', post)).status, 500);
    assert.equal(app.echo.count - before, 1);
  }
});

it('an upgrade can be handed on to a named location', async () => {
  for (const path of ['/a', '/whole-host']) {
    const { status, seen } = await portico.send({ url: `http://named.test${path}`, websocket: true });
    assert.deepEqual([status, seen.backend, seen.path], [101, 'store', path]);
  }
});

it('a location that passes requests on is reached without its final slash too', async () => {
  const { status, headers } = await portico.send({ url: 'http://named.test/pub?a' });
  assert.deepEqual([status, headers.location], [301, 'http://named.test/pub/?a']);
});

it('a refused upgrade gets its status, though an error page cannot be fetched for it', async () => {
  for (const [path, status] of Object.entries({ '/closed': 403, '/gone': 410 })) {
    assert.equal((await portico.send({ url: `http://named.test${path}`, websocket: true })).status, status);
  }
});
