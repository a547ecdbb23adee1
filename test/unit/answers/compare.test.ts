import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseAddress } from '../../../src/answers/compare/address.ts';
import { aspectsOf } from '../../../src/answers/compare/aspects.ts';
import { differencesIn } from '../../../src/answers/compare/differences.ts';
import { planProbes, urlOf } from '../../../src/answers/compare/probes.ts';
import { assumeBackends } from '../../../src/answers/explain/assumed-pods.ts';
import { World } from '../ingress/fixture.ts';

function planOf(world: World) {
  const { probes, skipped } = planProbes(world.translation, [...world.model.hosts.values()], ['http', 'https']);
  return { urls: probes.filter(({ method }) => method === 'GET').map(urlOf), skipped: skipped.map(({ path }) => path) };
}

function regexWorld(...paths: string[]): World {
  const typed = paths.map((path) => ({ path, type: 'ImplementationSpecific' }));
  return new World().service('app').ingress({ paths: typed, annotations: { 'use-regex': true } });
}

test('an address gives one port or both', () => {
  const addresses = {
    'lb.test': { host: 'lb.test', ports: { http: 80, https: 443 } },
    'fd00::1': { host: 'fd00::1', ports: { http: 80, https: 443 } },
    '[::1]:8080,8443': { host: '::1', ports: { http: 8080, https: 8443 } },
    '10.0.0.1:8080': { host: '10.0.0.1', ports: { http: 8080 } },
    'https://lb.test/': { host: 'lb.test', ports: { https: 443 } },
  };
  for (const [text, address] of Object.entries(addresses)) assert.deepEqual(parseAddress(text), address);
  for (const text of ['', 'lb.test:0', 'lb.test:80,70000', 'http://lb.test:1,2', 'lb.test/path', 'ftp://lb.test']) {
    assert.throws(() => parseAddress(text), /Write HOST/, text);
  }
});

test('every rule is asked for, over HTTPS too where there is TLS', () => {
  const world = new World()
    .service('app')
    .ingress({ paths: [{ path: '/a', type: 'Exact' }, '/a', '/b/'] })
    .ingress({ name: 'wide', host: '*.b.test', tls: 'any' })
    .ingress({ name: 'bare', host: undefined, paths: ['/c'] });
  assert.deepEqual(planOf(world).urls.sort(), [
    'http://a.test/',
    'http://a.test/a',
    'http://a.test/a/portico-compare',
    'http://a.test/b',
    'http://a.test/b/',
    'http://portico-compare.b.test/',
    'http://portico-compare.invalid/c',
    'https://portico-compare.b.test/',
  ]);
});

test('a regex gets a path that it matches', () => {
  const samples = {
    '/api(/|$)(.*)': '/api/x',
    '/v[0-9]+/users/\\d{3}$': '/v1/users/111',
    '/(?!x)([a-z]+)\\.(css|js)': '/y.js',
    '/caf(é)?/[^/]+': '/caf%C3%A9/x',
  };
  for (const [regex, path] of Object.entries(samples)) {
    assert.equal(planOf(regexWorld(regex)).urls[0], `http://a.test${path}`);
  }
});

test('a regex gets a path that no earlier rule takes, or is reported as skipped', () => {
  assert.equal(planOf(regexWorld('/(a|b)', '/a.{0,100}')).urls[1], 'http://a.test/b');
  assert.deepEqual(planOf(regexWorld('/ab', '/a.{0,100}')).skipped, ['/ab']);
});

test('a rule that Portico does not serve is still asked for, or is reported as skipped', () => {
  const closed = new World().ingress({ paths: ['/a'], annotations: { 'auth-tls-secret': 'default/absent' } });
  assert.deepEqual(planOf(closed).urls, ['http://a.test/', 'http://a.test/a']);
  assert.deepEqual(planOf(regexWorld('/(a)\\1')).skipped, ['/(a)\\1']);
});

/** Each answer is a status of 200 with these headers, unless it gives another. */
function differences(old: object[], now: object[], sides = 1) {
  const aspects = ({ status = 200, ...headers }) => aspectsOf({ status, headers }, 'a.test', new Set(['x-ignored']));
  return differencesIn({ old: old.map(aspects), new: now.map(aspects) }, sides);
}

test('what always varies is no difference', () => {
  const answer = (at: number) => ({
    date: `day ${at}`,
    'x-ignored': `${at}`,
    'x-nonce': `${at}`,
    location: `/login?state=${at}`,
    'set-cookie': [at < 3 ? `id=${at}; Path=/; Expires=${at}` : `id=${at}; expires=${at}; path=/`],
  });
  assert.deepEqual(differences([1, 2].map(answer), [3, 4].map(answer)), []);
});

test('a header that varies must still be there, and a cookie must keep its attributes', () => {
  const old = ['1', '2'].map((nonce) => ({ 'x-nonce': nonce, 'set-cookie': [`id=${nonce}; Secure`] }));
  assert.deepEqual(differences(old, [{ 'set-cookie': ['id=3'] }]), [
    { aspect: 'header', header: 'x-nonce', old: ['(varies)'], new: [null] },
    { aspect: 'header', header: 'set-cookie', old: ['id=…; secure'], new: ['id=…'] },
  ]);
});

test("a canary's answer is no difference, but a status that comes and goes without one is", () => {
  const [main, canary] = [{ 'x-version': '1' }, { status: 202, 'x-version': '2' }];
  assert.deepEqual(differences([main, main], [canary, main], 2), []);
  assert.equal(differences([main, canary], [{ 'x-version': '3' }], 2)[0]?.header, 'x-version');
  assert.deepEqual(differences([main, main], [canary, main]), [
    { aspect: 'status', old: ['200'], new: ['200', '202'] },
  ]);
});

test("the type of a proxy's stock body is no difference, but that of a backend's is", () => {
  const typed = (status: number) => ['text/html', 'text/plain'].map((type) => [{ status, 'content-type': type }]);
  assert.deepEqual(differences(...typed(308)), []);
  assert.equal(differences(...typed(200))[0]?.header, 'content-type');
});

test('a canary is known from the Ingresses alone', () => {
  const world = new World()
    .ingress()
    .ingress({ name: 'next', service: 'next', annotations: { canary: true, 'canary-weight': 5 } });
  world.graph.settle();
  assumeBackends(world.objects);
  assert.equal(planProbes(world.translation, [world.host()], ['http']).probes[0]?.sides, 2);
});
