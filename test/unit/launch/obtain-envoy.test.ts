import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { obtainEnvoy } from '../../../src/launch/obtain-envoy.ts';
import { scratch } from '../../rig/scratch.ts';

let home = '';
beforeEach(() => {
  home = mkdtempSync(join(scratch, 'home-'));
  Object.assign(process.env, { ENVOY: '', PATH: `${home}/first:${home}/second`, XDG_CACHE_HOME: home });
});

const reporting = (version) => `#!/bin/sh\necho "envoy  version: 9e55/${version}/Clean/RELEASE/BoringSSL"\n`;

function install(folder, script) {
  mkdirSync(join(home, folder));
  writeFileSync(join(home, folder, 'envoy'), script, { mode: 0o755 });
  return join(home, folder, 'envoy');
}

async function serve(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test('the flag comes before $ENVOY, and that before PATH', async () => {
  const onPath = install('first', reporting('1.40.0'));
  assert.equal(await obtainEnvoy(), onPath);
  process.env.ENVOY = install('variable', reporting('1.41.0-dev'));
  assert.equal(await obtainEnvoy(), process.env.ENVOY);
  const path = install('flag', reporting('2.0.0'));
  assert.equal(await obtainEnvoy({ path }), path);
});

test('an old Envoy on PATH is passed over with a note', async () => {
  install('first', reporting('1.39.9'));
  const newer = install('second', reporting('1.40.2'));
  const notes = [];
  assert.equal(await obtainEnvoy({ log: (line) => notes.push(line) }), newer);
  assert.match(notes.join(), /first\/envoy, which is Envoy 1\.39/);
});

test('a named binary that will not do is an error', async () => {
  await assert.rejects(obtainEnvoy({ path: install('old', reporting('1.4.0')) }), /--envoy: .* needs 1\.40 or later/);
  await assert.rejects(obtainEnvoy({ path: install('other', '#!/bin/sh\n') }), /does not report an Envoy version/);
  process.env.ENVOY = join(home, 'absent');
  await assert.rejects(obtainEnvoy(), /\$ENVOY: .*absent does not exist/);
});

const skip = `${process.platform}-${process.arch}` !== 'linux-x64' && 'the digest is known only for Linux on x86-64';

test('a download with the wrong digest is neither run nor kept', { skip }, async (t) => {
  const releaseUrl = await serve(t, (_, response) => response.end(`${reporting('1.40.0')}: > ${home}/ran\n`));
  await assert.rejects(obtainEnvoy({ releaseUrl }), /not the official 8aa137a7/);
  assert.equal(existsSync(join(home, 'ran')), false);
  assert.deepEqual(readdirSync(join(home, 'portico')), []);
});

test('a failed download names its address and the way round it', { skip }, async (t) => {
  const releaseUrl = await serve(t, (_, response) => response.writeHead(404).end());
  await assert.rejects(obtainEnvoy({ releaseUrl }), /envoy-1\.40\.0-linux-x86_64: the server answered 404.*--envoy/);
});
