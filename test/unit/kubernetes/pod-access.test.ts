// A file of its own, since it looks at which modules the process has loaded.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../../../src/kubernetes/connect.ts';
import { scratch } from '../../rig/scratch.ts';

/** client-node is an ES module, which leaves no trace in this cache. Its proxy agent does. */
const hasClientNode = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('hpagent'));

test('a pod does without client-node', async () => {
  for (const name of ['token', 'ca.crt']) writeFileSync(join(scratch, name), name);
  const surroundings = { env: { KUBERNETES_SERVICE_HOST: '::1' }, home: scratch, serviceAccountFolder: scratch };
  await connect({}, surroundings);
  assert.equal(hasClientNode(), false);
  await assert.rejects(connect({ kubeconfig: join(scratch, 'absent') }, surroundings));
  assert.equal(hasClientNode(), true);
});
