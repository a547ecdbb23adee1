import assert from 'node:assert/strict';
import { test } from 'node:test';
import { explain } from '../../../src/answers/explain/explain.ts';
import { parseQuestion, type WrittenRequest } from '../../../src/answers/explain/question.ts';
import { sectionsOf } from '../../../src/answers/explain/sections.ts';
import { normalisePath } from '../../../src/support/url-paths.ts';
import { withClass } from '../../rig/answers.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { ingressObject } from '../../rig/objects.ts';
import { World } from '../ingress/fixture.ts';

/** The lines under each title. */
function told(world: World, url: string, rest: Partial<WrittenRequest> = {}): Record<string, string[]> {
  const routing = { ...world.translation, model: world.model, ingresses: world.objects.ingresses };
  const sections = sectionsOf(explain(routing, parseQuestion({ url, ...rest })));
  return Object.fromEntries(sections.map(({ title, lines }) => [title, lines]));
}

const withApp = (controller = {}) => new World(controller).service('app');

test('paths are normalised as the proxy does it', () => {
  const paths = {
    '/a//b/./c/../d': '/a/b/d',
    '/a/b/..': '/a/',
    '/%61%2Fb%2f%2e%2E/c': '/a/c',
    '/%252e/%c3%a9%ff%20|;': '/%252e/%C3%A9%FF%20%7C;',
  };
  for (const [raw, path] of Object.entries(paths)) assert.deepEqual(normalisePath(raw), { path });
  for (const raw of ['/..', '/a/%2e%2e/%2e%2e', '/%00', '/%zz', '/%4']) assert.ok('fault' in normalisePath(raw), raw);
});

test('a question is read as curl would send it', () => {
  const question = parseQuestion({ url: 'HTTPS://ada:pw@Bücher.test:8443?q=é a#top', headers: ['Host: other.test'] });
  assert.deepEqual(
    [question.overTls, question.serverName, question.authority, question.rawUri, [...question.headers]],
    [true, 'xn--bcher-kva.test', 'other.test', '/?q=%C3%A9%20a', [['authorization', 'Basic YWRhOnB3']]],
  );
  assert.equal(parseQuestion({ url: 'a.test/x/../y' }).rawUri, '/x/../y');
  for (const authority of ['a.test:65535', '[::1]:1', 'a.test.', 'http.test', 'http:8080', 'a_b']) {
    assert.equal(parseQuestion({ url: `${authority}/x//y` }).authority, authority);
  }
});

test('a question that cannot be sent is refused with the fix', () => {
  type Refusal = [Partial<WrittenRequest>, RegExp];
  const refusals: Refusal[] = [
    [{ url: '/cart' }, /"\/cart" has no host. Write a URL/],
    [{ url: 'http://a!b/' }, /"a!b" is not a host. Write a URL/],
    ...[
      'http//a.test',
      'htps//a',
      'https:/a.test',
      'http:a.test',
      'http/a.test',
      'http://https://a.test',
      '//a.test',
    ].map((url): Refusal => [{ url }, /does not begin with one http:\/\/ or https:\/\/. Write a URL/]),
    ...['99999', '65536', '0', '', '80a', '-1'].map(
      (port): Refusal => [{ url: `http://a.test:${port}/` }, /is not a port. Write a number from 1 to 65535/],
    ),
    ...['a..test', '.', '[:::]', '[::1', '::1', 'a.test:80:80', 'a b', 'a.'.repeat(200)].map(
      (host): Refusal => [{ url: `http://${host}/` }, /is not a host/],
    ),
    [{ headers: ['Host: a.test:70000'] }, /is not a port/],
    [{ url: 'ftp://a.test' }, /ftp:\/\/ is not served/],
    [{ url: `a.test/${'x'.repeat(9000)}` }, /over 8192 characters/],
    [{ headers: ['Bearer token'] }, /Header 1 cannot be sent/],
    [{ headers: ['A: b', 'C: d\r\nE: f'] }, /Header 2 cannot be sent/],
    [{ method: 'GET /' }, /is not a method/],
    [{ clientAddress: '10.0.0' }, /is not an IP address/],
  ];
  for (const [written, message] of refusals) assert.throws(() => parseQuestion({ url: 'a.test', ...written }), message);
});

