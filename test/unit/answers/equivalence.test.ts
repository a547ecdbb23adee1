import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareHostsOf } from '../../../src/answers/equivalence/hosts.ts';
import { hostComparisonLines } from '../../../src/answers/equivalence/text.ts';
import type { Access } from '../../../src/model/access.ts';
import { removeHeader, setHeader } from '../../../src/model/headers.ts';
import type { HttpSettings } from '../../../src/model/http-settings.ts';
import { type Condition, type Forward, oneLabelUnder, type Route } from '../../../src/model/route.ts';
import type { Text } from '../../../src/model/text.ts';
import { makeBackend, PLAIN_SETTINGS } from '../../../src/references/targets.ts';
import { type MainFleet, mainFleetModel } from '../../rig/main-fleet.ts';
import { answer, backendAt, forwardTo, route } from '../../rig/producer.ts';

const [web, api] = [backendAt('web', 1), backendAt('api', 2)];
const podless = (id: string) => makeBackend(id, id, { kind: 'pods', key: id }, PLAIN_SETTINGS);
const toWeb = (more: Partial<Route> = {}, forward: Partial<Forward> = {}) => route(forwardTo(web, forward), more);
const toApi = (more: Partial<Route> = {}) => route(forwardTo(api), more);
const at = (kind: 'exact' | 'segments' | 'startsWith', path: string) => ({ path: { kind, path } });
const regex = (source: string) => ({ path: { kind: 'pattern', pattern: { source, ignoreCase: true } } }) as const;
const when = (...conditions: Condition[]) => ({ when: conditions });
const header = (name: string, equals: string): Condition => ({ subject: { fact: 'header', name }, test: { equals } });
const redirect = (...location: Text) => route({ ...answer(308), location });
const guarded = (access: Access) => [toWeb({ access })];
const range = (text: string) => ({ address: text.split('/')[0], prefixLength: Number(text.split('/')[1]) });
const allow = (...ranges: string[]) => ({ allow: true, ranges: ranges.map(range) });
const limited = (key: string) => ({
  rateLimit: { key, buckets: [{ requests: 1, perSeconds: 1, burst: 1 }], exempt: [], status: 429 },
});
const pages = (...statuses: number[]) => ({
  errorPages: { statuses, onlyOwnErrors: false, backend: api, headers: [] },
});
const weighted = (...shares: [typeof web, number][]) => [
  toWeb({}, { shares: shares.map(([backend, weight]) => ({ backend, weight })) }),
];

const DENY_ALL = { allow: false, ranges: 'all' } as const;
const basic = { realm: '', passwordFile: { id: 'users', version: '1', lines: 'ada:SECRET' } };
const BY_HTTP: Condition = { subject: { fact: 'scheme' }, test: { equals: 'http' } };
const BEHIND_PROXIES = {
  trustedProxies: { ranges: [range('0.0.0.0/0')], addressHeader: 'x-ff', believeOrigin: true, keepChain: false },
};
const HSTS = setHeader('strict-transport-security', 'max-age=1');

function report(old: MainFleet, next: MainFleet): string {
  const comparisons = compareHostsOf(mainFleetModel(old), mainFleetModel(next));
  return comparisons.flatMap(hostComparisonLines).join('\n');
}

type Pair = [old: Route[], next: Route[], http?: Partial<HttpSettings>];
const reportOnShop = (...[old, next, http]: Pair) =>
  report({ hosts: { 'shop.test': old }, http }, { hosts: { 'shop.test': next }, http }).replace('*: identical\n', '');

