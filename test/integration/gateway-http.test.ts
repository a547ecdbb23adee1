// HTTPRoutes and GRPCRoutes from files, through a real Envoy.

import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import type { Request } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import {
  backendRef,
  filter,
  gateway,
  listener,
  parentRef,
  prefix,
  routeObject,
  ruleTo,
} from '../rig/gateway-objects.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { endpointSliceObject, serviceObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';

const { web, dead } = await freePorts('web', 'dead');
const [one, two, copy, h2] = await Promise.all([
  startEcho('one'),
  startEcho('two'),
  startEcho('copy'),
  startEcho('h2', { protocol: 'h2c' }),
]);
h2.objects[0].spec.ports[0].appProtocol = 'kubernetes.io/h2c';
const halfDead = { namespace: 'default', name: 'half-dead', portName: 'http', port: 80, targetPort: dead };
const liveSlice = endpointSliceObject({ ...halfDead, targetPort: one.port }, [LOOPBACK]);

const onHost = (name: string, ...rules: object[]) =>
  routeObject('HTTPRoute', name, { parents: 'edge', hostnames: [`${name}.test`], rules });
const filtered = (path: string, ...filters: object[]) => ruleTo('one', path, { filters });
const redirecting = (path: string, redirect: object) => ({
  matches: [prefix(path)],
  filters: [filter('RequestRedirect', { statusCode: 302, ...redirect })],
});
const replacingPrefix = (replacePrefixMatch: string) => ({ path: { type: 'ReplacePrefixMatch', replacePrefixMatch } });
const setting = (name: string, value: string) => ({ set: [{ name, value }] });
const exactly = (name: string, value: string) => [{ type: 'Exact', name, value }];
const matching = (service: string, match: object) => ({ matches: [match], backendRefs: [backendRef(service)] });

const portico = await FilePortico.start({
  'all.yaml': [
    ...[one, two, copy, h2].flatMap(({ objects }) => objects),
    serviceObject(halfDead),
    endpointSliceObject(halfDead, [LOOPBACK]),
    { ...liveSlice, metadata: { ...liveSlice.metadata, name: 'half-dead-live' } },
    gateway('edge', [listener('any', 'HTTP', web), listener('apart', 'HTTP', web, { hostname: '*.apart.test' })]),
    routeObject('HTTPRoute', 'hostless', {
      parents: [parentRef('edge', { sectionName: 'any' })],
      rules: [ruleTo('copy', '/everywhere'), redirecting('/away', { scheme: 'https' })],
    }),
    routeObject('HTTPRoute', 'wide', { parents: 'edge', hostnames: ['*.wild.test'], rules: [ruleTo('one')] }),
    routeObject('HTTPRoute', 'narrow', { parents: 'edge', hostnames: ['*.b.wild.test'], rules: [ruleTo('two', '/b')] }),
    onHost('plain', ruleTo('one'), filtered('/scheme', filter('RequestHeaderModifier', setting('X-Scheme', 'own')))),
    onHost(
      'match',
      ruleTo('one', '/api'),
      ruleTo('two', '/api/v2/'),
      matching('copy', { path: { type: 'Exact', value: '/api' } }),
      matching('two', prefix('/api', { method: 'POST' })),
      matching('copy', prefix('/api', { headers: exactly('X-Beta', 'yes') })),
      matching('two', prefix('/api', { queryParams: exactly('v', '2') })),
      matching('copy', prefix('/q', { queryParams: exactly('q', 'a b/c') })),
      matching('two', { path: { type: 'RegularExpression', value: '/id/\\d+' } }),
      matching('two', prefix('/any', { headers: [{ type: 'RegularExpression', name: 'x-any', value: '.*' }] })),
    ),
    onHost(
      'filters',
      filtered(
        '/headers',
        filter('RequestHeaderModifier', {
          ...setting('X-Set', '100% %REQ(x)%'),
          add: [{ name: 'x-add', value: 'b' }],
          remove: ['x-gone'],
        }),
        filter('ResponseHeaderModifier', setting('X-Out', 'out')),
      ),
      filtered('/old', filter('URLRewrite', { hostname: 'inner.test', ...replacingPrefix('/new/') })),
      filtered('/strip', filter('URLRewrite', replacingPrefix('/'))),
      filtered('/whole', filter('URLRewrite', { path: { type: 'ReplaceFullPath', replaceFullPath: '/a b' } })),
      filtered(
        '/mirror',
        filter('RequestMirror', { backendRef: { group: '', kind: 'Service', name: 'copy', port: 80 } }),
      ),
      filtered(
        '/cors',
        filter('CORS', {
          allowOrigins: ['https://*.shop.test'],
          allowMethods: ['*'],
          allowCredentials: true,
          maxAge: 5,
        }),
      ),
      filtered('/guarded', filter('ExtensionRef', { group: 'example.com', kind: 'Login', name: 'staff' })),
      filtered('/steer', filter('RequestHeaderModifier', setting('x-portico-scope', 'plain.test'))),
      redirecting('/moved', { ...replacingPrefix('/here'), statusCode: 308 }),
      redirecting('/elsewhere', { hostname: 'other.test', port: 80 }),
      ruleTo('two'),
    ),
    onHost(
      'split',
      ruleTo('one', '/even', {
        backendRefs: [backendRef('one'), backendRef('two'), backendRef('copy', { weight: 0 })],
      }),
      ruleTo('one', '/broken', { backendRefs: [backendRef('one'), backendRef('missing')] }),
      ruleTo('one', '/sides', {
        backendRefs: ['one', 'two'].map((name) =>
          backendRef(name, { filters: [filter('URLRewrite', replacingPrefix(`/${name}`))] }),
        ),
      }),
      { matches: [prefix('/none')] },
    ),
    onHost(
      'time',
      ruleTo('one', '/request', { timeouts: { request: '100ms' } }),
      ruleTo('one', '/backend', { timeouts: { backendRequest: '100ms' } }),
      ruleTo('two', '/retry', { retry: { attempts: 2, codes: [503], backoff: '1ms' } }),
      ruleTo('half-dead', '/unsent'),
    ),
    onHost('rpc', ruleTo('one'), ruleTo('h2', '/h2c')),
    routeObject('GRPCRoute', 'rpc', {
      parents: 'edge',
      hostnames: ['rpc.test', 'only-rpc.test'],
      rules: [
        matching('h2', { method: { type: 'Exact', service: 'shop.Cart' } }),
        matching('missing', { method: { type: 'Exact', service: 'shop.Cart', method: 'Drop' } }),
      ],
    }),
  ],
});
after(async () => {
  for (const backend of [one, two, copy, h2]) backend.close();
  await portico.stop();
});

