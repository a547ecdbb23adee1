// Envoy writes its events about sick pods to a named pipe. Unlike a file, that cannot fill the pod's volume.
import { execFileSync } from 'node:child_process';
import { constants, existsSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { Ejections } from '../monitoring/ejections.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Lifetime } from '../support/lifetime.ts';
import type { Logger } from '../support/log.ts';

/** It must exist before Envoy starts, which would otherwise make a file there. Envoy may run as another user. */
export function makeEjectionPipe(path: string): void {
  try {
    if (!existsSync(path)) execFileSync('mkfifo', ['-m', '622', path], { stdio: 'pipe' });
  } catch (error) {
    const fix = 'It needs the program mkfifo, and a folder that can be written.';
    throw new UserError(`Cannot make the pipe ${path}: ${messageOf(error).trim()}. ${fix}`);
  }
}

export function readEjectionPipe(path: string, log: Logger, lifetime: Lifetime): Ejections {
  makeEjectionPipe(path);
  // With a writer of its own, the pipe does not end when Envoy does.
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const input = new Socket({ fd, readable: true, writable: false });
  lifetime.defer(() => input.destroy());
  const ejections = new Ejections(log);
  createInterface({ input }).on('line', (line) => ejections.note(line));
  return ejections;
}
