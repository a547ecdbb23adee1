import { once } from 'node:events';
import { closeSync, fstatSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { Logger } from '../support/log.ts';
import { openPipe } from './pipe.ts';

/** Beyond this much unread output, lines are dropped. Envoy by itself would keep them all. */
const MAX_UNREAD_BYTES = 8 * 1024 * 1024;

export interface AccessLogSink {
  /** What Envoy gets as its standard output. */
  stdio: 'inherit' | number;
  /** To be called once Envoy has been spawned. */
  handedOver(): void;
  /** Resolves when all that Envoy wrote has been passed on or dropped. */
  finished: Promise<unknown>;
}

/** Envoy writes to a terminal itself. Anything else is relayed, for the reasons at `openPipe` and the limit above. */
export function openAccessLog(log: Logger): AccessLogSink {
  if (fstatSync(1).isCharacterDevice()) return { stdio: 'inherit', handedOver: () => {}, finished: Promise.resolve() };
  const { readEnd, writeEnd } = openPipe();
  relay(readEnd, log);
  return { stdio: writeEnd, handedOver: () => closeSync(writeEnd), finished: once(readEnd, 'close') };
}

/** Traffic goes on when the log's reader is slow or has left. Only whole lines are written or dropped. */
function relay(input: Readable, log: Logger): void {
  const ignore = (): void => {};
  process.stdout.on('error', ignore);
  input.once('close', () => process.stdout.off('error', ignore));
  let unfinished: Buffer = Buffer.alloc(0);
  let isDropping = false;
  input.on('data', (chunk: Buffer) => {
    const bytes = Buffer.concat([unfinished, chunk]);
    const end = bytes.lastIndexOf('\n') + 1;
    unfinished = bytes.subarray(end);
    const isFull = process.stdout.writableLength > (isDropping ? 0 : MAX_UNREAD_BYTES);
    if (isFull && !isDropping) log.warn('Standard output is not being read, so the access log is dropped until it is');
    isDropping = isFull;
    if (!isFull) process.stdout.write(bytes.subarray(0, end));
  });
}
