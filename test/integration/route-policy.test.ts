// What the fields of a RoutePolicy do in a Gateway's own fleet, through a real Envoy.

import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { authority } from '../rig/certificates.ts';
import { backendRef, filter, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { endpointSliceObject, serviceObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';
import { oddValueCases } from './route-policy/odd-values.ts';
import {
  type Ask,
  type Asking,
  app,
  auth,
  BASIC,
  byRegex,
  EXTERNAL,
  hashOf,
  LOGIN,
  other,
  outcomeOf,
  PAGES,
  pages,
  Site,
  secretWith,
  setting,
  TOKEN,
  urlOf,
} from './route-policy/site.ts';

const newSite = await Site.planned('own');
const { dead } = await freePorts('dead');
const [secure, third, fourth] = await Promise.all([
  startEcho('secure', { protocol: 'https' }),
  startEcho('third'),
  startEcho('fourth'),
]);
after(() => {
  for (const backend of [secure, third, fourth]) backend.close();
});

/** A Service whose pods are at these ports of the loopback address. */
function serviceAt(name: string, ...ports: number[]): object[] {
  const service = { namespace: 'default', name, portName: 'http', port: 80, targetPort: ports[0] };
  const slices = ports.map((targetPort) => {
    const slice = endpointSliceObject({ ...service, targetPort }, [LOOPBACK]);
    return { ...slice, metadata: { ...slice.metadata, name: `${name}-${targetPort}` } };
  });
  return [serviceObject(service), ...slices];
}

const to = (...services: string[]) => ({ backendRefs: services.map((name) => backendRef(name)) });
const steering = (headers: Record<string, string | number>) => ({
  headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [`x-echo-${name}`, value])),
});
const upload = (bodyBytes: number, chunked = false) => ({ method: 'POST', bodyBytes, chunked });

const who = async (ask: Ask, request?: Asking) => outcomeOf(await ask(request));

async function allOf(times: number, outcome: (at: number) => Promise<unknown>): Promise<unknown[]> {
  return [...new Set(await Promise.all(Array.from({ length: times }, (_, at) => outcome(at))))].sort();
}