const IDENTICAL: Record<string, Pair> = {
  'a prefix, and its two halves': [
    [toApi(at('segments', '/api')), toWeb()],
    [toApi(at('startsWith', '/api/')), toApi(at('exact', '/api')), toWeb()],
  ],
  'patterns with other prefixes, in any order': [
    [toApi(regex('^/a.*z')), toWeb(regex('^/b.*z'))],
    [toWeb(regex('^/b.*z')), toApi(regex('^/a.*z'))],
  ],
  'a pattern that takes every path': [[toWeb(regex('^/'))], [toWeb()]],
  'values of one header, in any order': [
    [toApi(when(header('v', '1'))), toWeb(when(header('v', '2')))],
    [toWeb(when(header('v', '2'))), toApi(when(header('v', '1')))],
  ],
  'the scheme and the connection': [[toWeb(when(BY_HTTP))], [toWeb(when({ connection: 'plain' }))]],
  'a verified client is certified': [
    [toWeb(when({ connection: 'verified' }))],
    [toWeb(when({ connection: 'certified' }, { connection: 'verified' }))],
  ],
  'names and labels': [[toWeb({ logName: 'a', labels: { a: 'b' } })], [toWeb({}, { cause: 'why' })]],
  'header edits': [
    [toWeb({ responseHeaders: [setHeader('a', '0'), setHeader('b', 'x', 'y'), setHeader('a', '1')] })],
    [
      toWeb({
        responseHeaders: [removeHeader('a'), setHeader('b', 'xy'), { action: 'append', name: 'a', value: ['1'] }],
      }),
    ],
  ],
  'the host in a text': [[redirect('https://', { fact: 'publicHost' }, '/')], [redirect('https://shop.test/')]],
  weights: [weighted([web, 75], [api, 25]), weighted([api, 1], [web, 2], [{ ...web, id: 'other' }, 1])],
  "the fleet's body limit": [[toWeb()], [toWeb({ maxBodyBytes: 9 })], { defaultMaxBodyBytes: 9 }],
  "the fleet's HSTS": [
    [toWeb()],
    [toWeb({ hsts: '', ...when(BY_HTTP) }), toWeb({ hsts: '', responseHeaders: [HSTS] })],
    { hsts: 'max-age=1' },
  ],
  'address lists': [
    guarded({ addresses: [allow('10.0.0.0/9', '10.128.0.0/9'), DENY_ALL], blocked: [range('10.1.0.0/16')] }),
    guarded({ addresses: [{ ...allow('10.1.0.0/16'), allow: false }], confinedTo: [range('10.0.0.0/8')] }),
  ],
  'what cannot apply to a refusal': [
    [
      route(answer(404), {
        maxBodyBytes: 1,
        bufferBody: true,
        responseHeaders: [removeHeader('server')],
        ...pages(502),
      }),
    ],
    [],
  ],
  'a 503, and a Service without pods': [[route(answer(503))], [route(forwardTo(podless('web:80')))]],
  'the name of a rate limit': [[toWeb(limited('a'))], [toWeb(limited('b'))]],
};

for (const [name, pair] of Object.entries(IDENTICAL)) {
  test(`identical: ${name}`, () => assert.equal(reportOnShop(...pair), 'shop.test: identical'));
}

const DIFFERENT: Record<string, [RegExp, ...Pair]> = {
  'a prefix that ends within a segment': [
    /outcome: goes to api -> answers 404 .*\n +portico explain https:\/\/shop.test\/apix$/,
    [toApi(at('startsWith', '/api'))],
    [toApi(at('segments', '/api'))],
  ],
  'a pattern that ignores case': [/shop.test\/API/, [toApi(regex('^/api'))], [toApi(at('startsWith', '/api'))]],
  'the scheme behind proxies': [
    /https:\/\/shop.test\/ -H 'x-forwarded-proto: http'/,
    [toWeb(when(BY_HTTP))],
    [toWeb(when({ connection: 'plain' }))],
    BEHIND_PROXIES,
  ],
  'the host behind proxies': [
    /location: {public host} -> shop.test/,
    [redirect({ fact: 'publicHost' })],
    [redirect({ fact: 'host' })],
    BEHIND_PROXIES,
  ],
  'a name that a header tells': [
    /response headers/,
    [toWeb({ logName: 'a', responseHeaders: [setHeader('via', { fact: 'routeName' })] })],
    [toWeb({ logName: 'b', responseHeaders: [setHeader('via', { fact: 'routeName' })] })],
  ],
  'HSTS without TLS': [/http:\/\/shop.test\/$/, [toWeb()], [toWeb({ responseHeaders: [HSTS] })], { hsts: 'max-age=1' }],
  'an address list': [
    /admitted addresses: only 10.0.0.0\/8 -> only 10.0.0.0\/9\n.*--client-address 10.128.0.1$/,
    guarded({ addresses: [allow('10.0.0.0/8'), DENY_ALL] }),
    guarded({ addresses: [allow('10.0.0.0/9'), DENY_ALL] }),
  ],
  'an address in place of a password': [
    /need no login: none -> only 10.0.0.0\/8/,
    guarded({ basic, addresses: [allow('10.0.0.0/8')] }),
    guarded({ basic, addresses: [allow('10.0.0.0/8')], anyOf: true }),
  ],
  'a body limit': [/9 -> 0\n.* -X POST -H 'content-length: 10'$/, [toWeb({ maxBodyBytes: 9 })], [toWeb()]],
  'a final slash in a redirect': [
    /location: .*\n +portico explain https:\/\/shop.test\/a\/$/,
    [{ ...redirect({ fact: 'rawUri' }), ...at('startsWith', '/a') }],
    [{ ...redirect({ fact: 'trimmedUri' }), ...at('startsWith', '/a') }],
  ],
  'an error page for a reply': [/error pages/, [route(answer(404), pages(404))], []],
  'a fallback': [
    /fallbacks: .*target \/sorry/,
    [toWeb({ fallbacks: [{ on: 502, onlyOwnErrors: false, to: { kind: 'restart', target: ['/sorry'] } }] })],
    [toWeb()],
  ],
  'two Services without pods': [/outcome/, [route(forwardTo(podless('a:80')))], [route(forwardTo(podless('b:80')))]],
  'who shares a rate limit': [
    /one rate limit/,
    [toWeb({ ...at('exact', '/a'), ...limited('a') }), toWeb(limited('a'))],
    [toWeb({ ...at('exact', '/a'), ...limited('a') }), toWeb(limited('b'))],
  ],
  'a draw': [/outcome.*\n +portico/, [toApi(when({ chance: 0.1 }))], [toApi(when({ chance: 0.2 }))]],
  'patterns that only mean the same': [/No request was found/, [toApi(regex('^/a+$'))], [toApi(regex('^/aa*$'))]],
};

