import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { inPackage } from '../support/package-files.ts';
import type { HashRequest } from './hash-worker.ts';

/** Checks slow hashes off the event loop, one at a time. The thread starts on first use, and again after a failure. */
export class HashThread {
  #worker: Worker | undefined;
  readonly #closed = new AbortController();

  async check(hash: string, password: Buffer): Promise<boolean> {
    this.#closed.signal.throwIfAborted();
    this.#worker ??= startWorker();
    // A small Buffer is a view of a shared pool, all of which would be sent.
    this.#worker.postMessage({ hash, password: new Uint8Array(password) } satisfies HashRequest);
    try {
      const [fits] = await once(this.#worker, 'message', { signal: this.#closed.signal });
      return fits === true;
    } catch (error) {
      this.#worker = undefined;
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#worker?.terminate();
  }
}

function startWorker(): Worker {
  if (!import.meta.url.endsWith('.ts')) return new Worker(inPackage('dist/sidecar/hash-worker.js'));
  // When run from source, a thread does not inherit tsx's loader.
  const loader = JSON.stringify(import.meta.resolve('tsx/esm/api'));
  const entry = JSON.stringify(new URL('./hash-worker.ts', import.meta.url));
  return new Worker(`import(${loader}).then((tsx) => { tsx.register(); return import(${entry}); })`, {
    eval: true,
    execArgv: [],
  });
}
