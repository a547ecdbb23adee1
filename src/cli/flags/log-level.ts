import { Option } from 'commander';
import type { LogLevel } from '../../support/log.ts';

export interface LogFlags {
  logLevel: LogLevel;
}

const LEVELS: LogLevel[] = ['debug', 'info', 'warn', 'error'];

export function logLevelFlag(fallback: LogLevel = 'info'): Option {
  return new Option('--log-level <level>', 'the least that is logged').choices(LEVELS).default(fallback);
}
