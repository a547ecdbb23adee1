import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { test } from 'node:test';
import { FileFaults } from '../../../src/sources/files/faults.ts';
import { MAX_NESTING } from '../../../src/sources/files/limits.ts';
import { MAX_FILE_BYTES } from '../../../src/support/text-files.ts';
import { ingress, makeFolder, open, read, serviceList } from './files-fixture.ts';

const edited = (from, to) => ingress('a').replace(from, to);
const manifest = (kind, rest, version = 'v1') => `apiVersion: ${version}\nkind: ${kind}\nmetadata: {name: a}\n${rest}`;
const slice = (rest) => manifest('EndpointSlice', rest, 'discovery.k8s.io/v1');
const listed = (server) => serviceList({ name: 'a', path: '/', servers: [{ address: 'a.test:80', ...server }] });
const empty = (name, path) => ({ name, path, servers: [] });
const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');

const YAML_FAULTS = [
  [ingress('a', 'A.example.com'), '7: spec.rules[0].host: "A.example.com" is not a host name. Use a lower-case'],
  [ingress('a', '10.0.0.1'), '7: spec.rules[0].host: "10.0.0.1" is not a host name.'],
  [ingress('a', 'a.*.com'), '7: spec.rules[0].host: "a.*.com" is not a host name.'],
  [ingress('A', 'a.com'), '4: metadata.name: "A" is not a valid name.'],
  [edited('80', '65536'), '16: spec.rules[0].http.paths[0].backend.service.port.number: 65536 is not a port.'],
  [edited('number: 80', '{}'), '15: spec.rules[0].http.paths[0].backend.service.port: needs either'],
  [edited('Prefix', 'prefix'), '11: spec.rules[0].http.paths[0].pathType: "prefix" is not a known value.'],
  [edited('pathType: Prefix', ''), '10: spec.rules[0].http.paths[0].pathType: is missing. Use one of'],
  [edited('path: /', 'path: /a//b'), '10: spec.rules[0].http.paths[0].path: "/a//b" may not contain "//".'],
  [edited('rules', 'rulez'), '6: spec.rulez: unknown field. Did you mean "rules"?'],
  [edited('spec:', '  anotations: {}\nspec:'), '5: metadata.anotations: unknown field. Did you mean "annotations"?'],
  [
    edited('spec:', '  annotations: {a.b/c: true}\nspec:'),
    '5: metadata.annotations[a.b/c]: must be text, not a boolean. Put',
  ],
  [edited('networking.k8s.io/v1', 'extensions/v1beta1'), '1: apiVersion: extensions/v1beta1 was removed in'],
  [edited('networking.k8s.io/v1', 'networking.k8s.io'), '1: apiVersion: "networking.k8s.io" has no Ingress.'],
  [edited('Ingress', 'ingress'), '2: kind: "ingress" is not a kind. Did you mean "Ingress"?'],
  [edited('Ingress', 'Ｉｎｇｒｅｓｓ'), '2: kind: "Ｉｎｇｒｅｓｓ" is not a kind.'],
  [`${ingress('b')}---\nkey: [\n---\n${ingress('c')}`, '18: invalid YAML:'],
  [edited('kind: Ingress', ''), '1: kind: is missing.'],
  [edited('  name: a', '\tname: a'), '4: invalid YAML:'],
  [Buffer.from(edited('path: /', 'path: /für'), 'latin1'), '10: is not valid UTF-8.'],
  [Buffer.from(edited('path: /', 'path: "/a #für"'), 'latin1'), '10: is not valid UTF-8.'],
  [Buffer.from(ingress('a'), 'utf16le'), '1: has a zero byte, as UTF-16 without a byte-order mark does. Save the'],
  [Buffer.from(ingress('a'), 'utf16le').swap16(), '1: has a zero byte'],
  ['---\n\napiVers', '3: holds bare text'],
  [manifest('ConfigMap', 'data: {hsts: 1}'), '4: data[hsts]: must be text, not a number.'],
  [manifest('Service', 'spec: {ports: [{port: "80"}]}'), '4: spec.ports[0].port: "80" is not a port.'],
  [manifest('Service', 'spec: {type: ExternalName}'), '4: spec.externalName: is missing.'],
  [
    slice('addressType: IPv4\nendpoints:\n- addresses: [a.test]'),
    '6: endpoints[0].addresses[0]: "a.test" is not an IPv4',
  ],
  [`a0: &a0 [x]\n${bomb}`, '2: aliases expand to more than 1,000,000 values.'],
  ['kind: List\nitems: &a [*a]', '2: aliases expand'],
  ['['.repeat(100_000), `1: nests more than ${MAX_NESTING} levels deep.`],
];

