import { existsSync, rmSync } from 'node:fs';
import { pause } from '../support/backoff.ts';

const POLL_MS = 250;

/**
 * Drains whenever the file appears, and then removes it. Envoy's container asks this way because it has only a shell,
 * and because a file, unlike a port, is out of reach of other pods and of tenants' routes.
 */
export async function serveDrainRequests(
  file: string,
  drain: () => Promise<unknown>,
  stop: AbortSignal,
): Promise<void> {
  while (!stop.aborted) {
    if (existsSync(file)) {
      await drain();
      rmSync(file, { force: true });
    }
    await pause(POLL_MS, stop);
  }
}
