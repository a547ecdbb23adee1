import { type Command, Option } from 'commander';
import type { Logger, LogLevel } from '../../support/log.ts';
import { warnOfIgnoredFlags } from './ignored.ts';

const LEVELS: LogLevel[] = ['debug', 'info', 'warn', 'error'];

export function logLevelFlag(fallback: LogLevel = 'info'): Option {
  return new Option('--log-level <level>', 'the least that is logged').choices(LEVELS).default(fallback);
}

/** The logger of a command that takes ingress-nginx's flags. Its first line names those that have no effect. */
export async function startLog(command: Command): Promise<Logger> {
  const { createLogger } = await import('../../support/log.ts');
  const log = await createLogger(command.getOptionValue('logLevel'));
  warnOfIgnoredFlags(command, log);
  return log;
}