const ask = (url: string, more: Partial<Request> = {}) => portico.send({ url: `http://${url}`, port: web, ...more });
await until(30_000, async () => assert.equal((await ask('plain.test/')).status, 200));

/** The backend's name, or else the status. */
async function who(url: string, more: Partial<Request> = {}) {
  const { seen, status } = await ask(url, more);
  return seen?.backend ?? status;
}

/** With 60 requests, an even split shows only one side once in 10^18 times. */
async function outcomes(describeOne: () => Promise<unknown>) {
  return [...new Set(await Promise.all(Array.from({ length: 60 }, describeOne)))].map(String).sort();
}

async function luaRuns() {
  const page = await (await fetch(`http://${LOOPBACK}:${portico.target.admin}/stats?filter=lua.*executions`)).text();
  return [...page.matchAll(/: (\d+)$/gm)].reduce((sum, [, count]) => sum + Number(count), 0);
}

describe('hosts', () => {
  it('a wildcard spans labels, and what it leaves goes to the wider hostnames', async () => {
    assert.equal(await who('x.y.wild.test/b'), 'one');
    assert.equal(await who('x.y.b.wild.test:81/b'), 'two');
    assert.equal(await who('X.B.Wild.test./b'), 'two');
    assert.equal(await who('x.b.wild.test/other'), 'one');
    assert.equal(await who('wild.test/'), 404);
    assert.equal(await who('match.test/everywhere'), 'copy');
    assert.equal(await who('[::1]:80/everywhere'), 'copy');
  });

  it("a listener gets none of a wider listener's routes, however the request is spelt", async () => {
    for (const host of ['a.apart.test', 'A.Apart.test', 'a.b.apart.test.', 'a.apart.test:80']) {
      for (const path of ['/everywhere', '/x/../everywhere', '/%65verywhere'])
        assert.equal(await who(host + path), 404);
    }
    const forged = { headers: { 'x-portico-host': 'other.test', 'x-portico-scope': 'plain.test' } };
    assert.equal(await who('a.apart.test/everywhere', forged), 404);
  });

  it('a plain route runs no Lua, on any kind of host', async () => {
    const before = await luaRuns();
    for (const url of ['plain.test/', 'a.wild.test:81/', 'unnamed.test/everywhere', 'unnamed.test/away'])
      await ask(url);
    assert.equal(await luaRuns(), before);
    await ask('plain.test/a/../b');
    assert.ok((await luaRuns()) > before);
  });

  it("none of ingress-nginx's defaults applies", async () => {
    const headers = { 'x-forwarded-for': '192.0.2.1', under_score: 'kept' };
    const { seen } = await ask('plain.test/a//b%2Fc?q', { method: 'POST', bodyBytes: 3e6, chunked: true, headers });
    assert.deepEqual([seen.path, seen.bodyBytes, seen.headers.under_score], ['/a//b%2Fc?q', 3e6, 'kept']);
    assert.equal(seen.headers['x-forwarded-for'], '192.0.2.1, 127.0.0.1');
    assert.deepEqual(
      Object.keys(seen.headers).filter((name) => /^x-(portico|envoy|original)/.test(name)),
      [],
    );
    assert.equal((await ask('plain.test/', { method: 'TRACE' })).seen?.method, 'TRACE');
  });

  it('a backend gets the path that was matched, and no path whose meaning depends on the backend', async () => {
    assert.equal((await ask('plain.test/admin/%2e%2E/a%2Fb/.?q')).seen.path, '/a%2Fb/?q');
    for (const path of ['/admin/..%2Fpublic', '/public%2F..%2Fadmin', '/..'])
      assert.equal((await ask(`plain.test${path}`)).status, 400, path);
  });

  it("a backend's Location stays whole", async () => {
    const location = 'https://cdn.test/w_100,/https://img.test/a.png';
    const { headers } = await ask('plain.test/', { headers: { 'x-echo-header': `location: ${location}` } });
    assert.equal(headers.location, location);
  });

  it('a WebSocket passes', async () => {
    for (const host of ['plain.test', 'a.wild.test'])
      assert.equal((await ask(`${host}/`, { websocket: true })).status, 101);
  });
});

