import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { RequestPace } from '../../../src/answers/compare/pace.ts';

test('turns are spaced evenly, and a pause saves none up', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const pace = new RequestPace(4);
  let turns = 0;
  const turnsAfter = async (ms: number): Promise<number> => {
    t.mock.timers.tick(ms);
    await nextTurn();
    return turns;
  };
  await turnsAfter(10_000);
  for (let at = 0; at < 5; at++) void pace.turn().then(() => turns++);
  assert.deepEqual(
    [await turnsAfter(0), await turnsAfter(249), await turnsAfter(1), await turnsAfter(9000)],
    [1, 1, 2, 3],
  );
});
