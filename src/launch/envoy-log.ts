import type { LogLevel } from '../support/log.ts';
import { redactEnvoyMessage } from '../support/redact.ts';

/** Escaping keeps a message on one line, so that text from a request cannot pose as a line of its own. */
export const LOG_FORMAT_ARGUMENTS = ['--log-format', '[%l][%n] %v', '--log-format-escaped'];

/** The OAuth2 filter logs each 401 with its query, and each cookie that it cannot decrypt. */
export const QUIET_COMPONENTS = ['--component-log-level', 'oauth2:critical'];

const LINE = /^\[(\w+)\]\[(\w*)\] (.*)$/s;
const LEVELS: Record<string, LogLevel> = { trace: 'debug', debug: 'debug', info: 'info', warning: 'warn' };
/** Envoy calls each 413 an error, but it is the client's, and the access log has it. */
const BODY_TOO_LARGE = /^(content length|request size) exceeds maximum/;
/** Said for each use of the filter behind custom error pages. It is Portico's choice, and no user can act on it. */
const WORK_IN_PROGRESS = / marked as work-in-progress\./;

/** A line of envoy/telemetry/error-log.ts. The fault is a backend's or an Ingress's, not Portico's. */
const FAILED_REQUEST = /^\d{4}\/\d\d\/\d\d [\d:]+ \[error\] (.*)$/s;

export interface EnvoyLogLine {
  level: LogLevel;
  component?: string;
  message: string;
}

export function parseLogLine(line: string): EnvoyLogLine {
  const failure = FAILED_REQUEST.exec(line)?.[1];
  if (failure !== undefined) return { level: 'warn', component: 'request', message: failure };
  const [, envoyLevel, component, text] = LINE.exec(line) ?? [];
  // Only complaints bypass the format: a bad flag, a missing library, the reason for an exit.
  if (envoyLevel === undefined || text === undefined) return { level: 'error', message: line.trim() };
  const message = redactEnvoyMessage(text.replace(/\\(["'\\])/g, '$1'));
  const isNoise = BODY_TOO_LARGE.test(message) || WORK_IN_PROGRESS.test(message);
  return { level: isNoise ? 'debug' : (LEVELS[envoyLevel] ?? 'error'), component, message };
}
