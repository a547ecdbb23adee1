import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { filter, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { LOOPBACK, startEcho } from '../../rig/loopback.ts';
import { until } from '../../rig/wait.ts';
import { givenOn, upload, who } from './given.ts';
import { type Asking, byRegex, EXTERNAL, LOGIN, type Site, setting, TOKEN, urlOf } from './site.ts';

const copies = await startEcho('copies');
after(() => copies.close());

export function conditionCases(site: Site): void {
  const given = givenOn(site);

  const CONDITIONS: [object, Asking, Asking][] = [
    [
      { value: '%{cookie.beta}', equals: 'on' },
      { headers: { cookie: 'a=1; beta=on' } },
      { headers: { cookie: 'beta=1' } },
    ],
    [{ value: '%{parameter.v}' }, { path: '/?v=2' }, { path: '/?w=2' }],
    [{ value: '%{header.x-a}', matches: 'b+$', ignoresCase: true }, { headers: { 'x-a': 'aB' } }, {}],
    [{ value: '%{header.x-a}', negate: true }, {}, { headers: { 'x-a': '1' } }],
    [{ value: '%{method}', equals: 'GET', negate: true }, { method: 'PUT' }, {}],
    [{ value: '%{path}', matches: '^/(?!x)' }, { path: '/a?x' }, { path: '/x' }],
    [{ value: '%{path}', equals: '/a.b' }, { path: '/a.b?c' }, { path: '/aab' }],
    [{ value: '%{scheme}', equals: 'https' }, { secure: true }, {}],
    [{ value: '%{rawUri}', matches: '%41' }, { path: '/%41' }, { path: '/A' }],
  ];
  for (const [condition, meeting, failing] of CONDITIONS) {
    const ask = site.route(site.rule({ conditions: [condition] }), ruleTo('other'));
    it(`tests ${JSON.stringify(condition)}`, async () => {
      assert.deepEqual([await who(ask, meeting), await who(ask, failing)], ['app', 'other']);
    });
  }
  given('closes a rule with a test that the fleet lacks', { conditions: [{ value: '%{user}' }] }, async (ask) => {
    assert.equal(await who(ask), 500);
  });

  const rules = [site.rule({ wildcardDepth: 'OneLabel' })];
  site.objects.push(routeObject('HTTPRoute', 'wild', { parents: 'edge', hostnames: ['*.wild.test'], rules }));
  it('keeps a wildcard to one label', async () => {
    const hosts = ['a.wild.test', 'A.Wild.Test:80', 'a.b.wild.test'];
    assert.deepEqual(await Promise.all(hosts.map((host) => who(site.asking(host)))), ['app', 'app', 404]);
  });
}

export function requestCases(site: Site): void {
  const given = givenOn(site);

  given('limits the body', { requestBody: { maxSize: '1Ki' } }, async (ask) => {
    const requests = [upload(1024), upload(1025), upload(1025, true)];
    assert.deepEqual(await Promise.all(requests.map((request) => who(ask, request))), ['app', 413, 413]);
  });
  for (const [buffering, length] of [['Always', '100'], ['WithoutLength', '100'], ['Never']]) {
    given(`goes by buffering: ${buffering}`, { requestBody: { maxSize: '1Mi', buffering } }, async (ask) => {
      assert.equal((await ask(upload(100, true))).seen.headers['content-length'], length);
    });
  }
  given(
    'rewrites with the groups of the regex',
    { rewrite: { path: '/%{2}/%{1}%{3}', host: '%{1}.inner.test' } },
    async (ask) => {
      const { path, headers } = (await ask({ path: '/shop/a%20b?q=1' })).seen;
      assert.deepEqual([path, headers.host], ['/a%20b/shop?q=1', 'shop.inner.test']);
    },
    byRegex('/(\\w+)/(.*)'),
  );
  given(
    'gives a query of its own',
    { rewrite: { path: '/find?what=%{1}', dropsQuery: true } },
    async (ask) => assert.equal((await ask({ path: '/a&b=c?q=1' })).seen.path, '/find?what=a%26b=c'),
    byRegex('/(.*)'),
  );
  given('drops the query alone', { rewrite: { dropsQuery: true } }, async (ask) => {
    assert.equal((await ask({ path: '/a%20b?q=1' })).seen.path, '/a%20b');
  });
  const requestHeaders = [
    setting('X-Set', '%{method} %{cookie.c}'),
    setting('X-Empty', '%{header.absent}'),
    { action: 'Add', name: 'X-Add', value: 'b' },
    { action: 'Remove', name: 'X-Gone' },
  ];
  given(
    "changes headers after the rule's filters",
    { requestHeaders },
    async (ask) => {
      const { headers } = (await ask({ headers: { cookie: 'c=1', 'x-empty': '1', 'x-add': 'a', 'x-gone': '1' } })).seen;
      const names = ['x-set', 'x-empty', 'x-add', 'x-gone'];
      assert.deepEqual(
        names.map((name) => headers[name]),
        ['GET 1', undefined, 'a, b', undefined],
      );
    },
    { filters: [filter('RequestHeaderModifier', { set: [{ name: 'X-Set', value: 'filter' }] })] },
  );
  const VALUES = {
    scheme: 'https',
    method: 'GET',
    protocol: 'HTTP/1.1',
    authority: 'Vars.test:8',
    host: 'vars.test',
    publicAuthority: 'Vars.test:8',
    publicHost: 'Vars.test',
    publicPort: String(site.ports.https),
    rawUri: '/a/../b/?c=d',
    uri: '/b/?c=d',
    path: '/b/',
    query: 'c=d',
    queryMark: '?',
    queryJoiner: '&',
    clientAddress: LOOPBACK,
    peerAddress: LOOPBACK,
    forwardedFor: LOOPBACK,
    user: 'ada',
    tlsVersion: 'TLSv1.3',
    serverName: 'vars.test',
    'looseParameter.C': 'd',
    'looseHeader.x-a': '1',
  };
  const told = Object.keys(VALUES).map((name, at) => setting(`x-${at}`, `%{${name}}`));
  const rules = [site.rule({ requestHeaders: told })];
  site.objects.push(routeObject('HTTPRoute', 'vars', { parents: 'edge', hostnames: ['vars.test'], rules }));
  it('fills in variables', async () => {
    const request = { ...LOGIN, secure: true, sni: 'vars.test', path: VALUES.rawUri, headers: { x_a: '1' } };
    const { headers } = (await site.asking(VALUES.authority)(request)).seen;
    assert.deepEqual(Object.fromEntries(Object.keys(VALUES).map((name, at) => [name, headers[`x-${at}`]])), VALUES);
  });
  for (const [withoutBody, bodyBytes] of [
    [false, 5],
    [true, 0],
  ] as const) {
    const mirror = { url: urlOf(copies, '/copy%{rawUri}'), host: 'copy.test', withoutBody };
    given(`mirrors admitted requests, withoutBody: ${withoutBody}`, { mirror, ...EXTERNAL }, async (ask) => {
      copies.echo.forget();
      assert.equal(await who(ask, { ...upload(5), path: '/refused' }), 401);
      assert.equal(await who(ask, { ...upload(5), ...TOKEN, path: '/a?b' }), 'app');
      await until(10_000, () => assert.equal(copies.echo.last?.path, '/copy/a?b'), 10);
      const { count, last } = copies.echo;
      assert.deepEqual([count, last.headers.host, last.bodyBytes], [1, 'copy.test', bodyBytes]);
    });
  }
}
