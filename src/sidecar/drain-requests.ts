import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 250;

/** Drains whenever the file appears, and then removes it. It suits a preStop hook that has a shell. */
export async function serveDrainRequests(file: string, drain: () => Promise<unknown>): Promise<never> {
  for (;;) {
    if (existsSync(file)) {
      await drain();
      rmSync(file, { force: true });
    }
    await sleep(POLL_MS, undefined, { ref: false });
  }
}
