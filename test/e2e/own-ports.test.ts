// In a private network, where no other test has Portico's usual ports.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { it } from 'node:test';
import { DEFAULT_PORTS } from '../../src/support/ports.ts';
import { writeFolder } from '../rig/files.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { SYSTEM_PATH } from '../rig/network.ts';
import { assertCleanLog, runPortico } from '../rig/portico.ts';
import { envoyPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';

const START_MS = 60_000;

/** A socket that is closed and opened again gets another inode. */
function inodeListeningOn(port: number): string {
  const args = ['--tcp', '--listening', '--extended', `sport = :${port}`];
  const table = execFileSync('ss', args, { encoding: 'utf8', env: { PATH: SYSTEM_PATH } });
  return /ino:(\d+)/.exec(table)?.[1] ?? assert.fail(`nothing listens on port ${port}`);
}

it('up never lets go of the ports of its probes and page, which a second Portico would take', async (t) => {
  const { health, web } = DEFAULT_PORTS;
  const { http, https } = await freePorts('http', 'https');
  const folder = writeFolder({ 'services.json': '{"services": []}' });
  const portico = runPortico(['up', folder, `--envoy=${envoyPath()}`, `--http-port=${http}`, `--https-port=${https}`]);
  t.after(() => portico.stop());
  const whenChosen = await until(START_MS, () => [health, web].map(inodeListeningOn), 1);

  await until(START_MS, () => {
    portico.assertRunning();
    assert.match(portico.stderr(), /The web page is/);
  });
  assert.deepEqual([health, web].map(inodeListeningOn), whenChosen);
  assert.equal((await fetch(`http://${LOOPBACK}:${health}/readyz`)).status, 200);
  assert.equal((await fetch(`http://${LOOPBACK}:${web}/`)).status, 200);
  assert.equal(await portico.stop(), 0);
  assertCleanLog(portico);
});