test('the nearest losers are named, each with its reason', () => {
  const world = withApp()
    .ingress({ name: 'old', host: 'a.b.test', paths: ['/', '/api', '/ap', '/API/v1', '/other'] })
    .ingress({ name: 'young', host: 'a.b.test', paths: ['/api'] })
    .ingress({ name: 'wide', host: '*.b.test' });
  const { Rule, 'Not chosen': losers, Problems } = told(world, 'a.b.test/api/v1');
  assert.deepEqual(Rule, ['/api (prefix) of the Ingress default/old, to app:80']);
  assert.deepEqual(losers, [
    'a.b.test/api of default/young: default/old has the same host and path, and keeps them',
    'a.b.test/API/v1 of default/old: the case differs',
    'a.b.test/ap of default/old: a prefix matches only whole segments',
    'a.b.test/ of default/old: it matches, but exact and longer paths are tried first',
    '*.b.test/ of default/wide: the host a.b.test is closer, and a request never falls through to another',
  ]);
  assert.match(String(Problems), /^error: Ingress default\/young, spec.rules\[0\]/);
});

test('a 404 points to an Ingress of another class, and to similar hosts', () => {
  const classes = { ingressClass: 'nginx', controllerClass: 'ours', byName: false, only: false, withoutClass: false };
  const world = withApp({ classes, fromFiles: true })
    .ingress({ name: 'typo', host: 'shopp.eu.store.test' })
    .ingress({ name: 'wide', host: '*.store.test' })
    .apply(withClass(ingressObject({ name: 'shop', host: 'shop.eu.store.test', service: 'app' }), 'ngnix'));
  const { Result, 'Not chosen': losers } = told(world, 'shop.eu.store.test');
  assert.deepEqual(Result, ['404 Not Found: no Ingress has a rule for this host and path']);
  assert.deepEqual(losers, [
    'shop.eu.store.test of default/shop: this controller does not serve it; its class is "ngnix"',
    'shopp.eu.store.test: its name is similar',
    '*.store.test: a wildcard covers exactly one label',
  ]);
});

test('a 503 has its cause', () => {
  const causeOf = (world: World) => String(told(world, 'a.test').Result).replace('503 Service Unavailable: ', '');
  assert.equal(causeOf(new World().ingress()), 'the Service default/app does not exist');
  assert.equal(causeOf(withApp().ingress({ port: 81 })), 'the Service default/app has no TCP port 81');
  assert.equal(causeOf(new World().service('app', []).ingress()), 'the Service default/app:80 has no ready pod');
  const broken = withApp().ingress({ annotations: { 'allowlist-source-range': 'office' } });
  assert.match(causeOf(broken), /^the route is closed: .*allowlist-source-range/);
});

test('redirects and guards are told in order, up to the one that refuses', () => {
  const annotations = {
    'force-ssl-redirect': true,
    'limit-rps': 2,
    'allowlist-source-range': '10.0.0.0/8, fd00::/8',
    'auth-type': 'basic',
    'auth-secret': 'users',
    'auth-url': 'http://auth.test/check',
  };
  const world = withApp().secret('default/users', { auth: 'ada:{PLAIN}right' }).ingress({ annotations });
  assert.deepEqual(told(world, 'https://ada:wrong@a.test', { clientAddress: 'fd00::1' }).Checks, [
    'passed: 308 only if the scheme is "http" (HTTP is redirected to HTTPS)',
    'assumed: the client stays within 2 requests in 1 s, 11 at once; else 503',
    'passed: fd00::1 is in the allowed range fd00::/8',
    'assumed: basic auth accepts the password; else 401',
    'assumed: GET http://auth.test/check admits the request; else 401, 403 or 500',
  ]);
  const outsider = told(world, 'https://a.test');
  assert.equal(outsider.Checks?.at(-1), 'failed: 192.0.2.1 is in no allowed range');
  assert.match(String(outsider.Result), /^403 /);
  assert.equal(told(world, 'http://a.test/x/').Result?.[1], 'Location: https://a.test/x');
});

