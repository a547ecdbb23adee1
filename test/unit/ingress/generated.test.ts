import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';

const cwd = fileURLToPath(new URL('../../..', import.meta.url));

for (const script of ['scripts/generate-docs.ts', 'scripts/generate-api-types.ts', 'scripts/generate-crd.ts']) {
  it(`what ${script} writes is current`, () => {
    const { status, stderr } = spawnSync(process.execPath, ['--import=tsx', script, '--check'], {
      cwd,
      encoding: 'utf8',
    });
    assert.equal(status, 0, stderr);
  });
}
