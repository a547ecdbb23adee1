import { explainFailure } from '../kubernetes/api-error.ts';
import type { Logger } from '../support/log.ts';
import { WorkQueue } from '../support/work-queue.ts';

export interface WriteQueueOptions {
  log: Logger;
  /** What is written, as it reads before a key in "Cannot write …". */
  subject: string;
  /** Keep it low: the API server that takes these writes also delivers the changes to routes. */
  concurrency: number;
  write(key: string): Promise<void>;
}

const MAX_RETRY_MS = 15_000;
/** A write follows a change that Envoy is just taking in. Made at once, it would compete with that. */
const GIVE_WAY_MS = 50;

/** A queue of writes to the API server, which warns once for each key that fails. */
export function createWriteQueue({ log, subject, concurrency, write }: WriteQueueOptions): WorkQueue {
  return new WorkQueue({
    concurrency,
    maxRetryMs: MAX_RETRY_MS,
    startAfterMs: GIVE_WAY_MS,
    work: write,
    onError: (error, key, failures) => {
      log[failures === 1 ? 'warn' : 'debug'](`Cannot write ${subject} ${key}: ${explainFailure(error)}`);
    },
  });
}
