import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Difference } from '../../../src/answers/diff/change.ts';
import { type DiffFlags, runDiff } from '../../../src/answers/diff/run.ts';
import { configMapObject, fileOf } from '../../rig/answers.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { NO_FLAGS } from '../../rig/check.ts';
import {
  backendRef,
  backendTlsPolicy,
  caConfigMap,
  coreRef,
  FROM_ALL,
  filter,
  gateway,
  gatewayClass,
  listener,
  PASSING_THROUGH,
  parentRef,
  prefix,
  referenceGrant,
  routeObject,
  ruleTo,
  terminating,
} from '../../rig/gateway-objects.ts';
import { ingressObject, tlsSecretObject } from '../../rig/objects.ts';

async function compare(old: object[], next: object[], flags = {}) {
  const { text, json, exitCode } = await runDiff(fileOf(old), fileOf(next), flags as DiffFlags, NO_FLAGS);
  return { text: text(), json: json as Difference, exitCode };
}

const [first, second] = [selfSigned(['shop.test']), selfSigned(['shop.test'])];
const WEB = listener('web', 'HTTP', 80);
const edge = gateway('edge', [WEB]);
const secure = (secret: string, more = {}) =>
  gateway('edge', [listener('tls', 'HTTPS', 443, terminating(secret))], more);
const route = (name: string, rules: object[], more = {}) =>
  routeObject('HTTPRoute', name, { parents: 'edge', hostnames: ['shop.test'], rules, ...more });
const shop = route('shop', [ruleTo('web')]);
const ruled = (more: object) => [edge, route('shop', [ruleTo('web', '/', more)])];
const filtered = (type: string, settings: object) => ruled({ filters: [filter(type, settings)] });
const weighted = (...weights: number[]) => ({
  backendRefs: weights.map((weight, at) => backendRef(`v${at + 1}`, { weight })),
});
const streaming = (protocol: string, rule: object) => [
  gateway('edge', [listener('stream', protocol, 5000, protocol === 'TLS' ? PASSING_THROUGH : {})]),
  routeObject(`${protocol}Route`, 'db', {
    parents: 'edge',
    rules: [rule],
    ...(protocol === 'TLS' && { hostnames: ['db.test'] }),
  }),
];
const checkedBy = (service: string, hostname: string) =>
  backendTlsPolicy('tls', service, { hostname, caCertificateRefs: [coreRef('ConfigMap', 'ca')] });
const ASKS_CLIENTS = {
  tls: { frontend: { default: { validation: { caCertificateRefs: [coreRef('ConfigMap', 'ca')] } } } },
};
const foreign = ruled({ backendRefs: [backendRef('other/web')] });
const grpc = (name: string, type: string, created: string) =>
  routeObject('GRPCRoute', name, {
    parents: 'edge',
    created,
    rules: [{ matches: [{ method: { type, service: 'Cart', method: 'Add' } }], backendRefs: [backendRef(name)] }],
  });
const [EARLY, LATE] = ['2020-01-01T00:00:00Z', '2021-01-01T00:00:00Z'];
const tuned = (replicas: string) => [
  gateway('edge', [WEB], { infrastructure: { parametersRef: coreRef('ConfigMap', 'pods') } }),
  configMapObject('default', 'pods', { replicas }),
];

