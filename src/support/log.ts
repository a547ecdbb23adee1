import { type Logger, pino } from 'pino';

export type { Logger };

const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Logs go to standard error: JSON lines, or readable text on a terminal. Standard output is for results. */
export async function createLogger(level: LogLevel): Promise<Logger> {
  const options = { level, base: null };
  if (!process.stderr.isTTY) return pino(options, pino.destination({ fd: 2, sync: true }));
  const { default: pretty } = await import('pino-pretty');
  return pino(options, pretty({ destination: 2, sync: true, singleLine: true, translateTime: 'SYS:HH:MM:ss' }));
}

export const silentLogger: Logger = pino({ enabled: false });
