import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { severityOf } from '../../../src/model/problem.ts';
import { authority } from '../../rig/certificates.ts';
import { annotated, World } from './fixture.ts';

const GATE = 'http://gate.test/check';
const USERS = { auth: 'ada:{PLAIN}secret' };

describe('a guard that cannot be built closes its own routes, and says so', () => {
  const BROKEN: Record<string, string>[] = [
    { 'whitelist-source-range': '10.0.0.0/33' },
    { 'denylist-source-range': ',' },
    { 'auth-type': 'basic' },
    { 'auth-secret': 'users' },
    { 'auth-type': 'digest', 'auth-secret': 'users' },
    { 'auth-type': 'basic', 'auth-secret': 'absent' },
    { 'auth-type': 'basic', 'auth-secret': 'team/users' },
    { 'auth-url': 'gate/check' },
    { 'auth-url': 'http://localhost/check' },
    { 'auth-url': 'http://gate.test:9901/check' },
    { 'auth-url': 'http://$http_x_gate/check' },
    { 'auth-url': GATE, 'auth-method': 'FETCH' },
    { 'auth-url': GATE, 'auth-response-headers': 'X User' },
    { 'auth-url': GATE, 'auth-proxy-set-headers': 'absent' },
    { 'auth-url': GATE, 'auth-snippet': 'proxy_pass http://elsewhere;' },
    { 'configuration-snippet': 'access_by_lua_block { ngx.exit(403) }' },
    { 'configuration-snippet': 'if ($blocked) { return 403; }' },
    { 'configuration-snippet': 'deny all' },
    { 'permanent-redirect': 'example.com' },
    { 'proxy-ssl-secret': 'absent' },
    { 'enable-modsecurity': 'true', 'modsecurity-snippet': 'Include /etc/own.conf' },
    { 'backend-protocol': 'FCGI' },
  ];
  for (const annotations of BROKEN) {
    it(JSON.stringify(annotations), () => {
      const world = new World().service('app').secret('default/users', USERS).secret('team/users', USERS);
      world.ingress({ name: 'open' }).ingress({ paths: ['/private'], annotations });
      assert.deepEqual(world.routes(), ['/private -> 503', '/* -> app']);
      assert.deepEqual(world.problems('Ingress default/web').map(severityOf), ['error']);
    });
  }

  for (const key of [
    'whitelist-source-range',
    'block-cidrs',
    'global-auth-url',
    'location-snippet',
    'server-snippet',
  ]) {
    it(`the ConfigMap's ${key}`, () => {
      const world = annotated({}).settings({ [key]: 'not valid' });
      assert.deepEqual(
        [world.routes(), world.reasons('ConfigMap default/settings')],
        [['/* -> 503'], ['InvalidValue']],
      );
    });
  }

  it('a guarded regex that cannot be run keeps what it would have matched', () => {
    const world = annotated({}, { name: 'open' });
    const [paths, annotations] = [['/admin/(a)\\1'], { 'use-regex': true }];
    assert.deepEqual(world.ingress({ paths, annotations }).routes(), ['/* -> app']);
    world.ingress({ paths, annotations: { ...annotations, 'auth-url': GATE } });
    assert.deepEqual(world.routes(), ['~^/admin/ -> 503', '/* -> app']);
  });

  it('a snippet that is not allowed closes only if it might guard', () => {
    const routes = (snippet: string) =>
      annotated({ 'configuration-snippet': snippet }).settings({ 'allow-snippet-annotations': 'false' }).routes();
    assert.deepEqual([routes('add_header A b;'), routes('deny all;')], [['/* -> app'], ['/* -> 503']]);
  });
});

describe('external auth', () => {
  it("outlives the bad values that turn ingress-nginx's off", () => {
    const bad = { 'auth-request-redirect': '$nothing', 'auth-always-set-cookie': 'yes', 'auth-cache-duration': '!' };
    assert.deepEqual(annotated({ 'auth-url': GATE, ...bad }).routes(), [`/* [ask ${GATE}] -> app`]);
  });

  it('asks $host only where the client cannot choose the domain', () => {
    const url = 'https://$host/auth';
    const world = annotated({ 'auth-url': url, 'server-alias': '*.b.test, shop.*' }, { hosts: ['*.a.test'] });
    assert.deepEqual(world.routes('*.a.test'), [`/* [ask ${url}] -> app`]);
    assert.deepEqual(world.routes('_').slice(0, 2), [
      `/* if host~\\.b\\.test$ [ask ${url}] -> app`,
      '/* if host~^shop\\. -> 503',
    ]);
    assert.equal(annotated({ 'auth-url': url }, { host: undefined }).routes('_').at(-1), '/* -> 503');
  });

  it('spares an ACME route, unless no-auth-locations is emptied', () => {
    const world = annotated({ 'auth-url': GATE }, { paths: ['/.well-known/acme-challenge'] });
    assert.equal(world.routes()[0], '/.well-known/acme-challenge -> app');
    assert.equal(
      world.settings({ 'no-auth-locations': '' }).routes()[0],
      `/.well-known/acme-challenge [ask ${GATE}] -> app`,
    );
  });
});

describe('client certificates', () => {
  const withCa = (annotations = {}) =>
    annotated({ 'auth-tls-secret': 'ca', ...annotations }).secret('default/ca', { 'ca.crt': authority('ca').cert });

  it("are demanded on the host's own handshake", () => {
    assert.deepEqual(withCa().routes(), [
      '/* if plain and scheme=http -> app',
      '/* if clientCa!=default/ca:1 -> 421',
      '/* if verified -> app',
      '/* if certified -> 400',
      '/* -> 400',
    ]);
  });

  it('close the whole host while the CA is unusable', () => {
    const world = withCa()
      .ingress({ name: 'other', paths: ['/b'] })
      .secret('default/ca', { 'ca.crt': 'rubbish' });
    assert.deepEqual(world.routes(), ['/* -> 403']);
  });

  it('tell a newer Ingress that its stricter check does not hold', () => {
    const world = withCa({ 'auth-tls-verify-client': 'optional' });
    world.ingress({ name: 'strict', paths: ['/b'], annotations: { 'auth-tls-secret': 'ca' } });
    assert.deepEqual(world.messages(), [
      'This is ignored: the Ingress default/web decides how the host checks client certificates.',
    ]);
  });
});

it('an invalid list of CORS origins allows none', () => {
  assert.deepEqual(annotated({ 'enable-cors': true, 'cors-allow-origin': 'https://a.test/' }).routes(), ['/* -> app']);
});

it("no ExternalName leads to the proxy's own address or private ports", () => {
  for (const [externalName, port] of [
    ['localhost', 80],
    ['127.1', 80],
    ['db.test', 9901],
  ] as const) {
    const world = new World().ingress({ port });
    world.objects.services.set('default/app', { type: 'ExternalName', externalName, ports: [] });
    assert.deepEqual([world.routes(), world.reasons()], [['/* -> 503'], ['InvalidValue']]);
  }
});

it("one namespace cannot pass another's Service through", () => {
  const world = annotated({}).ingress({ namespace: 'team', paths: ['/b'], annotations: { 'ssl-passthrough': true } });
  assert.equal(world.handshake(), undefined);
});
