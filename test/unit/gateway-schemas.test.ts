// Gateway API's objects in files are refused, or completed with defaults, as by the API server.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type DocumentContents, readManifest } from '../../src/sources/files/manifests.ts';
import {
  backendRef,
  coreRef,
  filter,
  gatewayApiObject,
  listener,
  PASSING_THROUGH,
  parentRef,
  prefix,
  terminating,
} from '../rig/gateway-objects.ts';

const GROUP = 'gateway.networking.k8s.io';

function read(manifest: object) {
  const found: DocumentContents = { entries: [], faults: [] };
  readManifest(manifest, [], found);
  return {
    values: found.entries.map(({ value }) => value as { spec: unknown }),
    faults: found.faults.map(({ message }) => message),
  };
}

const object = (kind: string, spec: object) => gatewayApiObject(kind, 'one', spec);
const web = listener('web', 'HTTP', 80);
const gateway = (more: object) => object('Gateway', { gatewayClassName: 'portico', listeners: [web], ...more });
const listening = (protocol: string, more: object) => gateway({ listeners: [listener('one', protocol, 443, more)] });
const route = (spec: object) => object('HTTPRoute', spec);
const rule = (one: object) => route({ rules: [one] });
const filtered = (type: string, settings: object) => rule({ filters: [filter(type, settings)] });
const mirror = (more: object) => filtered('RequestMirror', { backendRef: backendRef('a', { weight: null }), ...more });
const grpc = (method: object) => object('GRPCRoute', { rules: [{ matches: [{ method }] }] });
const stream = { backendRefs: [backendRef('a')] };
const policy = (validation: object, targetRefs = [coreRef('Service', 'a')]) =>
  object('BackendTLSPolicy', {
    targetRefs,
    validation: { hostname: 'a', wellKnownCACertificates: 'System', ...validation },
  });
const times = (count: number, item: unknown) => Array(count).fill(item);
const newPrefix = filter('URLRewrite', { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } });
const redirect = filter('RequestRedirect', {});

