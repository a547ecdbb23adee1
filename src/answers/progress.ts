import { printable } from './terminal.ts';

const CLEAR_LINE = '\r\u001b[K';

/** Says on a terminal's standard error what is being done, in place of the last such line. Elsewhere it is silent. */
export function showProgress(text: string): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  process.stderr.write(CLEAR_LINE + printable(text).slice(0, (process.stderr.columns || 80) - 1));
}

export function clearProgress(): void {
  showProgress('');
}