describe("a RoutePolicy in a Gateway's own fleet", () => {
  const site = newSite();
  site.objects.push(
    ...secure.objects,
    ...serviceAt('many', app.port, other.port, third.port, fourth.port),
    ...serviceAt('half-dead', app.port, dead),
    secretWith('pods', { 'ca.crt': authority('pods').cert }),
    secretWith('by-key', { ada: hashOf('secret') }),
  );

  /** A test of one rule that names a policy. `rule` holds its other fields. */
  function given(title: string, spec: object, check: (ask: Ask) => Promise<void>, rule = {}): void {
    const ask = site.route(site.rule(spec, rule));
    it(title, () => check(ask));
  }

  describe('logins', () => {
    const basicAuth = { secretRef: { name: 'by-key' }, format: 'KeyPerUser', realm: "Staff's 100%" };
    given('names the realm, and keeps the password from the backend', { basicAuth }, async (ask) => {
      assert.equal((await ask()).headers['www-authenticate'], `Basic realm="Staff's 100%"`);
      assert.equal((await ask(LOGIN)).seen.headers.authorization, undefined);
    });

    const externalAuth = {
      url: urlOf(auth, '/check?path=%{path}'),
      method: 'POST',
      requestHeaders: [setting('Host', 'sso.test'), setting('X-Asked', '%{method}'), { action: 'Remove', name: 'x-a' }],
      copiedHeaders: ['X-User', 'X-Role'],
      signInURL: 'https://sso.test/in?back=%{escapedUri}',
    };
    given('describes the request to the auth service, and copies from its answer', { externalAuth }, async (ask) => {
      const forged = { 'x-user': 'eve', 'x-role': 'root', 'x-a': '1' };
      const { seen } = await ask({ path: '/a&b?c', headers: { ...TOKEN.headers, ...forged } });
      assert.deepEqual([seen.headers['x-user'], seen.headers['x-role']], ['ada', undefined]);
      const { method, path, headers } = auth.echo.last;
      assert.deepEqual([method, path], ['POST', '/check?path=/a%26b']);
      assert.deepEqual([headers.host, headers['x-asked'], headers['x-a']], ['sso.test', 'GET', undefined]);
      assert.match(headers['x-original-url'], /^http:\/\/case-\d+\.test\/a&b\?c$/);
    });
    given('sends a stranger to sign in', { externalAuth }, async (ask) => {
      const { status, headers } = await ask({ path: '/a?b=c' });
      assert.deepEqual([status, headers.location], [302, 'https://sso.test/in?back=%2Fa%3Fb%3Dc']);
    });

    const cache = { key: '%{header.x-token}', lifetimes: [{ status: 200, duration: '1h' }] };
    given('keeps the answers that it is told to', { externalAuth: { url: urlOf(auth), cache } }, async (ask) => {
      const refusing = { headers: { ...TOKEN.headers, 'x-echo-status': 403 } };
      const asksService = async (request: Asking) => {
        const before = auth.echo.count;
        await ask(request);
        return auth.echo.count > before;
      };
      assert.equal(await asksService(refusing), true);
      // Each worker thread has a cache of its own.
      await until(10_000, async () => assert.equal(await asksService(TOKEN), false), 0);
      assert.deepEqual([await asksService({}), await asksService({}), await who(ask)], [true, true, 401]);
    });

    const failing = { headers: { ...TOKEN.headers, ...steering({ status: 403, header: 'Set-Cookie: s=1' }).headers } };
    for (const [setsCookiesOnErrors, cookies] of [[true, ['s=1']], [false]]) {
      const spec = { externalAuth: { url: urlOf(auth), setsCookiesOnErrors } };
      given(`goes by setsCookiesOnErrors: ${setsCookiesOnErrors}`, spec, async (ask) => {
        assert.deepEqual((await ask(failing)).headers['set-cookie'], cookies);
      });
    }
  });

  describe('rate limits', () => {
    const limited = (path: string, requests: number, more = {}) =>
      site.rule({ rateLimit: { limits: [{ requests, per: 'Hour', ...more }], group: 'all' } }, {}, path);
    const ask = site.route(limited('/a', 1), limited('/b', 1), limited('/c', 1, { burst: 2 }));
    it('counts together the policies with the same group and limits, and no others', async () => {
      const outcomes = [];
      for (const path of ['/a', '/b', '/c', '/c', '/c']) outcomes.push(await who(ask, { path }));
      assert.deepEqual(outcomes, ['app', 429, 'app', 'app', 429]);
    });
  });

  describe('which requests a rule takes', () => {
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
  });

  describe('requests', () => {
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
        const { headers } = (await ask({ headers: { cookie: 'c=1', 'x-empty': '1', 'x-add': 'a', 'x-gone': '1' } }))
          .seen;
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
      const mirror = { url: urlOf(third, '/copy%{rawUri}'), host: 'copy.test', withoutBody };
      given(`mirrors admitted requests, withoutBody: ${withoutBody}`, { mirror, ...EXTERNAL }, async (ask) => {
        third.echo.forget();
        assert.equal(await who(ask, { ...upload(5), path: '/refused' }), 401);
        assert.equal(await who(ask, { ...upload(5), ...TOKEN, path: '/a?b' }), 'app');
        await until(10_000, () => assert.equal(third.echo.last?.path, '/copy/a?b'), 10);
        const { count, last } = third.echo;
        assert.deepEqual([count, last.headers.host, last.bodyBytes], [1, 'copy.test', bodyBytes]);
      });
    }
  });

  describe('responses', () => {
    const respond = { status: 307, location: 'https://new.test/%{1}', body: 'Moved from %{path}\n' };
    given(
      'answers by itself',
      { respond },
      async (ask) => {
        const { status, headers, body } = await ask({ path: '/old/a' });
        assert.deepEqual([status, headers.location, body], [307, 'https://new.test/a', 'Moved from /old/a\n']);
      },
      { ...byRegex('/old/(.*)'), backendRefs: [] },
    );
    given(
      'drops the final slash of a redirect',
      { redirectsDropFinalSlash: true },
      async (ask) => assert.equal((await ask({ path: '/a/' })).headers.location, 'https://new.test/a'),
      { backendRefs: [], filters: [filter('RequestRedirect', { scheme: 'https', hostname: 'new.test' })] },
    );
    given('asks for no password before a redirect to TLS', BASIC, async (ask) => assert.equal(await who(ask), 302), {
      backendRefs: [],
      filters: [filter('RequestRedirect', { scheme: 'https' })],
    });
    given(
      'spells CORS out on every response',
      { ...BASIC, cors: { onEveryResponse: true, methodsHeader: 'GET,PUT', headersHeader: 'a,b', exposedHeader: 'c' } },
      async (ask) => {
        for (const [request, expected] of [
          [{ method: 'OPTIONS' }, 204],
          [{}, 401],
          [LOGIN, 200],
        ] as const) {
          const { status, headers } = await ask(request);
          const names = ['allow-origin', 'allow-methods', 'allow-headers', 'expose-headers'];
          assert.deepEqual(
            [status, ...names.map((name) => headers[`access-control-${name}`])],
            [expected, '*', 'GET,PUT', 'a,b', 'c'],
          );
        }
      },
      { filters: [filter('CORS', { allowOrigins: ['*'] })] },
    );
    const responseHeaders = [
      setting('X-Was', '%{responseHeader.x-own}'),
      setting('X-Good', 'yes', { onlyOnSuccess: true }),
    ];
    given('changes headers, some only on success', { responseHeaders }, async (ask) => {
      for (const [status, good] of [[200, 'yes'], [404]]) {
        const { headers } = await ask(steering({ status, header: 'X-Own: 1' }));
        assert.deepEqual([headers['x-was'], headers['x-good']], ['1', good]);
      }
    });
    given('sends HSTS over TLS only', { strictTransportSecurity: 'max-age=5' }, async (ask) => {
      const responses = [await ask({ secure: true }), await ask()];
      assert.deepEqual(
        responses.map(({ headers }) => headers['strict-transport-security']),
        ['max-age=5', undefined],
      );
    });
    const responseRewrites = {
      location: { from: 'http://inner/', to: '%{scheme}://outer/' },
      cookieDomain: { from: 'inner', to: 'outer' },
      cookiePath: { from: '/in', to: '/out' },
    };
    given('rewrites what a response refers to', { responseRewrites }, async (ask) => {
      const headersAfter = async (header: string) => (await ask(steering({ header }))).headers;
      assert.equal((await headersAfter('Location: http://inner/a')).location, 'http://outer/a');
      assert.equal((await headersAfter('Refresh: 1; url=http://inner/a')).refresh, '1; url=http://outer/a');
      const { 'set-cookie': cookies } = await headersAfter('Set-Cookie: a=1; Domain=inner; Path=/in/x');
      assert.deepEqual(cookies, ['a=1; Domain=outer; Path=/out/x']);
    });
    given('slows a response down', { responseRate: '8Ki' }, async (ask) => {
      const start = performance.now();
      assert.equal(await who(ask, { headerBytes: { 'x-echoed': 4096 } }), 'app');
      assert.ok(performance.now() - start > 300);
    });
    const errorPages = { statuses: [401, 404], backendRef: PAGES, requestHeaders: [setting('X-Was', '%{path}')] };
    given('replaces errors with pages', { errorPages, ...BASIC }, async (ask) => {
      assert.equal(await who(ask, { ...LOGIN, ...steering({ status: 404 }), path: '/a' }), 'pages');
      const { path, headers } = pages.echo.last;
      assert.deepEqual([path, headers['x-code'], headers['x-was']], ['/', '404', '/a']);
      assert.equal(await who(ask, { ...LOGIN, ...steering({ status: 500 }) }), 'app');
      const refused = await ask();
      assert.deepEqual(
        [refused.status, outcomeOf(refused), refused.headers['www-authenticate']],
        [401, 'pages', 'Basic realm=""'],
      );
    });
    const onlyOwn = { errorPages: { statuses: [401], backendRef: PAGES, onlyOwnErrors: true }, ...BASIC };
    given("may leave the backend's errors alone", onlyOwn, async (ask) => {
      assert.deepEqual([await who(ask, { ...LOGIN, ...steering({ status: 401 }) }), await who(ask)], ['app', 'pages']);
    });
    given('has a plain page without a Service', { errorPages: { statuses: [500] } }, async (ask) => {
      assert.equal(await who(ask, steering({ status: 500 })), 404);
    });
    const partlyLogged = site.route(site.rule({ observability: { accessLog: false } }, {}, '/unlogged'), ruleTo('app'));
    it('leaves requests out of the access log', async () => {
      const log = () => site.portico.program.stdout();
      await partlyLogged({ path: '/unlogged' });
      await partlyLogged({ path: '/afterwards' });
      await until(20_000, () => assert.match(log(), /\/afterwards/));
      assert.doesNotMatch(log(), /\/unlogged/);
    });
  });

  describe('backends', () => {
    given('limits silence', { timeouts: { connect: '1s', readIdle: '100ms', sendIdle: '100ms' } }, async (ask) => {
      assert.equal(await who(ask, steering({ 'delay-ms': 1500 })), 504);
    });
    given(
      "limits silence beside the rule's own timeouts",
      { timeouts: { readIdle: '100ms' } },
      async (ask) => assert.equal(await who(ask, steering({ 'delay-ms': 1500 })), 504),
      { timeouts: { request: '1m' } },
    );
    const attemptsAt = async (ask: Ask, request: Asking) => {
      app.echo.forget();
      await ask(request);
      return app.echo.count;
    };
    const retries = { attempts: 2, onStatuses: [503] };
    const unwell = steering({ status: 503 });
    given('retries, but not a POST', { retries }, async (ask) => {
      assert.deepEqual([await attemptsAt(ask, unwell), await attemptsAt(ask, { ...unwell, ...upload(1) })], [3, 1]);
    });
    given('may retry any method', { retries: { ...retries, repeatsAnyMethod: true } }, async (ask) => {
      assert.equal(await attemptsAt(ask, { ...unwell, ...upload(1) }), 3);
    });
    given("prefers the rule's retry", { retries }, async (ask) => assert.equal(await attemptsAt(ask, unwell), 2), {
      retry: { attempts: 1, codes: [503] },
    });
    given(
      'retries after silence',
      { retries: { attempts: 1, onTimeout: true }, timeouts: { readIdle: '300ms' } },
      async (ask) => {
        assert.equal(await attemptsAt(ask, steering({ 'delay-ms': 2000 })), 2);
      },
    );
    given(
      'retries after a failed connection',
      { retries: { attempts: 5, onError: true } },
      async (ask) => assert.deepEqual(await allOf(6, () => who(ask)), ['app']),
      to('half-dead'),
    );
    given(
      'hashes',
      { loadBalancing: { hashKey: '%{parameter.k}' } },
      async (ask) => {
        assert.equal((await allOf(10, (at) => who(ask, { path: `/${at}?k=1` }))).length, 1);
        assert.ok((await allOf(20, (at) => who(ask, { path: `/?k=${at}` }))).length > 1);
      },
      to('many'),
    );
    given(
      'hashes to a group',
      { loadBalancing: { hashKey: '%{path}', podsPerKey: 2 } },
      async (ask) => assert.equal((await allOf(30, () => who(ask))).length, 2),
      to('many'),
    );
    for (const [mode, services] of [
      ['Balanced', ['many']],
      ['Persistent', ['many']],
      ['Balanced', ['app', 'other']],
    ] as const) {
      const sessionAffinity = {
        cookie: 'pod',
        mode,
        path: '/p',
        domain: 'a.test',
        maxAge: '1h',
        sameSite: 'Lax',
        alwaysSecure: true,
      };
      given(
        `keeps a client with its pod: ${mode}, to ${services}`,
        { sessionAffinity },
        async (ask) => {
          const first = await ask();
          const [cookie, ...attributes] = first.headers['set-cookie'][0].split('; ');
          assert.deepEqual(attributes.sort(), [
            'Domain=a.test',
            'HttpOnly',
            'Max-Age=3600',
            'Path=/p',
            'SameSite=Lax',
            'Secure',
          ]);
          assert.deepEqual(await allOf(12, () => who(ask, { headers: { cookie } })), [outcomeOf(first)]);
        },
        to(...services),
      );
    }
    const sparing = { cookie: 'pod', expiresAfter: '1h', sameSite: 'None', sparesOldBrowsers: true };
    given('spares old browsers SameSite=None', { sessionAffinity: sparing }, async (ask) => {
      const cookieFor = async (agent: string) =>
        (await ask({ headers: { 'user-agent': agent } })).headers['set-cookie'][0];
      assert.match(await cookieFor('Chrome/100'), /Expires=.*SameSite=None/);
      assert.doesNotMatch(await cookieFor('Chrome/60'), /SameSite/);
    });
    const backendConnections = { protocol: 'HTTP2', idleTimeout: '1s', maxRequests: 1, maxAge: '1s' };
    given('speaks HTTP/2', { backendConnections }, async (ask) => assert.equal(await who(ask), 'rpc'), to('rpc'));
    const TLS: [object, string | number][] = [
      [{ serverName: 'sni.test' }, 'secure'],
      [{ verifyName: 'pod.test', secretRef: { name: 'pods' }, maxVersion: '1.2' }, 'secure'],
      [{ verifyName: 'wrong.test', secretRef: { name: 'pods' } }, 502],
      [{ verifyName: 'pod.test', secretRef: { name: 'clients' } }, 502],
      [{ maxVersion: '1.2', ciphers: ['ECDHE-RSA-AES128-GCM-SHA256'] }, 502],
    ];
    for (const [backendTLS, outcome] of TLS) {
      const check = async (ask: Ask) => {
        const response = await ask();
        assert.equal(outcomeOf(response), outcome);
        if ('serverName' in backendTLS) assert.equal(response.seen.sni, backendTLS.serverName);
      };
      given(`speaks TLS: ${JSON.stringify(backendTLS)}`, { backendTLS }, check, to('secure'));
    }
    const fallback = { backendRef: { name: 'other', port: 80 }, requestHeaders: [setting('X-Why', 'down')] };
    for (const [service, backend, why] of [
      ['absent', 'other', 'down'],
      ['empty', 'other', 'down'],
      ['app', 'app'],
    ]) {
      const check = async (ask: Ask) => {
        const { seen } = await ask();
        assert.deepEqual([seen.backend, seen.headers['x-why']], [backend, why]);
      };
      given(`with a fallback, gives the requests for ${service} to ${backend}`, { fallback }, check, to(service));
    }
  });

  describe("a user's text", () => {
    const TEXTS = [
      '100%',
      '%REQ(:path)% %%',
      `"a" 'b' \\1 $1 \\`,
      ']] ]=] error() --',
      '(.*)+[',
      '{{a}} %{%}{b}',
      'é ☃',
    ];
    for (const written of TEXTS) {
      const text = written.replace('%{%}', '%');
      const bytes = Buffer.from(text).toString('latin1');
      const edits = [setting('x-text', written)];
      const ask = site.route(
        site.rule({ respond: { status: 200, body: written } }, {}, '/plain'),
        site.rule({ respond: { status: 302, location: written, body: `%{method}${written}` } }, {}, '/filled'),
        site.rule({
          requestHeaders: edits,
          responseHeaders: [...edits, setting('x-held', written, { onlyOnSuccess: true })],
          externalAuth: { url: urlOf(auth), requestHeaders: edits, signInURL: written },
          strictTransportSecurity: written,
          responseRewrites: { location: { from: written, to: `to ${written}` } },
          errorPages: { statuses: [404], backendRef: PAGES, requestHeaders: [setting('x-page', written)] },
          conditions: [{ value: '%{header.x-test}', equals: text }],
          loadBalancing: { hashKey: written },
          observability: { spanName: written },
        }),
      );
      it(`stays text: ${written}`, async () => {
        assert.equal((await ask({ path: '/plain' })).body, text);
        const filled = await ask({ path: '/filled' });
        assert.deepEqual([filled.body, filled.headers.location], [`GET${text}`, bytes]);
        assert.equal((await ask({ headers: { 'x-test': bytes } })).headers.location, bytes);
        const headers = { ...TOKEN.headers, 'x-test': bytes };
        const sent = await ask({ secure: true, headers });
        const copies = [sent.seen.headers, auth.echo.last.headers, sent.headers].map((all) => all['x-text']);
        assert.deepEqual(
          [...copies, sent.headers['x-held'], sent.headers['strict-transport-security']],
          Array(5).fill(bytes),
        );
      });
    }
  });

  oddValueCases(site);
});
