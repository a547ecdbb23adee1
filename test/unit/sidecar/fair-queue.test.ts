import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FairQueue, Overloaded } from '../../../src/sidecar/fair-queue.ts';

/** Each letter is a job of that client. A capital is in another lane of the same client. */
async function runAll(limits, lanes) {
  const queue = new FairQueue(limits);
  const order = [];
  const results = await Promise.allSettled(
    [...lanes].map((lane) => queue.run(lane.toLowerCase(), lane, async () => order.push(lane))),
  );
  const refused = results.flatMap((result, at) => (result.reason instanceof Overloaded ? [at] : []));
  return { order: order.join(''), refused };
}

test('a newcomer goes ahead of a backlog', async () => {
  assert.deepEqual(await runAll({ perLane: 9, total: 9 }, 'aaaab'), { order: 'abaaa', refused: [] });
});

test('a full lane refuses only its own jobs', async () => {
  assert.deepEqual(await runAll({ perLane: 2, total: 9 }, 'aaaab'), { order: 'abaa', refused: [3] });
});

test('in a full queue, the longest lane gives up a place', async () => {
  assert.deepEqual(await runAll({ perLane: 9, total: 3 }, 'aaaab'), { order: 'abaa', refused: [3] });
});

test('a job that fails does not stop the queue', async () => {
  const queue = new FairQueue({ perLane: 9, total: 9 });
  const failing = queue.run('a', 'a', () => Promise.reject(new Error('broken')));
  const next = queue.run('a', 'a', async () => 'done');
  await assert.rejects(failing, /broken/);
  assert.equal(await next, 'done');
});

test("a client's second lane goes ahead of its backlog, and has room of its own", async () => {
  assert.deepEqual(await runAll({ perLane: 2, total: 9 }, 'aaaaA'), { order: 'aAaa', refused: [3] });
});

test('a client that fills the queue through many lanes gives up a place, and does not go first', async () => {
  const queue = new FairQueue({ perLane: 9, total: 4 });
  const order = [];
  const guesses = [1, 2, 3, 4, 5].map((user) => queue.run('guesser', `user${user}`, async () => order.push('guess')));
  const results = await Promise.allSettled([...guesses, queue.run('owner', 'user2', async () => order.push('right'))]);
  assert.deepEqual(order, ['guess', 'right', 'guess', 'guess', 'guess']);
  assert.equal(results.filter(({ reason }) => reason instanceof Overloaded).length, 1);
});