it('the most specific match wins', async () => {
  assert.equal(await who('match.test/api'), 'copy');
  assert.equal(await who('match.test/api/'), 'one');
  assert.equal(await who('match.test/apis'), 404);
  assert.equal(await who('match.test/api/v2'), 'two');
  assert.equal(await who('match.test/api/x', { method: 'POST', headers: { 'x-beta': 'yes' } }), 'two');
  assert.equal(await who('match.test/api/x?v=2', { headers: { 'x-beta': 'yes' } }), 'copy');
  assert.equal(await who('match.test/api/x?v=2'), 'two');
  assert.deepEqual([await who('match.test/id/12'), await who('match.test/id/12/x')], ['two', 404]);
  assert.deepEqual(
    [await who('match.test/any', { headers: { 'x-any': 'a' } }), await who('match.test/any')],
    ['two', 404],
  );
});

describe('filters', () => {
  it('change headers, and take their values as text', async () => {
    const { seen, headers } = await ask('filters.test/headers', {
      headers: { 'x-set': 'a', 'x-add': 'a', 'x-gone': 'a' },
    });
    const sent = ['x-set', 'x-add', 'x-gone'].map((name) => seen.headers[name]);
    assert.deepEqual([...sent, headers['x-out']], ['100% %REQ(x)%', 'a, b', undefined, 'out']);
  });

  it("set the headers that ingress-nginx would, which a Gateway's backends otherwise lack", async () => {
    const schemes = await Promise.all(
      ['/scheme', '/'].map(async (path) => (await ask(`plain.test${path}`)).seen.headers['x-scheme']),
    );
    assert.deepEqual(schemes, ['own', undefined]);
  });

  it('rewrite', async () => {
    const paths = {
      '/old/a?q=1': '/new/a?q=1',
      '/old': '/new',
      '/strip': '/',
      '/strip/a': '/a',
      '/whole/a?q': '/a%20b?q',
      '/old/a%2Fb%2B/https://x.test/y?q': '/new/a%2Fb%2B/https://x.test/y?q',
      '//%6Fld/x/../%41': '/new/%41',
      '/strip/%41': '/%41',
    };
    for (const [asked, sent] of Object.entries(paths))
      assert.equal((await ask(`filters.test${asked}`)).seen.path, sent);
    assert.equal((await ask('filters.test/old')).seen.headers.host, 'inner.test');
  });

  it('redirect', async () => {
    const redirects = {
      'filters.test/moved/a?q=1': `308 http://filters.test:${web}/here/a?q=1`,
      'filters.test/moved': `308 http://filters.test:${web}/here`,
      'filters.test/elsewhere/%2Fa?q': '302 http://other.test/elsewhere/%2Fa?q',
      'unnamed.test:81/away': '302 https://unnamed.test/away',
    };
    for (const [url, expected] of Object.entries(redirects)) {
      const { status, headers } = await ask(url);
      assert.equal(`${status} ${headers.location}`, expected);
    }
  });

  it('mirror', async () => {
    assert.equal(await who('filters.test/mirror?q', { method: 'POST', bodyBytes: 5 }), 'one');
    await until(30_000, () => assert.equal(copy.echo.last?.path, '/mirror?q'));
    assert.deepEqual([copy.echo.last.headers.host, copy.echo.last.bodyBytes], ['filters.test', 5]);
  });

  it('answer for CORS', async () => {
    const from = (origin: string, method = 'GET') =>
      ask('filters.test/cors', { method, headers: { origin, 'access-control-request-method': 'PUT' } });
    const corsOf = ({ status, headers }) => [
      status,
      ...['origin', 'methods', 'credentials'].map((name) => headers[`access-control-allow-${name}`]),
    ];
    const origin = 'https://a.b.shop.test';
    assert.deepEqual(corsOf(await from(origin, 'OPTIONS')), [204, origin, 'PUT', 'true']);
    assert.deepEqual(corsOf(await from(origin)), [200, origin, undefined, 'true']);
    assert.deepEqual(corsOf(await from(`${origin}.evil.test`, 'OPTIONS')), [204, undefined, undefined, undefined]);
    assert.deepEqual(corsOf(await from('https://shop.test')), [200, undefined, undefined, undefined]);
  });

  it('that cannot be built answer 500, and leave no request to a wider rule', async () => {
    assert.deepEqual([await who('filters.test/guarded'), await who('filters.test/steer')], [500, 500]);
    assert.equal(await who('filters.test/other'), 'two');
  });
});

