import { type ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { backoffMs, pause } from '../support/backoff.ts';
import type { Logger, LogLevel } from '../support/log.ts';

export interface FirewallSockets {
  inspection: string;
  metrics: string;
}

/** A firewall that has run for this long is started again at once. */
const STEADY_MS = 10_000;

/** Its standard output has a JSON object on each line. */
function relayLog(output: Readable, log: Logger): void {
  createInterface({ input: output }).on('line', (line) => {
    const { level, time: _, msg, ...fields } = JSON.parse(line) as { level: LogLevel; time: unknown; msg: string };
    log[level](fields, msg);
  });
}

/** Runs the firewall from the first time that it is needed, and again whenever it ends. */
export class FirewallProcess {
  readonly #binary: string;
  readonly #sockets: FirewallSockets;
  readonly #log: Logger;
  readonly #stopped = new AbortController();
  #child: ChildProcess | undefined;
  #running: Promise<void> | undefined;

  constructor(binary: string, sockets: FirewallSockets, log: Logger) {
    this.#binary = binary;
    this.#sockets = sockets;
    this.#log = log.child({ source: 'firewall' });
  }

  get isNeeded(): boolean {
    return this.#running !== undefined;
  }

  start(): void {
    this.#running ??= this.#keepRunning();
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    this.#child?.kill('SIGKILL');
    await this.#running;
  }

  async #keepRunning(): Promise<void> {
    const { signal } = this.#stopped;
    for (let failures = 0; !signal.aborted; failures++) {
      const began = performance.now();
      const ending = await this.#runOnce();
      if (signal.aborted) return;
      this.#log.error(`The firewall ${ending}. Routes on which it blocks answer 503 until it runs again`);
      if (performance.now() - began > STEADY_MS) failures = 0;
      await pause(backoffMs(failures + 1, 100, STEADY_MS), signal);
    }
  }

  /** Resolves to how it has ended. */
  #runOnce(): Promise<string> {
    const { inspection, metrics } = this.#sockets;
    const args = ['serve', '--socket', inspection, '--metrics-socket', metrics, '--exit-with-stdin'];
    // Detached, so that Ctrl-C reaches only the parent.
    const child = spawn(this.#binary, args, { stdio: ['pipe', 'pipe', 'inherit'], detached: true });
    this.#child = child;
    this.#log.debug({ pid: child.pid }, 'The firewall has been started');
    relayLog(child.stdout, this.#log);
    return new Promise((resolve) => {
      child.on('error', (error) => resolve(`could not be started: ${error.message}`));
      child.on('close', (status, killer) =>
        resolve(killer ? `was ended by ${killer}` : `exited with status ${status}`),
      );
    });
  }
}
