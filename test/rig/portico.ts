// Runs the built `portico` command and judges its log.
import { fileURLToPath } from 'node:url';
import { Program } from './process.ts';

export const PORTICO = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

const ERROR_LEVEL = 50;
const NACK = 'Envoy rejected a resource';
// Envoy reports a Lua error with the place in the script, such as `[string "..."]:12:`; JSON escapes the quotes.
const LUA_ERROR = /\[(error|critical)\]\[lua\]|\[string \\?".*\\?"\]:\d+:/;

export interface LogEntry {
  level: number;
  msg?: string;
  [field: string]: unknown;
}

export function runPortico(args: string[], env?: NodeJS.ProcessEnv): Program {
  return new Program('portico', process.execPath, [PORTICO, ...args], env);
}

function entryOf(line: string): LogEntry | undefined {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** The JSON lines of its standard error. */
export function logEntries(portico: Program): LogEntry[] {
  const lines = portico.stderr().split('\n');
  return lines.flatMap((line) => entryOf(line) ?? []);
}

/** Throws if the log holds a NACK, a Lua error, or an error that `expected` does not match. */
export function assertCleanLog(portico: Program, expected?: RegExp): void {
  const isFault = (line: string): boolean => {
    const entry = entryOf(line);
    if (entry?.msg === NACK || LUA_ERROR.test(line)) return true;
    return entry !== undefined && entry.level >= ERROR_LEVEL && !expected?.test(line);
  };
  const faults = portico.stderr().split('\n').filter(isFault);
  if (faults.length === 0) return;
  const first = faults.slice(0, 5).map((line) => line.slice(0, 1000));
  throw new Error(`Faults in ${portico.stderrFile} (${faults.length}):\n${first.join('\n')}`);
}
