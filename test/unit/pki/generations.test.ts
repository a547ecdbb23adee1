import assert from 'node:assert/strict';
import { it } from 'node:test';
import { needsSuccessor, parseGenerations, presented, unexpired } from '../../../src/pki/generations.ts';
import { issueGeneration } from '../../../src/pki/issue.ts';

const NAMES = ['controller.test'];
const LIFETIME = 90;

it('what is presented is always trusted by a pod whose Secret is up to a sixth of the lifetime behind', () => {
  const history = [];
  let generations = [];
  for (let now = 0; now < 5 * LIFETIME; now++) {
    generations = unexpired(generations, now);
    if (needsSuccessor(generations, NAMES, now))
      generations.push({ issued: now, expires: now + LIFETIME, names: NAMES });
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

it("what is stored reads back, and holds the two leaves' keys but not the authority's", async () => {
  const generation = await issueGeneration(NAMES, Date.now(), 60_000);
  const stored = JSON.stringify([generation]);
  assert.deepEqual(parseGenerations(stored), [generation]);
  assert.equal(stored.match(/BEGIN PRIVATE KEY/g)?.length, 2);
  for (const broken of ['', '[]', '{}', '[{"issued":1}]']) assert.deepEqual(parseGenerations(broken), []);
});
