import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../support/errors.ts';

export interface Pipe {
  /** For the child. Close it once the child has been spawned. */
  writeEnd: number;
  readEnd: Socket;
}

/**
 * Envoy's loggers open /dev/stdout and /dev/stderr anew. That fails on a socket, which is what Node's own "pipes" are,
 * and in a file it gives Envoy an offset of its own. Node has no call for pipe(2), so this makes a named one.
 */
export function openPipe(): Pipe {
  const folder = mkdtempSync(join(tmpdir(), 'portico-'));
  try {
    const path = join(folder, 'log');
    execFileSync('mkfifo', [path]);
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return {
      writeEnd: openSync(path, constants.O_WRONLY),
      readEnd: new Socket({ fd, readable: true, writable: false }),
    };
  } catch (error) {
    throw new UserError(`Cannot make a pipe for Envoy's log: ${messageOf(error)}. It needs the program mkfifo.`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