const JSON_FAULTS = [
  ['', '1: is empty'],
  [listed({ weight: 'banana' }), '9: services[0].servers[0].weight: "banana" is not a weight. Use a whole number'],
  [listed({ weight: 1.5 }), '9: services[0].servers[0].weight: 1.5 is not a weight.'],
  [listed({ weight: -1 }), '9: services[0].servers[0].weight: -1 is not a weight.'],
  [listed({ wieght: 1 }), '9: services[0].servers[0].wieght: unknown field. Did you mean "weight"?'],
  ...['a.test', 'a.test:0', '::1:80', '10.0.0.256:80', 'http://a.test:80'].map((address) => [
    listed({ address }),
    `8: services[0].servers[0].address: "${address}" is not an address.`,
  ]),
  [serviceList(empty('a', 'a')), '5: services[0].path: "a" is not an absolute path.'],
  [serviceList(empty('a', '/a'), empty('a', '/b')), '9: services[1].name: "a" is also at services[0].name.'],
  [serviceList(empty('a', '/a'), empty('b', '/a/')), '10: services[1].path: "/a/" is also at services[0].path.'],
  [listed({}).replace('services', 'servces'), '1: services: is missing.'],
  [listed({}).replace('"a",', '"a"'), '5: invalid JSON: comma expected.'],
  [listed({}).slice(0, 40), '4: invalid JSON:'],
  ['['.repeat(2 ** 20) + ']'.repeat(2 ** 20), `1: nests more than ${MAX_NESTING} levels deep.`],
];

for (const [file, faults] of Object.entries({ 'a.yaml': YAML_FAULTS, 'a.json': JSON_FAULTS })) {
  for (const [contents, beginning] of faults) {
    test(`${file}:${beginning}`, async () => {
      const expected = `${file}:${beginning}`;
      const [first] = (await read({ [file]: contents })).faults();
      assert.equal(first?.slice(0, expected.length), expected);
    });
  }
}

test("no fault quotes a Secret's value", async () => {
  const values = [
    '*hunter2',
    '!hunter2',
    '!hunter2! x',
    '!!hunter2',
    '!hun^ter2',
    '"hunter2',
    'hunter2: x',
    '[hunter2]',
  ];
  const bodies = [
    ...values.map((value) => `stringData:\n  key: ${value}`),
    'data: {key: hunter2}',
    'data: hunter2',
    'data: {key: 2222}',
    'stringData: {user=hunter2}',
  ];
  for (const body of bodies) {
    const faults = (await read({ 'a.yaml': manifest('Secret', body) })).faults();
    assert.equal(faults.length, 1, body);
    assert.doesNotMatch(faults[0], /ter2|2222/);
  }
  const json = await read({ 'a.json': '{"kind": "Secret", "stringData": {"key": hunter2}}' });
  assert.doesNotMatch(json.faults()[0], /ter2/);
});

test('the allowance for aliases is shared by the documents of a file', async () => {
  const document = `a0: &a0 [x]\n${bomb.split('\n').slice(0, 5).join('\n')}\n---\n`;
  assert.deepEqual((await read({ 'a.yaml': document })).faults(), []);
  assert.match((await read({ 'a.yaml': document.repeat(1000) })).faults().join(), /^[^,]*aliases expand/);
});

test('start rejects with every fault, and a tolerant start loads the rest', async () => {
  const folder = makeFolder({
    'a.yaml': `${ingress('a')}---\n${ingress('b', 'B')}`,
    'c.yaml': `# again\n${ingress('a', 'other.example.com')}`,
    'huge.yaml': '',
  });
  truncateSync(folder.at('huge.yaml'), MAX_FILE_BYTES + 1);
  const paths = [folder.root, folder.at('absent')];
  await assert.rejects(open(folder, { paths }), (error) => error instanceof FileFaults && error.faults.length === 4);

  const { hosts, faults } = await open(folder, { paths, tolerant: true });
  assert.deepEqual(hosts(), ['a.example.com']);
  assert.deepEqual(faults().slice(1), [
    'c.yaml:2: Ingress default/a is also defined, differently, at a.yaml:1. Remove or rename one of them.',
    'huge.yaml: is larger than 64 MiB. Split it into several files.',
    'absent: does not exist. Check the path.',
  ]);
});
