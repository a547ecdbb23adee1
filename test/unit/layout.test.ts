// The source flows one way. docs/architecture.md says what each folder is for.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';

const SOURCE = fileURLToPath(new URL('../../src/', import.meta.url));

/** What each folder may import, besides itself and `support`. A folder comes after all that it imports. */
const ALLOWED = {
  support: '',
  incremental: '',
  regex: '',
  protobuf: '',
  objects: 'incremental',
  kubernetes: 'objects',
  sources: 'incremental objects kubernetes',
  model: 'incremental regex',
  references: 'incremental objects model',
  'route-parts': 'regex model references',
  firewall: 'regex objects model references route-parts',
  policy: 'incremental regex objects model references route-parts firewall',
  ingress: 'incremental regex objects model references route-parts firewall policy',
  gateway: 'incremental regex objects model references route-parts policy',
  translation: 'incremental objects sources model references route-parts policy ingress gateway',
  xds: 'incremental protobuf model',
  envoy: 'incremental regex protobuf model xds',
  pki: 'objects kubernetes model xds',
  'write-back': 'incremental objects kubernetes model',
  provision: 'incremental objects kubernetes sources model gateway pki write-back',
  admission: 'incremental objects model ingress translation pki',
  monitoring: 'incremental model xds',
  answers:
    'incremental regex objects kubernetes sources model references route-parts firewall policy ingress gateway translation xds envoy pki',
  web: 'incremental sources model xds answers',
  sidecar: 'monitoring',
  controller:
    'incremental objects kubernetes sources model references ingress gateway translation xds envoy pki write-back provision admission monitoring answers web',
  launch: 'ingress gateway translation envoy pki monitoring sidecar controller',
  cli: 'objects ingress gateway translation answers sidecar controller launch',
};

/** The answers about what only Ingresses have: classes, annotations, and rules that never reach the model. */
const ABOUT_INGRESSES = /^answers\/(check|convert|list|survey|ingresses)\//;

const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, text: readFileSync(join(SOURCE, path), 'utf8') }));

const folderOf = (path: string): string => path.split('/')[0];

const imports = files.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, target]) => ({
    from: path,
    to: join(dirname(path), target),
  })),
);

const spelt = (found: typeof imports): string[] => found.map(({ from, to }) => `${from} imports ${to}`);

it('the table has every folder, in the order of the flow', () => {
  const folders = Object.keys(ALLOWED);
  assert.deepEqual(folders.toSorted(), [...new Set(files.map(({ path }) => folderOf(path)))].sort());
  for (const [at, folder] of folders.entries()) {
    const later = folders.slice(at).filter((other) => ALLOWED[folder].split(' ').includes(other));
    assert.deepEqual(later, [], `${folder} may import these, which come after it`);
  }
});

it('each folder imports only what the table allows', () => {
  const isAllowed = ({ from, to }) =>
    [folderOf(from), 'support', ...ALLOWED[folderOf(from)].split(' ')].includes(folderOf(to));
  assert.ok(imports.length > files.length);
  assert.deepEqual(spelt(imports.filter((one) => !isAllowed(one))), []);
});

it('the other answers read the model, and not the Ingresses', () => {
  const fromAnswers = imports.filter(({ from }) => folderOf(from) === 'answers' && !ABOUT_INGRESSES.test(from));
  assert.deepEqual(spelt(fromAnswers.filter(({ to }) => folderOf(to) === 'ingress')), []);
});

it('the model and what is below it know nothing of nginx or Ingresses', () => {
  const below = files.filter(({ path }) => ['incremental', 'model', 'envoy', 'xds'].includes(folderOf(path)));
  assert.deepEqual(
    below.filter(({ text }) => /nginx|ingress/i.test(text)).map(({ path }) => path),
    [],
  );
});

it('an exported name has one meaning', () => {
  const homes = new Map<string, string[]>();
  // Envoy's API has names of its own.
  for (const { path, text } of files.filter(({ path }) => path !== 'envoy/api/generated.ts')) {
    const declarations = text.matchAll(
      /^export (?:abstract |async )?(?:function\*?|class|const|interface|type) (\w+)/gm,
    );
    for (const name of new Set([...declarations].map(([, found]) => found)))
      homes.set(name, [...(homes.get(name) ?? []), path]);
  }
  assert.deepEqual(
    [...homes].filter(([, paths]) => paths.length > 1),
    [],
  );
});

it('the files that the architecture page names exist', () => {
  const page = readFileSync(new URL('../../docs/architecture.md', import.meta.url), 'utf8');
  const named = [...page.matchAll(/`(?:src\/)?((?!test\/)[\w/-]+\.ts)`/g)].map(([, path]) => path);
  assert.ok(named.length > 0);
  assert.deepEqual(
    named.filter((name) => !files.some(({ path }) => `/${path}`.endsWith(`/${name}`))),
    [],
  );
});
