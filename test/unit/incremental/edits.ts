// Random edits of a cluster so small that its objects keep running into each other.
import fc from 'fast-check';
import type { Objects } from '../../../src/objects/objects.ts';
import { authority, selfSigned } from '../../rig/certificates.ts';

export interface Edit {
  collection: keyof Objects;
  key: string;
  /** `undefined` deletes. */
  value: unknown;
}

const pick = <T>(...values: T[]) => fc.constantFrom(...values);
const few = <T>(item: fc.Arbitrary<T>, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const merged = (...groups: Record<string, string>[]) =>
  fc.subarray(groups, { maxLength: 3 }).map((chosen): Record<string, string> => Object.assign({}, ...chosen));

const host = pick('a.test', 'a.test', 'www.a.test', '*.a.test', '');
const backend = fc.record({ service: pick('one', 'two'), port: pick<number | string>(80, 80, 'http', 81) });
const path = fc.record({
  path: pick('/', '/', '/a', '/a/', '/(?!a)(.*)'),
  pathType: pick('Prefix', 'Prefix', 'Exact'),
  backend,
});

const annotations = merged(
  { canary: 'true', 'canary-weight': '30' },
  { canary: 'true', 'canary-by-header': 'X-Try' },
  { affinity: 'cookie' },
  { 'upstream-hash-by': '$request_uri' },
  { 'service-upstream': 'true' },
  { 'rewrite-target': '/$1' },
  { 'server-alias': 'www.a.test, *.b.test' },
  { 'from-to-www-redirect': 'true' },
  { 'auth-type': 'basic', 'auth-secret': 'first' },
  { 'auth-url': 'http://gate.test/' },
  { 'auth-tls-secret': 'red/second' },
  { 'allowlist-source-range': 'broken' },
  { 'backend-protocol': 'HTTPS' },
  { 'proxy-ssl-secret': 'first' },
  { 'ssl-passthrough': 'true' },
  { 'default-backend': 'two', 'custom-http-errors': '503' },
  { 'custom-headers': 'headers' },
  { 'server-snippet': 'location /x { deny all; }' },
).map((short) =>
  Object.fromEntries(Object.entries(short).map(([name, value]) => [`nginx.ingress.kubernetes.io/${name}`, value])),
);

const ingress = fc.record({
  created: pick('1', '2', '3'),
  className: pick('ours', 'ours', 'ours', 'later'),
  annotations,
  defaultBackend: fc.oneof(pick(undefined), pick(undefined), backend),
  tls: few(fc.record({ hosts: few(pick('a.test', '*.a.test')), secretName: pick('first', 'second') })),
  rules: fc.oneof(few(fc.record({ host, paths: few(path, 1) }), 1), few(fc.record({ host, paths: few(path) }))),
});

const ports = [{ name: 'http', port: 80, targetPort: 8080, protocol: 'TCP' }];
export const SERVICE = { type: 'ClusterIP', clusterIP: '10.96.0.1', ports };
const service = pick<unknown>(
  SERVICE,
  { type: 'ClusterIP', ports },
  { type: 'ExternalName', externalName: 'far.test', ports },
);
const slice = fc.record({
  service: pick('red/one', 'red/two', 'blue/one'),
  ports: pick([{ name: 'http', port: 8080, protocol: 'TCP' }]),
  endpoints: few(fc.record({ address: pick('10.0.0.1', '10.0.0.2', 'fd00::1') })),
});

function secretFor(...names: string[]): Record<string, string> {
  const { cert, key } = selfSigned(names);
  return {
    'tls.crt': cert,
    'tls.key': key,
    'ca.crt': authority(String(names[0])).cert,
    auth: `ada:{PLAIN}${names[0]}`,
  };
}

const secret = fc.record({ data: pick(secretFor('a.test'), secretFor('*.a.test', 'a.test'), {}) });
const settings = merged(
  { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' },
  { 'allow-cross-namespace-resources': 'true' },
  { 'add-headers': 'red/headers', 'global-allowed-response-headers': 'X-A' },
  { 'global-auth-url': 'http://global.test/' },
  { 'service-upstream': 'true' },
  { 'use-gzip': 'true' },
);

function edits(collection: keyof Objects, keys: string[], value: fc.Arbitrary<unknown>): fc.Arbitrary<Edit> {
  return fc.record({
    collection: pick(collection),
    key: pick(...keys),
    value: fc.option(value, { nil: undefined, freq: 4 }),
  });
}

const ingressEdit = edits('ingresses', ['red/p', 'red/q', 'red/r', 'blue/p'], ingress).map((edit) => {
  const [namespace, name] = edit.key.split('/');
  return { ...edit, value: edit.value && { namespace, name, ...edit.value } };
});

export const anyEdit: fc.Arbitrary<Edit> = fc.oneof(
  { weight: 6, arbitrary: ingressEdit },
  edits('services', ['red/one', 'red/two', 'blue/one'], service),
  { weight: 2, arbitrary: edits('endpointSlices', ['red/x', 'red/y', 'red/z'], slice) },
  { weight: 2, arbitrary: edits('secrets', ['red/first', 'red/second', 'blue/first'], secret) },
  edits('configMaps', ['default/settings'], fc.record({ data: settings })),
  edits(
    'configMaps',
    ['red/headers', 'default/tcp'],
    pick<unknown>({ data: { 'X-A': '1' } }, { data: { 9000: 'red/one:80' } }),
  ),
  edits('ingressClasses', ['later'], pick({ name: 'later', controller: 'us', isDefault: false })),
);