test('canary shares are told with their pods, and with what would override them', () => {
  const annotations = { canary: true, 'canary-weight': 5, 'canary-weight-total': 1000, 'canary-by-header': 'X-Next' };
  const world = withApp()
    .service('next', ['fd00::7'])
    .ingress()
    .ingress({ name: 'next', service: 'next', annotations });
  const { Backends, Otherwise } = told(world, 'a.test');
  assert.deepEqual(Backends, ['99.5% default/app:80: 10.0.0.1:8080', '0.5% default/next:80 (canary): [fd00::7]:8080']);
  assert.equal(Otherwise?.[0], 'default/next:80 when the header x-next is "always"');
  assert.match(String(told(world, 'a.test', { headers: ['X-Next: always'] }).Backends), /^100% default\/next:80/);
});

test('the handshake follows the name in the URL, and the route follows the Host header', () => {
  const { cert, key } = selfSigned(['a.test']);
  const world = withApp()
    .secret('default/own', { 'tls.crt': cert, 'tls.key': key })
    .ingress({ tls: 'own' })
    .ingress({ name: 'lacking', host: 'b.test', tls: 'absent' })
    .ingress({ name: 'passed', host: 'c.test', annotations: { 'ssl-passthrough': true } });
  const mixed = told(world, 'https://a.test', { headers: ['Host: b.test'] });
  assert.match(String(mixed.TLS), /^the certificate in the Secret default\/own, for a.test, valid until [\d-]+$/);
  assert.deepEqual(mixed.Host, ['b.test']);
  assert.match(
    String(told(world, 'https://b.test').TLS),
    /self-signed.*default\/absent, which does not exist.*does not cover/,
  );
  assert.match(String(told(world, 'https://c.test').Result), /without being decrypted/);
  world.settings({ 'ssl-reject-handshake': 'true' });
  assert.match(String(told(world, 'https://d.test').Result), /the handshake is refused/);
});

test('the Rule is the path that the route takes, which is not always the one written', () => {
  const annotations = { 'app-root': '/pre/', 'server-snippet': 'location = /robots.txt { return 204; }' };
  const world = withApp().ingress({ paths: ['/pre/'], annotations });
  const ruleFor = (path: string) => String(told(world, `a.test${path}`).Rule);
  assert.equal(ruleFor('/pre'), '/pre (exact), for the rule /pre/ of the Ingress default/web, to app:80');
  assert.equal(ruleFor('/'), 'none; / (exact) is a route of the Ingress default/web');
  assert.match(ruleFor('/robots.txt'), /^none; \/robots.txt \(exact\) is a route of the /);
  assert.equal(told(world, 'a.test/prefix')['Not chosen'], undefined);
});

test('a canary that gets no traffic is named, with the reason', () => {
  const annotations = { canary: true, 'canary-weight': 50 };
  const world = withApp().ingress().ingress({ name: 'next', service: 'next', annotations });
  const canary = () => told(world, 'a.test').Canary?.[0]?.replace('default/next gets no traffic: ', '');
  assert.equal(canary(), 'the Service default/next does not exist');
  world.service('next', []);
  assert.equal(canary(), 'the Service default/next:80 has no ready pod');
  world.service('next');
  assert.equal(canary(), undefined);
  world.service('app', []);
  assert.equal(canary(), 'the main Service has no ready pod');
});

test('an error_page is followed to what the client gets', () => {
  const annotations = { 'server-snippet': 'error_page 503 /sorry; proxy_intercept_errors on;' };
  const world = withApp().ingress({ paths: [{ path: '/', service: 'gone' }, '/sorry'], annotations });
  const { Replaced, Result } = told(world, 'a.test/x');
  assert.deepEqual(Replaced, [
    '503: the Service default/gone does not exist',
    "a snippet's error_page starts the request again at /sorry",
    'a success there reaches the client as 503',
  ]);
  assert.deepEqual(Result, ['forwarded as /sorry with Host: a.test']);
  assert.equal(told(world, 'a.test/sorry').Result?.[1], 'an answer of 503 is replaced by an error page');
});

test("a geo block judges the client that the host's own header names", () => {
  const snippet = 'set_real_ip_from 192.0.2.1; real_ip_header X-Client; if ($outside) { return 403; }';
  const world = withApp()
    .settings({ 'http-snippet': 'geo $outside { default 1; 10.0.0.0/8 0; }' })
    .ingress({ annotations: { 'server-snippet': snippet } });
  assert.match(String(told(world, 'a.test').Result), /^403 /);
  assert.match(String(told(world, 'a.test', { headers: ['X-Client: 10.1.1.1'] }).Result), /^forwarded /);
});
