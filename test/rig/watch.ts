import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Manifest, openRequest } from './api.ts';

const RETRY_MS = 300;
/** Version 0 begins with every object that exists. Without a version, etcd 3.4 cannot serve a watch. */
const QUERY = 'watch=true&resourceVersion=0&timeoutSeconds=86400';

type Listener = (object: Manifest, isDeleted: boolean) => void;

/** It ends, and does not throw, when the API server goes away. */
async function* eventsOf(path: string, signal?: AbortSignal): AsyncGenerator<{ type: string; object: Manifest }> {
  try {
    const input = await openRequest('GET', `${path}${path.includes('?') ? '&' : '?'}${QUERY}`, { signal });
    for await (const line of createInterface({ input })) yield JSON.parse(line);
  } catch {
    return;
  }
}

async function follow(path: string, listener: Listener, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted) {
    for await (const { type, object } of eventsOf(path, signal)) {
      if (['ADDED', 'MODIFIED', 'DELETED'].includes(type)) listener(object, type === 'DELETED');
    }
    await sleep(RETRY_MS);
  }
}

/**
 * Tells of each object in the list at `path`, and then of each change. After a break it tells of all objects again,
 * but not of the deletions that it has missed.
 */
export function watch(path: string, listener: Listener, signal?: AbortSignal): void {
  void follow(path, listener, signal);
}
