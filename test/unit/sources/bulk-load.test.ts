import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BulkLoad } from '../../../src/sources/cluster/bulk-load.ts';
import { silentLogger } from '../../../src/support/log.ts';

const NAMES = Array.from({ length: 300 }, (_, index) => `s${index}`);
const never = () => new Promise(() => {});

/** A load for which all of `NAMES` wait. */
function loadWith(list) {
  const answered: string[] = [];
  const scope = { resource: { plural: 'secrets' }, options: {} };
  const load = new BulkLoad({ client: { list }, log: silentLogger }, scope, (key) => answered.push(key));
  for (const name of NAMES) load.include(`shop/${name}`);
  return { load, answered };
}

test('single fetches go on once the first page is in', async () => {
  const { load, answered } = loadWith(async function* () {
    await new Promise(setImmediate);
    yield { items: NAMES.slice(0, 50).map((name) => ({ metadata: { namespace: 'shop', name } })) };
    await never();
  });
  await load.startIfWorthwhile();
  assert.equal(answered.length, 50);
});

test('a list that hangs does not stop single fetches', async () => {
  const { load, answered } = loadWith(async function* () {
    yield await never();
  });
  await load.startIfWorthwhile();
  assert.deepEqual(answered, []);
});
