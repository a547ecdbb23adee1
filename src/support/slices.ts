import { setImmediate as nextTurn } from 'node:timers/promises';

/** The longest that such work holds the event loop, so that probes are answered meanwhile. */
const SLICE_MS = 25;

/** Runs work that yields wherever it may be paused, and lets the event loop turn every few milliseconds. */
export async function inSlices(work: Iterable<unknown>): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const _pause of work) {
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
