import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { it } from 'node:test';
import { serveDrainPipe } from '../../../src/sidecar/drain-pipe.ts';
import { scratch } from '../../rig/scratch.ts';
import { until } from '../../rig/wait.ts';

it('drains once for each reader, also one that leaves early or is slow to close', async () => {
  const path = join(scratch, 'drain.json');
  const drains: (() => void)[] = [];
  void serveDrainPipe(path, () => new Promise<void>((finish) => drains.push(finish)));
  async function askForDrain(number: number) {
    await until(10_000, () => assert.ok(existsSync(path)));
    const reader = await open(path);
    await until(10_000, () => assert.equal(drains.length, number));
    return reader;
  }

  const slow = await askForDrain(1);
  drains[0]();
  assert.equal(await slow.readFile('utf8'), '{}');
  assert.equal(drains.length, 1);

  const impatient = await askForDrain(2);
  await Promise.all([slow.close(), impatient.close()]);
  drains[1]();
  await new Promise(setImmediate);

  const last = await askForDrain(3);
  drains[2]();
  assert.equal(await last.readFile('utf8'), '{}');
  await last.close();
});
