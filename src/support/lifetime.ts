import { messageOf } from './errors.ts';
import type { Logger } from './log.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Lifetime {
  /** Registers a step of the shutdown. The steps run in reverse, one after another. */
  defer(cleanUp: () => unknown): void;
  /** Ends the command with this error, unless it is already ending. */
  fail(error: unknown): void;
}

/** Runs `start`, then waits for a signal or a failure, either of which may come first. A second signal ends it at once. */
export async function runUntilStopped(log: Logger, start: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  const cleanUps: (() => unknown)[] = [];
  try {
    const signal = await new Promise<NodeJS.Signals>((resolve, fail) => {
      let signals = 0;
      for (const name of SIGNALS) process.on(name, () => (++signals === 1 ? resolve(name) : process.exit(1)));
      start({ defer: (cleanUp) => cleanUps.push(cleanUp), fail }).catch(fail);
    });
    log.info(`Stopping on ${signal}`);
  } finally {
    for (let cleanUp = cleanUps.pop(); cleanUp; cleanUp = cleanUps.pop()) {
      try {
        await cleanUp();
      } catch (error) {
        log.warn(`A step of the shutdown failed: ${messageOf(error)}`);
      }
    }
  }
  // `start` may still be under way.
  process.exit(0);
}
