import { execFileSync } from 'node:child_process';
import { closeSync, constants, fstatSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';

export interface AccessLog {
  /** What Envoy gets as its standard output. */
  stdio: 'inherit' | number;
  /** To be called once Envoy has been spawned. */
  handedOver(): void;
  /** Resolves when all that Envoy wrote has been passed on. */
  finished: Promise<void>;
}

const INHERITED: AccessLog = { stdio: 'inherit', handedOver: () => {}, finished: Promise.resolve() };

/**
 * Envoy opens /dev/stdout anew. That fails on a socket, which is what systemd and Node give their children, and in a
 * file it gives Envoy an offset of its own, so that we would overwrite its lines. Those two are relayed through a pipe.
 */
export function openAccessLog(log: Logger): AccessLog {
  const stdout = fstatSync(1);
  if (!stdout.isSocket() && !stdout.isFile()) return INHERITED;
  try {
    const { readEnd, writeEnd } = openPipe();
    return { stdio: writeEnd, handedOver: () => closeSync(writeEnd), finished: relay(readEnd) };
  } catch (error) {
    log.warn(`Cannot make a pipe for the access log, so Envoy writes it directly: ${messageOf(error)}.`);
    return INHERITED;
  }
}

/** Node has no call for pipe(2): its own "pipes" are sockets. */
function openPipe(): { readEnd: number; writeEnd: number } {
  const folder = mkdtempSync(join(tmpdir(), 'portico-'));
  try {
    const path = join(folder, 'access-log');
    execFileSync('mkfifo', [path]);
    const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return { readEnd, writeEnd: openSync(path, constants.O_WRONLY) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function relay(fd: number): Promise<void> {
  const pipe = new Socket({ fd, readable: true, writable: false });
  // Traffic goes on when the log's reader has left.
  const discard = (): void => void pipe.unpipe(process.stdout).resume();
  process.stdout.on('error', discard);
  pipe.pipe(process.stdout);
  return new Promise((resolve) => {
    pipe.once('close', () => {
      process.stdout.off('error', discard);
      resolve();
    });
  });
}