it("a query's value matches however it is escaped", async () => {
  const answers = await Promise.all(
    ['a%20b%2Fc', 'a+b/c', 'a+b%2fc', 'a+b/C'].map((value) => who(`match.test/q?q=${value}`)),
  );
  assert.deepEqual(answers, ['copy', 'copy', 'copy', 404]);
});

it('backends get their shares, and a missing one answers 500 for its own', async () => {
  assert.deepEqual(await outcomes(() => who('split.test/even')), ['one', 'two']);
  assert.deepEqual(await outcomes(() => who('split.test/broken')), ['500', 'one']);
  const sides = await outcomes(() => ask('split.test/sides/a').then(({ seen }) => `${seen.backend} ${seen.path}`));
  assert.deepEqual(sides, ['one /one/a', 'two /two/a']);
  assert.equal(await who('split.test/none'), 500);
});

it('timeouts answer 504', async () => {
  const slow = { headers: { 'x-echo-delay-ms': 5000 } };
  assert.deepEqual([await who('time.test/request', slow), await who('time.test/backend', slow)], [504, 504]);
});

it('a listed status is retried as often as the rule says, and no other', async () => {
  const attemptsAt = async (status: number) => {
    two.echo.forget();
    await ask('time.test/retry', { method: 'POST', bodyBytes: 5, headers: { 'x-echo-status': status } });
    return two.echo.count;
  };
  assert.deepEqual([await attemptsAt(503), await attemptsAt(500)], [3, 1]);
});

it('a pod that refuses the connection loses no request', async () => {
  assert.deepEqual(await outcomes(() => who('time.test/unsent', { method: 'POST', bodyBytes: 5 })), ['one']);
});

it('gRPC has its own routes and statuses, and appProtocol chooses HTTP/2', async () => {
  const call = async (url: string) => {
    const { seen, headers } = await ask(url, {
      http2: true,
      method: 'POST',
      headers: { 'content-type': 'application/grpc' },
    });
    return seen?.backend ?? headers['grpc-status'];
  };
  const [UNIMPLEMENTED, UNAVAILABLE] = ['12', '14'];
  assert.equal(await call('rpc.test/shop.Cart/Add'), 'h2');
  assert.equal(await call('rpc.test/shop.Cart/Drop'), UNAVAILABLE);
  assert.equal(await call('only-rpc.test/shop.Till/Pay'), UNIMPLEMENTED);
  assert.deepEqual([await who('rpc.test/shop.Cart/Add'), await who('rpc.test/h2c')], ['one', 'h2']);
});

it('a body without a length is passed on as it comes, also where no route names the host exactly', async () => {
  for (const url of ['plain.test/', 'a.wild.test/', 'unknown.test/everywhere']) {
    const { seen } = await ask(url, { method: 'POST', bodyBytes: 10, chunked: true });
    assert.equal(seen?.headers?.['transfer-encoding'], 'chunked', url);
  }
});

it('the access log names the Gateway and the rule', async () => {
  await ask('plain.test/logged', { headers: { 'user-agent': 'say "hi"' } });
  const line = await until(30_000, () => JSON.parse(/^.*\/logged.*$/m.exec(portico.program.stdout())?.[0] ?? ''));
  const told = [line.gateway, line.route, line.status, line.userAgent];
  assert.deepEqual(told, ['default/edge', 'HTTPRoute/default/plain/0', '200', 'say "hi"']);
});