/** Each has a part of the message, a manifest made from a value, a valid value and an invalid one. */
const RULES: [string, (value: never) => object, unknown, unknown][] = [
  ['Did you mean "hostnames"?', route, { hostnames: [] }, { hostname: [] }],
  ['metadata.namspace: unknown', (metadata) => gatewayApiObject('HTTPRoute', 'a', {}, metadata), {}, { namspace: 'a' }],
  ["is not a controller's name", (controllerName) => object('GatewayClass', { controllerName }), 'a.b/c', 'c'],
  [
    'description: is too long',
    (description) => object('GatewayClass', { controllerName: 'a/b', description }),
    '😀'.repeat(64),
    'a'.repeat(65),
  ],
  ['listeners: is empty', (listeners) => object('ListenerSet', { parentRef: { name: 'a' }, listeners }), [web], []],
  ['same name', (name) => gateway({ listeners: [web, listener(name, 'HTTP', 81)] }), 'b', 'web'],
  ['same port, protocol and hostname', (port) => gateway({ listeners: [web, listener('b', 'HTTP', port)] }), 81, 80],
  ['is not a protocol', (protocol) => listening(protocol, {}), 'example.com/Own', 'HTTP/'],
  ['tls: does not go with HTTP', (protocol) => listening(protocol, terminating('a')), 'HTTPS', 'HTTP'],
  ['mode: does not go with HTTPS', (protocol) => listening(protocol, PASSING_THROUGH), 'TLS', 'HTTPS'],
  ['tls: is missing', (protocol) => listening(protocol, {}), 'HTTPS', 'TLS'],
  ['hostname: means nothing', (protocol) => listening(protocol, { hostname: 'a' }), 'HTTP', 'UDP'],
  ['names no certificate', (options) => listening('HTTPS', { tls: { options } }), { a: 'b' }, {}],
  ['is not an IP address', (value) => gateway({ addresses: [{ value }] }), '::1', 'a.test'],
  ['is not a host name', (value) => gateway({ addresses: [{ type: 'Hostname', value }] }), 'a.test', 'a:80'],
  ['addresses[1]: has the same', (address) => gateway({ addresses: times(2, address) }), {}, { value: '::1' }],
  ['is not a valid key', (labels) => gateway({ infrastructure: { labels } }), { 'a.b/c': '' }, { 'a/b/c': '' }],
  ["is not a label's value", (a) => gateway({ infrastructure: { labels: { a } } }), 'b', 'b c'],
  [
    'same port as',
    (count) => gateway({ tls: { frontend: { default: {}, perPort: times(count, { port: 1, tls: {} }) } } }),
    1,
    2,
  ],
  ['too many items', (count) => route({ hostnames: times(count, 'a') }), 16, 17],
  ['hostnames[0]: is missing', (name) => route({ hostnames: [name] }), '*.a', null],
  ['same target', (namespace) => route({ parentRefs: [parentRef('a'), { name: 'a', namespace }] }), 'default', null],
  [
    'sectionName: is missing',
    (sectionName) =>
      route({
        parentRefs: [
          { name: 'a', sectionName: 'x' },
          { name: 'a', sectionName },
        ],
      }),
    'y',
    null,
  ],
  ['rules[1]: has the same name', (name) => route({ rules: times(2, { name }) }), null, 'a'],
  ['129 matches', (count) => route({ rules: times(3, { matches: times(count, {}) }) }), 42, 43],
  ['port: is missing', (kind) => rule({ backendRefs: [{ name: 'a', kind }] }), 'Other', 'Service'],
  ['weight: 1000001 is not', (weight) => rule({ backendRefs: [backendRef('a', { weight })] }), 0, 1_000_001],
  [
    'may not contain "//"',
    (type) => rule({ matches: [{ path: { type, value: '//' } }] }),
    'RegularExpression',
    'Exact',
  ],
  ['may not contain "%"', (path) => rule({ matches: [prefix(path)] }), '/a%20', '/a%2'],
  [
    'headers[1]: has the same',
    (name) =>
      rule({
        matches: [
          {
            headers: [
              { name: 'a', value: 'b' },
              { name, value: 'b' },
            ],
          },
        ],
      }),
    'A',
    'a',
  ],
  [
    'does not go with a RequestRedirect',
    (backendRefs) => rule({ filters: [redirect], backendRefs }),
    [],
    [backendRef('a')],
  ],
  ['single PathPrefix', (count) => rule({ filters: [newPrefix], matches: times(count, {}) }), 1, 2],
  [
    'single PathPrefix',
    (type) => rule({ backendRefs: [backendRef('a', { filters: [newPrefix] })], matches: [{ path: { type } }] }),
    null,
    'Exact',
  ],
  ['both RequestRedirect and URLRewrite', (filters) => rule({ filters }), [redirect], [redirect, newPrefix]],
  ['same type', (one) => rule({ filters: times(2, one) }), filter('ExtensionRef', coreRef('A', 'a')), redirect],
  ['cors: is missing', (cors) => rule({ filters: [{ type: 'CORS', cors }] }), {}, null],
  ['cors: does not go with', (cors) => rule({ filters: [{ ...redirect, cors }] }), null, {}],
  [
    'replaceFullPath: is missing',
    (replaceFullPath) => filtered('URLRewrite', { path: { type: 'ReplaceFullPath', replaceFullPath } }),
    '',
    null,
  ],
  ["is not a redirect's status", (statusCode) => filtered('RequestRedirect', { statusCode }), 308, 304],
  ['same value', (remove) => filtered('RequestHeaderModifier', { remove }), ['a', 'b'], ['a', 'a']],
  ['"*" beside', (allowMethods) => filtered('CORS', { allowMethods }), ['*'], ['*', 'GET']],
  ['is not an origin', (origin) => filtered('CORS', { allowOrigins: [origin] }), 'https://*.a:1', 'https://a/'],
  ['both "percent" and "fraction"', (fraction) => mirror({ percent: 1, fraction }), null, { numerator: 1 }],
  ['more than the denominator', (numerator) => mirror({ fraction: { numerator } }), 100, 101],
  ['is not a duration', (backoff) => rule({ retry: { backoff } }), '1m5ms', '1.5s'],
  ['is longer than', (request) => rule({ timeouts: { request, backendRequest: '1m' } }), '0s', '59s999ms'],
  ['names nothing', grpc, { method: 'A' }, {}],
  ['is not a gRPC service', (type) => grpc({ type, service: 'a/b' }), 'RegularExpression', 'Exact'],
  ['is not a gRPC method', (method) => grpc({ method }), 'Get', 'a.Get'],
  ['exactly one rule', (count) => object('TCPRoute', { rules: times(count, stream) }), 1, 2],
  ['backendRefs: is empty', (one) => object('UDPRoute', { rules: [one] }), stream, { backendRefs: [] }],
  ['instead of an IP', (name) => object('TLSRoute', { hostnames: [name], rules: [stream] }), 'a.test', '10.0.0.1'],
  [
    'group: is missing',
    (group) => object('ReferenceGrant', { from: [{ group, kind: 'A', namespace: 'a' }], to: [coreRef('A', 'a')] }),
    '',
    null,
  ],
  ['Give exactly one', (caCertificateRefs) => policy({ caCertificateRefs }), [], [coreRef('ConfigMap', 'a')]],
  ['Give exactly one', policy, {}, { wellKnownCACertificates: null }],
  ['uri: is missing', (uri) => policy({ subjectAltNames: [{ type: 'URI', uri }] }), 'spiffe://a/b', null],
  ['targetRefs[1]: has the same', (count) => policy({}, times(count, coreRef('Service', 'a'))), 1, 2],
];