const CHANGES: [title: string, old: object[], next: object[], said: RegExp][] = [
  [
    'a new Gateway',
    [],
    [edge],
    /^Gateway default\/edge\n\+ gateway default\/edge\n\+ listener web: HTTP on port 80 for \*$/m,
  ],
  ["a listener's port", [edge], [gateway('edge', [listener('web', 'HTTP', 81)])], /~ listener web\n {4}port: 80 -> 81/],
  ['who may attach', [edge], [gateway('edge', [{ ...WEB, ...FROM_ALL }])], /allowed namespaces: Same -> All/],
  ['another controller', [edge], [edge, gatewayClass('portico', 'other.test/x')], /- gateway default\/edge/],
  ['an address', [edge], [gateway('edge', [WEB], { addresses: [{ value: '192.0.2.9' }] })], /none -> 192\.0\.2\.9/],
  ["a Gateway's parameters", tuned('2'), tuned('3'), /parameters, replicas: 2 -> 3/],
  [
    'a new route',
    [edge],
    [edge, shop],
    /^Gateway default\/edge, port 80\n\+ host shop\.test\n\+ shop\.test\/: goes to default\/web:80 {2}\[HTTPRoute default\/shop\]$/m,
  ],
  ['the weights of three', ruled(weighted(1, 1, 2)), ruled(weighted(1, 2, 1)), /v3:80 \(50%\) -> .*v3:80 \(25%\)/],
  [
    'a timeout',
    ruled({ timeouts: { request: '5s' } }),
    ruled({ timeouts: { request: '9s' } }),
    /request seconds: 5 -> 9/,
  ],
  ['retries', ruled({}), ruled({ retry: { codes: [503] } }), /retries, on statuses: none -> 503/],
  ['a rewrite', ruled({}), filtered('URLRewrite', { hostname: 'inner.test' }), /authority: adds inner\.test/],
  [
    "a mirror's share",
    filtered('RequestMirror', { backendRef: { name: 'copy', port: 80 }, percent: 10 }),
    filtered('RequestMirror', { backendRef: { name: 'copy', port: 80 }, percent: 20 }),
    /mirror, fraction: 0\.1 -> 0\.2/,
  ],
  [
    "a filter of one backend's",
    ruled(weighted(1, 1)),
    ruled({
      backendRefs: [
        backendRef('v1'),
        backendRef('v2', { filters: [filter('RequestHeaderModifier', { remove: ['x-a'] })] }),
      ],
    }),
    /request headers: adds remove x-a/,
  ],
  [
    "the third backend's TLS",
    [...ruled(weighted(1, 1, 1)), checkedBy('v3', 'a.test')],
    [...ruled(weighted(1, 1, 1)), checkedBy('v3', 'b.test')],
    /backend default\/v3:80, tls, server name: a\.test -> b\.test/,
  ],
  [
    'a withdrawn grant',
    [...foreign, referenceGrant('other/shop', 'HTTPRoute', 'default', { kind: 'Service' })],
    foreign,
    /goes to other\/web:80 -> answers 500[\s\S]*New error: HTTPRoute default\/shop/,
  ],
  ['another Secret', [secure('one')], [secure('two')], /~ tls \*\n {4}secret: default\/one -> default\/two/],
  [
    'a Secret that only one side has',
    [secure('tls'), shop, tlsSecretObject('default', 'tls', first)],
    [secure('tls'), shop],
    /outcome: ends with the certificate in default\/tls -> is refused/,
  ],
  [
    'a route behind a Secret that neither side has',
    [secure('tls'), shop],
    [secure('tls'), route('shop', [ruleTo('api')])],
    /web:80 -> goes to default\/api:80[\s\S]*Secret default\/tls could not be seen/,
  ],
  ['client certificates', [secure('tls')], [secure('tls', ASKS_CLIENTS)], /client certificates: adds \(required true/],
  [
    "the clients' CA",
    [secure('tls', ASKS_CLIENTS), caConfigMap('ca', first.cert)],
    [secure('tls', ASKS_CLIENTS), caConfigMap('ca', second.cert)],
    /client certificates, ca: changes/,
  ],
  [
    'a route whose Gateway neither side has',
    [shop],
    [route('shop', [ruleTo('api')])],
    /web:80 -> goes to default\/api:80[\s\S]*Neither side holds the Gateway default\/edge/,
  ],
  [
    'a move to another listener of such a Gateway',
    [route('shop', [ruleTo('web')], { parents: [parentRef('edge', { sectionName: 'inner' })] })],
    [route('shop', [ruleTo('web')], { parents: [parentRef('edge', { sectionName: 'outer' })] })],
    /- shop\.test\/: [\s\S]*\+ shop\.test\/: /,
  ],
  [
    'a listener that takes a name from a route without hostnames',
    [edge, route('all', [ruleTo('web')], { hostnames: [], parents: [parentRef('edge', { sectionName: 'web' })] })],
    [
      gateway('edge', [WEB, listener('own', 'HTTP', 80, { hostname: 'shop.test' })]),
      route('all', [ruleTo('web')], { hostnames: [], parents: [parentRef('edge', { sectionName: 'web' })] }),
    ],
    /- shop\.test\/: goes to default\/web:80/,
  ],
  [
    'the order of an exact match and a regex',
    [edge, grpc('one', 'Exact', EARLY), grpc('two', 'RegularExpression', LATE)],
    [edge, grpc('one', 'Exact', LATE), grpc('two', 'RegularExpression', EARLY)],
    /order of routes: \/Cart\/Add \(exact\) when it is a gRPC call, then /,
  ],
  ...['TCP', 'UDP', 'TLS'].map((protocol): (typeof CHANGES)[number] => [
    `the weights of a ${protocol}Route`,
    streaming(protocol, weighted(1, 1)),
    streaming(protocol, weighted(1, 3)),
    new RegExp(`\\[${protocol}Route default/db\\]\\n {4}outcome: .*\\(50%\\) -> .*\\(75%\\)`),
  ]),
];

for (const [title, old, next, said] of CHANGES) {
  test(`diff tells of ${title}`, async () => {
    const { text, exitCode } = await compare(old, next);
    assert.match(text, said);
    assert.equal(exitCode, 1);
  });
}

test("routes' names, the order of rules and the scale of weights change no request", async () => {
  const { text, exitCode } = await compare(
    [edge, route('shop', [ruleTo('web', '/a', weighted(1, 2)), ruleTo('web', '/b')])],
    [
      edge,
      route('b', [ruleTo('web', '/b')]),
      route('a', [ruleTo('web', '/a', { backendRefs: weighted(10, 20).backendRefs.reverse() })]),
    ],
  );
  assert.match(text, /No change\.$/);
  assert.equal(exitCode, 0);
});

test('a change is told once for all its ports, and apart from an Ingress with the same host', async () => {
  const both = gateway('edge', [WEB, listener('tls', 'HTTPS', 443, terminating('tls'))]);
  const side = (service: string) => [
    both,
    route('shop', [ruleTo(service)]),
    ingressObject({ name: 'shop', host: 'shop.test', service }),
  ];
  const { json } = await compare(side('web'), side('api'));
  assert.deepEqual(
    json.classes.flatMap(({ changes }) => changes).map((one) => [one.ingress, one.object, one.gateway, one.ports]),
    [
      ['default/shop', undefined, undefined, undefined],
      [undefined, 'HTTPRoute default/shop', 'default/edge', [80, 443]],
    ],
  );
});

test("a changed key or header's value is noticed, and never shown", async () => {
  const side = (pair: typeof first, matched: string, sent: string) => [
    secure('tls'),
    tlsSecretObject('default', 'tls', pair),
    route('shop', [
      {
        matches: [prefix('/', { headers: [{ name: 'x-key', value: matched }] })],
        filters: [filter('RequestHeaderModifier', { set: [{ name: 'authorization', value: sent }] })],
        backendRefs: [backendRef('web')],
      },
    ]),
  ];
  for (const next of [
    side(second, 'hush-1', 'hush-2'),
    side(first, 'hush-3', 'hush-2'),
    side(first, 'hush-1', 'hush-4'),
  ]) {
    const { text, json, exitCode } = await compare(side(first, 'hush-1', 'hush-2'), next);
    assert.equal(exitCode, 1);
    assert.doesNotMatch(text + JSON.stringify(json), /hush|BEGIN/);
  }
});

test('it names a changed object that it could not compare', async () => {
  const { text } = await compare([checkedBy('web', 'a.test')], [checkedBy('web', 'b.test')]);
  assert.match(text, /The change to BackendTLSPolicy default\/tls is not shown/);
});

test("--envoy-config tells two Gateways' resources of one name apart", async () => {
  const side = (service: string) => [
    edge,
    gateway('inner', [WEB]),
    route('shop', [ruleTo(service)], { hostnames: [] }),
  ];
  const { json } = await compare(side('web'), side('api'), { envoyConfig: true });
  const scopes = json.classes.flatMap(({ resources = [] }) => resources).filter(({ kind }) => kind === 'scopes');
  assert.deepEqual(new Set(scopes.map(({ name }) => name.split('|')[0])), new Set(['default/edge']));
});
