import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Logger, LogLevel } from '../support/log.ts';
import { LOG_FORMAT_ARGUMENTS, parseLogLine, QUIET_COMPONENTS } from './envoy-log.ts';
import { openAccessLog } from './envoy-stdout.ts';
import { openPipe } from './pipe.ts';

const STOP_TIMEOUT_MS = 5000;
const ERROR_LINES_KEPT = 3;
/** An error that Envoy outlived by this long is not why it died. */
const ERROR_RELEVANCE_MS = 5000;

/**
 * Envoy keeps each replaced listener in memory for its drain time, and then closes the connections of the filter chains
 * that went with it. With FCDS the controller decides when a chain goes, so the time can be short.
 */
export const DRAIN_SECONDS = { fcds: 20, inline: 3600 } as const;

export interface EnvoySettings {
  bootstrapPath: string;
  /** The number of worker threads. Envoy's default is one for each core. */
  concurrency?: number;
  drainSeconds?: number;
  logLevel: LogLevel;
}

export interface EnvoyProcess {
  /** `undefined` if the binary could not be started. */
  pid: number | undefined;
  /** Resolves, when Envoy has gone, to a sentence that names the cause. It never rejects. */
  exited: Promise<string>;
  /** Ends Envoy at once, cutting its connections. */
  stop(): Promise<void>;
}

export function envoyArguments(settings: EnvoySettings): string[] {
  const { bootstrapPath, concurrency, drainSeconds = DRAIN_SECONDS.fcds, logLevel } = settings;
  return [
    ...['--config-path', bootstrapPath],
    ...['--log-level', logLevel],
    ...(concurrency === undefined ? [] : ['--concurrency', String(concurrency)]),
    '--disable-hot-restart',
    ...['--drain-time-s', String(drainSeconds)],
    ...['--drain-strategy', 'gradual'],
    ...['--file-flush-interval-msec', '200'],
    '--reject-unknown-dynamic-fields',
  ];
}

export function startEnvoy({
  binary,
  log,
  ...settings
}: EnvoySettings & { binary: string; log: Logger }): EnvoyProcess {
  const accessLog = openAccessLog(log);
  const stderr = openPipe();
  // Detached, so that Ctrl-C reaches only the parent, which decides when Envoy stops.
  const child = spawn(binary, [...envoyArguments(settings), ...LOG_FORMAT_ARGUMENTS, ...QUIET_COMPONENTS], {
    stdio: ['ignore', accessLog.stdio, stderr.writeEnd],
    detached: true,
  });
  accessLog.handedOver();
  closeSync(stderr.writeEnd);
  const isLogRead = once(stderr.readEnd, 'close');
  killWithParent(child, log);
  let stopping = false;
  const recentErrors = relayLog(stderr.readEnd, log.child({ source: 'envoy' }), () => stopping);

  const exited = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(`Envoy could not be started: ${error.message}.`));
    child.on('close', async (status, signal) => {
      await isLogRead;
      resolve(stopping ? 'Envoy was stopped.' : describeExit(status, signal, recentErrors()));
    });
  });
  const stop = async (): Promise<void> => {
    stopping = true;
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    await exited;
    clearTimeout(timer);
    await accessLog.finished;
  };
  return { pid: child.pid, exited, stop };
}

/** A shell waits on a pipe from this process. The kernel closes the pipe however we end, even by SIGKILL. */
function killWithParent(child: ChildProcess, log: Logger): void {
  if (child.pid === undefined) return;
  const watchdog = spawn('/bin/sh', ['-c', 'read line; kill -9 "$1"', 'portico-watchdog', String(child.pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watchdog.on('error', (error) => log.warn(`Envoy will outlive Portico if Portico is killed: ${error.message}.`));
  const kill = (): void => void child.kill('SIGKILL');
  process.once('exit', kill);
  child.once('exit', () => {
    process.off('exit', kill);
    watchdog.kill('SIGKILL');
  });
}

/** Returns a function that gives the errors logged last. */
function relayLog(input: Readable, log: Logger, isStopping: () => boolean): () => string[] {
  const errors: { message: string; at: number }[] = [];
  createInterface({ input }).on('line', (line) => {
    if (line.trim() === '') return;
    const { level, component, message } = parseLogLine(line);
    // Envoy warns of the signal that it is sent, and of the streams that it then closes.
    log[level === 'warn' && isStopping() ? 'debug' : level]({ component }, message);
    // Envoy gives a fatal error up to three times, and a stack trace would push out the line that explains it.
    const isRepeat = errors.some((error) => error.message.includes(message));
    const isTrace = component === 'backtrace' && !message.startsWith('Caught');
    if (level !== 'error' || isRepeat || isTrace || message.includes(' initializing config ')) return;
    errors.push({ message, at: performance.now() });
    if (errors.length > ERROR_LINES_KEPT) errors.shift();
  });
  return () => errors.filter(({ at }) => performance.now() - at < ERROR_RELEVANCE_MS).map(({ message }) => message);
}

function describeExit(status: number | null, signal: NodeJS.Signals | null, errors: string[]): string {
  if (signal === 'SIGKILL') return 'Envoy was killed by SIGKILL, sent by another process or for lack of memory.';
  if (status === 0) return 'Envoy exited with status 0, as it does when another process tells it to stop.';
  const ending = signal ? `Envoy was ended by ${signal}` : `Envoy exited with status ${status}`;
  return errors.length === 0 ? `${ending}.` : `${ending}: ${errors.join('; ').replace(/\.$/, '')}.`;
}
