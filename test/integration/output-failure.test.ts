import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, openSync } from 'node:fs';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { PORTICO } from '../rig/portico.ts';

const SHOP = fileURLToPath(new URL('../../examples/shop.yaml', import.meta.url));
const COMMANDS = [['render', SHOP], ['check', SHOP], ['list', SHOP], ['bootstrap'], ['--help']];

it('says in one line that standard output is full', { skip: !existsSync('/dev/full') }, () => {
  const full = openSync('/dev/full', 'w');
  for (const command of COMMANDS) {
    const options = { stdio: ['ignore', full, 'pipe'], encoding: 'utf8' };
    const { status, stderr } = spawnSync(process.execPath, [PORTICO, ...command], options);
    assert.match(stderr, /^Cannot write to standard output \(ENOSPC.*\n$/, command[0]);
    assert.equal(status, 2, command[0]);
  }
});
