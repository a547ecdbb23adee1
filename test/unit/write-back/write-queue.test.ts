import assert from 'node:assert/strict';
import { test } from 'node:test';
import { silentLogger } from '../../../src/support/log.ts';
import { createWriteQueue } from '../../../src/write-back/write-queue.ts';
import { until } from '../../rig/wait.ts';

/** A queue that records its writes. `during` runs inside each, and is told how many there have been. */
function queueOf(concurrency: number, during: (key: string, count: number) => unknown = () => {}) {
  const written: string[] = [];
  const write = async (key: string) => void (await during(key, written.push(key)));
  const queue = createWriteQueue({ log: silentLogger, subject: 'the key', concurrency, write });
  return { queue, written, drained: () => until(10_000, () => assert.equal(queue.size, 0), 5) };
}

test('a key waits once, and live keys go ahead of the backlog', async () => {
  const { queue, written, drained } = queueOf(1);
  for (const key of ['a', 'b', 'c', 'a']) queue.addToBacklog(key);
  for (const key of ['x', 'c', 'x']) queue.add(key);
  queue.addToBacklog('x');
  assert.deepEqual(written, []);
  await drained();
  assert.deepEqual(written, ['x', 'c', 'a', 'b']);
});

test('a write gives way to the change that caused it', async () => {
  const { queue, written, drained } = queueOf(1);
  const soon = new Promise((resolve) => setTimeout(() => resolve([...written]), 5));
  queue.add('a');
  assert.deepEqual(await soon, []);
  await drained();
  assert.deepEqual(written, ['a']);
});

test('a burst of live keys does not hold up the one after it', async () => {
  const { queue, written, drained } = queueOf(1);
  for (let index = 0; index < 5000; index++) queue.add(`burst-${index}`);
  queue.add('urgent');
  await drained();
  assert.equal(written.length, 5001);
  assert.ok(written.indexOf('urgent') < 100, 'it waited for the burst');
});

test('concurrency is bounded, and a key added while it runs runs again afterwards', async () => {
  const running: string[] = [];
  const overlaps: string[] = [];
  const { queue, written, drained } = queueOf(2, async (key, count) => {
    running.push(key);
    overlaps.push(running.join(''));
    if (count === 1) queue.add(key);
    await new Promise(setImmediate);
    running.splice(running.indexOf(key), 1);
  });
  for (const key of ['a', 'b', 'c']) queue.add(key);
  await drained();
  assert.deepEqual(written, ['a', 'b', 'c', 'a']);
  assert.deepEqual(overlaps, ['a', 'ab', 'bc', 'ca']);
});

test('a failure is retried without holding up other keys', async () => {
  const { queue, written, drained } = queueOf(1, (_, count) => assert.notEqual(count, 1));
  for (const key of ['a', 'b']) queue.add(key);
  await drained();
  assert.deepEqual(written, ['a', 'b', 'a']);
});

test('clearing ends the waiting and the retries', async () => {
  const { queue, written, drained } = queueOf(1, () => {
    queue.clear();
    throw new Error('refused');
  });
  for (const key of ['a', 'b']) queue.add(key);
  queue.addAfter('c', 60_000);
  await drained();
  assert.deepEqual(written, ['a']);
});
