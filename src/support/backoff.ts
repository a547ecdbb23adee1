import { setTimeout as sleep } from 'node:timers/promises';

/** The wait after `failures` failures in a row. It doubles up to `maxMs`, and is jittered to keep replicas apart. */
export function backoffMs(failures: number, firstMs: number, maxMs: number): number {
  return jitter(Math.min(maxMs, firstMs * 2 ** (failures - 1)));
}

/** Between three quarters of `value` and the whole. */
export function jitter(value: number): number {
  return value * (0.75 + Math.random() / 4);
}

/** Waits for `ms`, or until `signal` aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => {});
}