for (const [name, [expected, ...pair]] of Object.entries(DIFFERENT)) {
  test(`different: ${name}`, () => assert.match(reportOnShop(...pair), expected));
}

test('no secret is told', () => {
  const secretive = toWeb({ access: { basic }, ...when(header('x-token', 'SECRET')) });
  const other = toWeb(when(header('x-token', 'SECRET')), { requestHeaders: [setHeader('x-key', 'SECRET')] });
  const text = reportOnShop([secretive], [other]);
  assert.match(text, /basic auth[\s\S]*x-key[\s\S]*-H 'x-token: VALUE'/);
  assert.doesNotMatch(text, /SECRET/);
});

test('a wildcard of any depth is identical to one of one label only if its routes keep to that', () => {
  const old = { hosts: { '*.shop.test': [toWeb()] } };
  const confined = { hosts: { '**.shop.test': [toWeb(when(oneLabelUnder('.shop.test')))] } };
  assert.equal(report(old, confined), '*.shop.test: identical\n*: identical');
  assert.match(report(old, { hosts: { '**.shop.test': [toWeb()] } }), /explain https:\/\/deeper.other.shop.test\/\n/);
});

test('a name is compared with the wildcard that serves it on the other side', () => {
  const wildcard = { '*.shop.test': [toWeb()] };
  const text = report({ hosts: wildcard }, { hosts: { ...wildcard, 'a.shop.test': [toWeb()], 'b.shop.test': [] } });
  assert.match(text, /a.shop.test: identical\nb.shop.test: different/);
});

test('a client CA counts by its content, and a certificate by its name', () => {
  const fleetWith = (id: string, certificate: string, depth: number): MainFleet => {
    const clientCa = { id, certificates: 'PEM', fingerprints: ['00'], depth };
    const hosts = { 'shop.test': [toWeb(when({ subject: { fact: 'clientCa' }, test: { equals: id } }))] };
    return { hosts, handshakes: { 'shop.test': { kind: 'terminate', id, certificate, clientCa } } };
  };
  assert.match(report(fleetWith('x', 'a', 1), fleetWith('y', 'a', 1)), /shop.test: identical/);
  assert.match(report(fleetWith('x', 'a', 1), fleetWith('x', 'a', 2)), /tls, client ca, depth: 1 -> 2/);
  assert.match(report(fleetWith('x', 'a', 1), fleetWith('x', 'b', 1)), /the Secret a -> the Secret b/);
});

test("the fleet's settings count for every host", () => {
  assert.match(report({ hosts: {} }, { hosts: {}, http: { allowDots: false } }), /different\n.*settings, allow dots/);
});

test('thousands of paths, patterns and hosts stay within the budget', () => {
  const many = <T>(count: number, make: (name: string) => T) =>
    Array.from({ length: count }, (_, at) => make(`n${at}`));
  const paths = many(2000, (name) => toApi(at('segments', `/${name}`)));
  const patterns = many(2000, (name) => toApi(regex(`^/${name}/.+`)));
  const fleetWith = (order: (routes: Route[]) => Route[]) => {
    const small = many(5000, (name) => [`${name}.test`, order(paths.slice(0, 2))]);
    return { hosts: { ...Object.fromEntries(small), 'paths.test': order(paths), 'patterns.test': order(patterns) } };
  };
  const text = report(
    fleetWith((routes) => routes),
    fleetWith((routes) => routes.toReversed()),
  );
  assert.doesNotMatch(text, /different/);
});

test('routes with too many cases are not called identical', () => {
  const pairs = Array.from({ length: 150 }, (_, at) => toApi(when(header(`a${at}`, '1'), header(`b${at}`, '1'))));
  assert.match(reportOnShop(pairs, pairs.toReversed()), /could not be proved/);
});
