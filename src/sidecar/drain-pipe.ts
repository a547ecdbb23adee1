import { execFileSync } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, rmSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

// Envoy's preStop hook must ask for a drain and wait for its end, in an image that may hold no program but `envoy`.
// So the hook runs `envoy --mode validate` on a named pipe. Opening the pipe is the request, and reading it is the wait.
// Unlike a port, the pipe is out of reach of other pods and of tenants' routes.

const POLL_MS = 250;
const EMPTY_BOOTSTRAP = '{}';

/** Makes the pipe, and from then on drains whenever a reader opens it. */
export async function serveDrainPipe(path: string, drain: () => Promise<unknown>): Promise<never> {
  for (;;) {
    // A restarted sidecar keeps the pipe, on which a hook may be waiting. Envoy may run as another user.
    if (!existsSync(path)) execFileSync('mkfifo', ['-m', '644', path]);
    const pipe = openIfRead(path);
    if (pipe === undefined) {
      await sleep(POLL_MS, undefined, { ref: false });
      continue;
    }
    await drain();
    // A reader that is slow to close this pipe must not be taken for a new request.
    rmSync(path);
    release(pipe);
  }
}

/** A blocking open would hold one of Node's threads, and keep the process from exiting. */
function openIfRead(path: string): number | undefined {
  try {
    return openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENXIO') return undefined;
    throw error;
  }
}

function release(pipe: number): void {
  try {
    writeSync(pipe, EMPTY_BOOTSTRAP);
  } catch (error) {
    // The kubelet has ended the hook already.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  } finally {
    closeSync(pipe);
  }
}
