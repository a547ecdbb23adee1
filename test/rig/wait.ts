import { setTimeout as sleep } from 'node:timers/promises';

/** Ends `until` at once: waiting longer cannot help. */
export class Hopeless extends Error {}

/** Calls `attempt` until it stops throwing; after `ms`, its last error is thrown. */
export async function until<T>(ms: number, attempt: () => T | Promise<T>, everyMs = 100): Promise<T> {
  const deadline = Date.now() + ms;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Hopeless || Date.now() > deadline) throw error;
      await sleep(everyMs);
    }
  }
}

/** Does `work` for every item, at most `width` at a time. No two under way have the same `lane`. */
export async function inParallel<T>(
  width: number,
  items: T[],
  work: (item: T, lane: number) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const worker = async (lane: number): Promise<void> => {
    for (const item of queue) await work(item, lane);
  };
  await Promise.all(Array.from({ length: width }, (_, lane) => worker(lane)));
}