test('each rule lets a valid value pass, and names the fault of an invalid one', () => {
  for (const [message, manifestWith, valid, invalid] of RULES) {
    assert.deepEqual(read(manifestWith(valid as never)).faults, [], message);
    const { values, faults } = read(manifestWith(invalid as never));
    assert.deepEqual(values, [], message);
    assert.ok(faults[0]?.includes(message), `"${faults}" should say "${message}"`);
  }
});

test('defaults fill the fields that are absent or null', () => {
  const specOf = (manifest: object) => read(manifest).values[0]?.spec;
  assert.deepEqual(specOf(route({ parentRefs: [{ name: 'a', kind: null }], hostnames: null })), {
    parentRefs: [parentRef('a')],
    rules: [{ matches: [prefix('/')] }],
  });
  assert.deepEqual(specOf(object('TCPRoute', { rules: [{ backendRefs: [{ name: 'a', port: 80 }] }] })), {
    rules: [stream],
  });
  assert.deepEqual(specOf(listening('HTTPS', { tls: { certificateRefs: [{ name: 'a' }] } })), {
    gatewayClassName: 'portico',
    listeners: [
      listener('one', 'HTTPS', 443, { ...terminating('a'), allowedRoutes: { namespaces: { from: 'Same' } } }),
    ],
  });
});

test('what kubectl adds to an object changes nothing', () => {
  const exported = gatewayApiObject('HTTPRoute', 'one', {}, { generation: 7, uid: 'a', managedFields: [{}] });
  assert.deepEqual(read({ ...exported, status: { parents: 'odd' } }), read(route({})));
});

test('versions that are still served are read, and others get the fix', () => {
  assert.deepEqual(read({ ...gateway({}), apiVersion: `${GROUP}/v1beta1` }), read(gateway({})));
  assert.deepEqual(read({ ...object('TLSRoute', {}), apiVersion: `${GROUP}/v1alpha2` }).faults, [
    `apiVersion: TLSRoute is no longer served at ${GROUP}/v1alpha2. Use ${GROUP}/v1.`,
  ]);
  for (const apiVersion of [`${GROUP}/v1alpha2`, 'networking.k8s.io/v1', 'gateways.networking.k8s.io/v1', 'v1']) {
    assert.match(read({ ...route({}), apiVersion }).faults[0], /has no HTTPRoute\. Use gateway/);
  }
});

test("other projects' Gateways and the experimental kinds are ignored", () => {
  for (const [apiVersion, kind] of [
    ['networking.istio.io/v1', 'Gateway'],
    ['gateway.solo.io/v1', 'Gateway'],
    ['gateway.networking.x-k8s.io/v1alpha1', 'XListenerSet'],
    ['gateway.networking.x-k8s.io/v1', 'ListenerSet'],
    [`${GROUP}/v1alpha2`, 'BackendLBPolicy'],
  ]) {
    assert.deepEqual(read({ ...object(kind, { servers: [] }), apiVersion }), { values: [], faults: [] }, apiVersion);
  }
});
