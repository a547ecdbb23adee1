import assert from 'node:assert/strict';
import { appendFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { load } from 'js-yaml';
import { readDocuments } from '../../../src/sources/files/document.ts';
import { until } from '../../rig/wait.ts';
import { ingress, makeFolder, open, serviceList } from './files-fixture.ts';

const eventually = (check) => until(15_000, check, 5);

async function watching(t, folder, path = '') {
  const opened = await open(folder, { watch: true, paths: [folder.at(path)] });
  t.after(() => opened.source.stop());
  const serves = (...hosts) => eventually(() => assert.deepEqual(opened.hosts(), hosts));
  const warns = (pattern) => eventually(() => assert.match(opened.warnings.join('\n'), pattern));
  /** Waits until the removals that were pending have happened, by causing a later one. */
  const outlastGrace = async () => {
    folder.write('marker.yaml', ingress('marker'));
    await eventually(() => assert.notEqual(opened.objects.ingresses.get('default/marker'), undefined));
    rmSync(folder.at('marker.yaml'));
    await eventually(() => assert.equal(opened.objects.ingresses.get('default/marker'), undefined));
    return opened.changes.filter((change) => !change.includes('marker'));
  };
  return { ...opened, serves, warns, outlastGrace };
}

function swapLink({ at }, target, link) {
  symlinkSync(target, at('.next'));
  renameSync(at('.next'), at(link));
}

for (const path of ['', 'a.yaml']) {
  test(`edits in place and by rename apply to a ${path ? 'file' : 'folder'}`, async (t) => {
    const { write, at, serves } = await watching(t, makeFolder({ 'a.yaml': ingress('a', 'v0') }), path);
    for (const round of [1, 2]) {
      write('a.yaml', ingress('a', `written${round}`));
      await serves(`written${round}`);
      write('a.tmp', ingress('a', `renamed${round}`));
      renameSync(at('a.tmp'), at('a.yaml'));
      await serves(`renamed${round}`);
    }
  });
}

for (const path of ['mount', 'mount/a.yaml', 'mount/..data', 'mount/..data/a.yaml']) {
  test(`a symlink swap applies to ${path}`, async (t) => {
    const folder = makeFolder({ 'mount/..v0/a.yaml': ingress('a', 'v0') });
    symlinkSync('..v0', folder.at('mount/..data'));
    symlinkSync('..data/a.yaml', folder.at('mount/a.yaml'));
    const { serves, changes } = await watching(t, folder, path);
    for (const version of [1, 2]) {
      folder.write(`mount/..v${version}/a.yaml`, ingress('a', `v${version}`));
      swapLink(folder, `..v${version}`, 'mount/..data');
      rmSync(folder.at(`mount/..v${version - 1}`), { recursive: true });
      await serves(`v${version}`);
    }
    folder.write('mount/..v2/a.yaml', ingress('a', 'v3'));
    await serves('v3');
    assert.deepEqual(changes, Array(3).fill('ingresses default/a set'));
  });
}

/** Puts off the periodic scan for good, so that only an event can bring a change. */
function withoutPolling(t) {
  const real = setTimeout;
  t.mock.method(globalThis, 'setTimeout', (run, ms) => real(run, ms >= 2000 ? 2 ** 30 : ms));
}

for (const path of ['current', 'current/conf', 'current/conf/a.yaml', 'linking']) {
  test(`a link that is turned to a new release is noticed at once through ${path}`, async (t) => {
    withoutPolling(t);
    const folder = makeFolder({ 'v0/conf/a.yaml': ingress('a', 'v0'), 'linking/notes.txt': '' });
    symlinkSync('v0', folder.at('current'));
    symlinkSync('../current/conf', folder.at('linking/conf'));
    const { serves } = await watching(t, folder, path);
    folder.write('v1/conf/a.yaml', ingress('a', 'v1'));
    swapLink(folder, 'v1', 'current');
    await serves('v1');
    folder.write('v1/conf/a.yaml', ingress('a', 'edited'));
    await serves('edited');
  });
}

for (const path of ['live', 'live/conf']) {
  test(`a folder that is replaced is noticed at once through ${path}`, async (t) => {
    withoutPolling(t);
    const folder = makeFolder({ 'live/conf/a.yaml': ingress('a', 'v0'), 'next/conf/a.yaml': ingress('a', 'v1') });
    const { serves } = await watching(t, folder, path);
    renameSync(folder.at('live'), folder.at('old'));
    renameSync(folder.at('next'), folder.at('live'));
    await serves('v1');
    folder.write('live/conf/a.yaml', ingress('a', 'edited'));
    await serves('edited');
  });
}

test('new files and folders are picked up, and deleted ones dropped', async (t) => {
  const { write, at, serves } = await watching(t, makeFolder({ 'root/a.yaml': ingress('a', 'a') }), 'root');
  write('root/new/deep/b.yaml', ingress('b', 'b'));
  await serves('a', 'b');
  renameSync(at('root/new'), at('elsewhere'));
  await serves('a');
  rmSync(at('root'), { recursive: true });
  await serves();
  write('root/c.yaml', ingress('c', 'c'));
  await serves('c');
});

test('a faulty, emptied or briefly missing file keeps its objects while other edits apply', async (t) => {
  const files = await watching(t, makeFolder({ 'a.yaml': ingress('a', 'a') }));
  files.write('a.yaml', ingress('a', 'Bad'));
  await files.warns(/a\.yaml:7: spec\.rules\[0\]\.host: "Bad".*last good contents/);
  files.write('a.yaml', '');
  await files.warns(/a\.yaml:1: is empty/);
  assert.deepEqual(await files.outlastGrace(), []);

  rmSync(files.at('a.yaml'));
  await files.warns(/a\.yaml is gone/);
  files.write('a.yaml', '{');
  await files.warns(/invalid YAML/);
  assert.deepEqual(await files.outlastGrace(), []);
  assert.equal(files.warnings.filter((warning) => warning.includes('invalid YAML')).length, 1);

  files.write('a.yaml', ingress('a', 'mended'));
  await files.serves('mended');
  assert.deepEqual(files.faults(), []);
  files.write('a.yaml', '# nothing\n');
  await files.serves();
});

test('the valid first part of a save is not applied, unless it stays', async (t) => {
  const [start, end] = [ingress('a', 'a'), '    - host: second\n'];
  const files = await watching(t, makeFolder({ 'a.yaml': start + end }));
  files.write('a.yaml', start);
  files.write('b.yaml', ingress('b', 'b'));
  await files.serves('a', 'b');
  appendFileSync(files.at('a.yaml'), end);
  assert.deepEqual(await files.outlastGrace(), ['ingresses default/b set']);

  files.write('a.yaml', start);
  await eventually(() => assert.equal(files.objects.ingresses.get('default/a').rules.length, 1));
});

test('an object that moves between files never goes away', async (t) => {
  const files = await watching(t, makeFolder({ 'a.yaml': ingress('a', 'a') }));
  files.write('a.yaml', ingress('b', 'b'));
  await files.serves('a', 'b');
  files.write('c.yaml', ingress('a', 'a'));
  await eventually(() => assert.equal(files.source.locate('Ingress', 'default/a')?.file, files.at('c.yaml')));
  renameSync(files.at('c.yaml'), files.at('d.yaml'));
  assert.deepEqual(await files.outlastGrace(), ['ingresses default/b set']);
});

test('a second, different definition waits for the first to go', async (t) => {
  const files = await watching(t, makeFolder({ 'z.yaml': ingress('a', 'old') }));
  files.write('a.yaml', ingress('a', 'new'));
  await files.warns(/a\.yaml:1: Ingress default\/a is also defined, differently, at z\.yaml:1/);
  await files.serves('old');
  rmSync(files.at('z.yaml'));
  await files.serves('new');
  assert.deepEqual(await files.outlastGrace(), ['ingresses default/a set']);
});

test('a removed server goes in the same batch as the edit, which touches no other service', async (t) => {
  const service = (name, ...ports) => {
    return { name, path: `/${name}`, servers: ports.map((port) => ({ address: `127.0.0.1:${port}` })) };
  };
  const files = await watching(t, makeFolder({ 'services.json': serviceList(service('a', 1, 2), service('b', 1)) }));
  files.write('services.json', serviceList(service('c'), service('a', 1), service('b', 1)));
  await eventually(() => assert.notDeepEqual(files.changes, []));
  assert.deepEqual(files.changes, [
    'ingresses services/c set',
    'services services/c set',
    'endpointSlices services/a-2 removed',
  ]);
});

test('an edit parses only the documents that it changes, and renumbers the rest', () => {
  const before = readDocuments('a.yaml', `${ingress('a')}---\n${ingress('b')}`, []);
  const after = readDocuments('a.yaml', `# edited\n${ingress('a')}---\n${ingress('b')}`, before);
  assert.notEqual(after[0], before[0]);
  assert.equal(after[1], before[1]);
  assert.equal(after[1].locate(['kind']).line, 20);
});

test('a key that is given twice takes its last value, with a warning at the start and after an edit', async (t) => {
  const twice = (name) => ingress(name, 'first.test').replace('      http:', `      host: ${name}.test\n      http:`);
  const json = JSON.stringify(load(ingress('j', 'j.test')), null, 1).replace('"spec"', '"spec": {"tls": 1},\n"spec"');
  const folder = makeFolder({ 'a.yaml': `${ingress('fine', 'fine.test')}---\n${twice('a')}`, 'j.json': json });
  const files = await watching(t, folder);
  await files.serves('a.test', 'fine.test', 'j.test');
  await files.warns(/^a\.yaml:25: spec\.rules\[0\]\.host: is given more than once/m);
  await files.warns(/^j\.json:8: spec: is given more than once/m);

  folder.write('a.yaml', ingress('lost', 'lost.test') + ingress('b', 'b.test'));
  await files.serves('b.test', 'j.test');
  await files.warns(/^a\.yaml:18: kind: .* put a line "---" between them/m);
  assert.deepEqual(files.faults(), []);
});
