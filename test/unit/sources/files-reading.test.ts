import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { load } from 'js-yaml';
import { SERVICES_MARK } from '../../../src/objects/services-mark.ts';
import { ingress, makeFolder, open, read, serviceList } from './files-fixture.ts';

const yaml = ingress('a');
const object = load(yaml);
const json = JSON.stringify(object, null, '\t');
const { kind, apiVersion, ...untyped } = object;

const SPELLINGS = {
  'BOM and CRLF': ['a.yaml', `\uFEFF${yaml.replaceAll('\n', '\r\n')}`],
  'UTF-16LE': ['a.yaml', Buffer.from(`\uFEFF${yaml}`, 'utf16le')],
  'UTF-16BE': ['a.json', Buffer.from(`\uFEFF${json}`, 'utf16le').swap16()],
  'files with BOMs, joined by cat': ['a.yaml', `\uFEFFkind: Other\r\n\uFEFF---\r\n${yaml}`],
  'U+FFFD in sound UTF-8': ['a.yaml', `kind: Other\nnote: \uFFFD\n---\n${yaml}`],
  'a comment in Latin-1': ['a.yml', Buffer.from(`# für\n${yaml}`, 'latin1')],
  'empty documents and markers': ['a.yaml', `%YAML 1.1\n---\n---\n# none\n--- # first\n${yaml}...\n---`],
  'JSON with a comment and a trailing comma': ['a.json', `// shop\n${json.replace(/\n}$/, ',\n}')}`],
  'JSON objects in a row': ['a.json', `{"kind": "Other"}\n${json}`],
  'large JSON': ['a.json', json + ' '.repeat(2 ** 20)],
  'a List': ['a.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [object] })],
  'a typed list': ['a.json', JSON.stringify({ apiVersion, kind: `${kind}List`, items: [untyped] })],
  'the same object twice': ['a.yaml', `${yaml}---\n${yaml}`],
  "kubectl's fields": [
    'a.yaml',
    `${yaml.replace('  name: a', '  name: a\n  uid: x\n  creationTimestamp: null\n  annotations:')}status:\n  loadBalancer: {}`,
  ],
  'anchors and merge keys': [
    'a.yaml',
    `kind: List\nbase: &base ${JSON.stringify(object)}\nitems:\n- {<<: *base, metadata: {name: a, namespace: default}}`,
  ],
};

for (const [name, [file, contents]] of Object.entries(SPELLINGS)) {
  test(`reads like a clean file: ${name}`, async () => {
    const { objects, faults } = await read({ [file]: contents });
    assert.deepEqual(faults(), []);
    const paths = [{ path: '/', pathType: 'Prefix', backend: { service: 'web', port: 80 } }];
    const rules = [{ host: 'a.example.com', paths }];
    const expected = { namespace: 'default', name: 'a', created: '', annotations: {}, tls: [], rules };
    assert.deepEqual([...objects.ingresses.entries()], [['default/a', expected]]);
  });
}

test('a folder yields its manifests and nothing else', async () => {
  const folder = makeFolder({
    'deep/er/a.YML': yaml,
    '.hidden/b.yaml': ingress('b'),
    '.#c.yaml': '{',
    'c.yaml~': '{',
    'notes.txt': '{',
    'empty.yaml': '',
    'kustomization.yaml': 'resources: [a.yaml]',
    'Chart.yaml': 'apiVersion: v1\nname: chart',
    'values.yaml': 'kind: Service\nservices: {web: !Ref x, db: !If [a, b], other: !Map {a: b}}',
    'patch.json': '[{"op": "remove", "path": "/spec"}]',
    'others.yaml': 'apiVersion: serving.knative.dev/v1\nkind: Service\n---\napiVersion: v1\nkind: ServiceAccount',
  });
  symlinkSync(folder.root, folder.at('deep/loop'));
  symlinkSync('itself.yaml', folder.at('itself.yaml'));
  const { hosts, objects } = await open(folder);
  assert.deepEqual(hosts(), ['a.example.com']);
  assert.deepEqual([...objects.services.values()], []);
});

test('a pipe is read once', async () => {
  const folder = makeFolder({});
  execFileSync('mkfifo', [folder.at('pipe')]);
  const [{ hosts }] = await Promise.all([
    open(folder, { paths: [folder.at('pipe')] }),
    writeFile(folder.at('pipe'), yaml),
  ]);
  assert.deepEqual(hosts(), ['a.example.com']);
});

test('the other kinds reach their collections', async () => {
  const { objects, faults } = await read({
    'all.yaml': `
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: public}, spec: {controller: a.b/c}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ExternalName, externalName: web.test.}}
---
apiVersion: v1
kind: Secret
metadata: {name: s, namespace: shop}
data: {a: YQ==, b: Yg==}
stringData:
  b: |
    text
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {hsts: "false"}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: web-1, labels: {kubernetes.io/service-name: web}}
addressType: FQDN
endpoints: [{addresses: [localhost]}, {addresses: [down.test], conditions: {ready: false}}]`,
  });
  assert.deepEqual(faults(), []);
  assert.deepEqual(objects.namespaces.get('shop'), { labels: { team: 'a' } });
  assert.equal(objects.ingressClasses.get('public').controller, 'a.b/c');
  assert.equal(objects.services.get('default/web').externalName, 'web.test.');
  assert.deepEqual(objects.secrets.get('shop/s'), { data: { a: 'a', b: 'text\n' } });
  assert.deepEqual(objects.configMaps.get('default/c'), { data: { hsts: 'false' } });
  assert.deepEqual(objects.endpointSlices.get('default/web-1').endpoints, [{ address: 'localhost' }]);
});

test('a listed service becomes an Ingress, a Service and a slice for each port', async () => {
  const servers = [
    { address: '127.0.0.1:9001', weight: 3 },
    { address: '[::1]:9001' },
    { address: 'Backend.test:9002' },
    { address: '127.0.0.1:9003', weight: 0 },
  ];
  const list = serviceList({ name: 'shop', path: '/shop/', servers }, { name: 'idle', path: '/', servers: [] });
  const { objects } = await read({ 'any.json': list });
  const { annotations, rules } = objects.ingresses.get('services/shop');
  assert.deepEqual(annotations, { [SERVICES_MARK.annotation]: 'services.json' });
  const backend = { service: 'shop', port: 'http' };
  assert.deepEqual(rules, [{ host: '', paths: [{ path: '/shop/', pathType: 'Prefix', backend }] }]);
  assert.equal(objects.services.get('services/idle').ports[0].name, 'http');
  const slices = [...objects.endpointSlices.values()].map(({ service, ports: [{ name, port }], endpoints }) => {
    return `${service} ${name} ${port}: ${endpoints.map(({ address, weight }) => `${address}*${weight}`)}`;
  });
  assert.deepEqual(slices, ['services/shop http 9001: 127.0.0.1*3,::1*1', 'services/shop http 9002: backend.test*1']);
});

test('locate finds a field, or its nearest parent', async () => {
  const annotated = ingress('b').replace('spec:', '  annotations:\n    example.com/a.b: |\n      text\nspec:');
  const list = serviceList({ name: 'x', path: '/x', servers: [] }, { name: 'y', path: '/y', servers: [] });
  const { source, at } = await read({ 'a.yaml': `${yaml}---\n# b\n${annotated}`, 'services.json': list });
  const lineOf = (field) => source.locate('Ingress', 'default/b', field).line;
  assert.deepEqual(source.locate('Ingress', 'default/b'), { file: at('a.yaml'), line: 19 });
  assert.equal(lineOf('metadata.annotations[example.com/a.b]'), 24);
  assert.equal(lineOf('metadata.annotations[absent]'), 23);
  assert.equal(lineOf('spec.rules[0].http.paths[0].pathType'), 32);
  assert.equal(lineOf('spec.tls[0]'), 26);
  assert.equal(source.locate('Ingress', 'services/y', 'spec.rules[0]').line, 8);
  assert.equal(source.locate('Ingress', 'default/absent'), undefined);
});

test('a merge key wins over what comes before it, as with kubectl', async () => {
  // What kubectl 1.32 makes of each.
  const cases: [data: string, expected: Record<string, string>][] = [
    ['{a: own, <<: {a: one, b: one}}', { a: 'one', b: 'one' }],
    ['{<<: {a: one}, a: own}', { a: 'own' }],
    ['{a: own, <<: [{a: one}, {a: two, b: two}]}', { a: 'one', b: 'two' }],
    ['{<<: {a: one}, <<: {a: two}}', { a: 'two' }],
    ['{<<: {a: own, <<: {a: deep}}}', { a: 'deep' }],
    ['{a: own, !!merge <<: {a: one}}', { a: 'one' }],
    ['{b: &b own, a: own, <<: {a: *b}, c: <<}', { a: 'own', b: 'own', c: '<<' }],
  ];
  const configMap = (data: string, at: number) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c${at}}\ndata: ${data}\n`;
  const { objects, faults } = await read({ 'a.yaml': cases.map(([data], at) => configMap(data, at)).join('---\n') });
  assert.deepEqual(faults(), []);
  assert.deepEqual(
    cases.map((_, at) => objects.configMaps.get(`default/c${at}`)?.data),
    cases.map(([, expected]) => expected),
  );
  assert.match((await read({ 'a.yaml': configMap('{<<: text}', 0) })).faults().join(), /:4: .*only mappings/);
});
