import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './scratch.ts';
import { Hopeless } from './wait.ts';

const STOP_MS = 20_000;
const running = new Set<ChildProcess>();
let started = 0;

process.on('exit', () => {
  for (const child of running) child.kill();
});

/** A running program, with its output in two files of the scratch folder. */
export class Program {
  readonly name: string;
  readonly child: ChildProcess;
  /** Its exit code, or null if a signal ended it. */
  readonly exited: Promise<number | null>;
  readonly stdoutFile: string;
  readonly stderrFile: string;

  constructor(name: string, command: string, args: string[], env: NodeJS.ProcessEnv = {}) {
    const base = join(scratch, `${++started}-${name}`);
    this.name = name;
    this.stdoutFile = `${base}.stdout.log`;
    this.stderrFile = `${base}.stderr.log`;
    const files = [openSync(this.stdoutFile, 'a'), openSync(this.stderrFile, 'a')];
    this.child = spawn(command, args, { stdio: ['ignore', ...files], env: { ...process.env, ...env } });
    for (const file of files) closeSync(file);
    running.add(this.child);
    this.exited = new Promise((resolve) => {
      this.child.once('exit', (code) => {
        running.delete(this.child);
        resolve(code);
      });
    });
  }

  stdout(): string {
    return readFileSync(this.stdoutFile, 'utf8');
  }

  stderr(): string {
    return readFileSync(this.stderrFile, 'utf8');
  }

  assertRunning(): void {
    if (running.has(this.child)) return;
    const cause = this.child.signalCode ?? `code ${this.child.exitCode}`;
    throw new Hopeless(
      `${this.name} ended with ${cause}. The end of ${this.stderrFile}:\n${this.stderr().slice(-1500)}`,
    );
  }

  /** Sends the signal and waits for the end. A program that ignores it is killed, and gives null. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child.kill(signal);
    const timer = setTimeout(() => this.child.kill('SIGKILL'), STOP_MS);
    const code = await this.exited;
    clearTimeout(timer);
    return code;
  }
}
