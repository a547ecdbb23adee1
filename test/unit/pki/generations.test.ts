import assert from 'node:assert/strict';
import { it } from 'node:test';
import { generationsIn, needsSuccessor, presented, storedEntriesOf, unexpired } from '../../../src/pki/generations.ts';
import { issueGeneration } from '../../../src/pki/issue.ts';

const NAMES = ['controller.test'];
const LIFETIME = 90;

it('what is presented is always trusted by a pod whose Secret is up to a sixth of the lifetime behind', () => {
  const history = [];
  let generations = [];
  for (let now = 0; now < 5 * LIFETIME; now++) {
    generations = unexpired(generations, now);
    if (needsSuccessor(generations, NAMES, now))
      generations.push({ issued: now, expires: now + LIFETIME, names: NAMES, authorityKey: 'key' });
    const current = { trusted: [...generations], shown: presented(generations, NAMES, now) };
    history.push(current);
    const stale = history[Math.max(0, now - LIFETIME / 6)];
    assert.ok(stale.trusted.includes(current.shown), `the pod distrusts the controller at ${now}`);
    assert.ok(current.trusted.includes(stale.shown), `the controller distrusts the pod at ${now}`);
  }
  assert.equal(new Set(history.map(({ shown }) => shown)).size, 10);
});

it('a new name gets a certificate that is presented at once', () => {
  const old = { issued: 0, expires: LIFETIME, names: ['old.test'] };
  const fresh = { issued: 20, expires: 20 + LIFETIME, names: NAMES };
  assert.equal(needsSuccessor([old], NAMES, 20), true);
  assert.equal(presented([old, fresh], NAMES, 20), fresh);
});

it("what is stored reads back, with the authority's key apart from what 0.1.0 rewrites", async () => {
  const generation = await issueGeneration(NAMES, Date.now(), 60_000);
  const entries = storedEntriesOf([generation]);
  assert.deepEqual(generationsIn(entries, []), [generation]);
  assert.deepEqual(Object.keys(JSON.parse(entries['generations.json'])[0]), [
    'issued',
    'expires',
    'names',
    'authority',
    'server',
    'client',
  ]);
  for (const broken of ['', '[]', '{}', '[{"issued":1}]']) {
    assert.deepEqual(generationsIn({ ...entries, 'generations.json': broken }, [generation]), []);
  }
});

it('what a replica remembers replaces what has been wiped', async () => {
  const generation = await issueGeneration(NAMES, Date.now(), 60_000);
  const { 'generations.json': withoutKeys } = storedEntriesOf([generation]);
  assert.deepEqual(generationsIn({}, [generation]), [generation]);
  assert.deepEqual(generationsIn({ 'generations.json': withoutKeys }, [generation]), [generation]);
});

it("a generation without its authority's key gets a successor at once, and is still presented", () => {
  const old = { issued: 0, expires: LIFETIME, names: NAMES };
  const fresh = { issued: 1, expires: 1 + LIFETIME, names: NAMES, authorityKey: 'key' };
  assert.equal(needsSuccessor([old], NAMES, 1), true);
  assert.equal(needsSuccessor([old, fresh], NAMES, 2), false);
  assert.equal(presented([old, fresh], NAMES, 2), old);
});
