import { printParseErrorCode, stripComments, visit } from 'jsonc-parser';
import { lineAt, TextFault } from '../../support/text-files.ts';
import { TOO_DEEP } from './faults.ts';
import { MAX_NESTING } from './limits.ts';

/** From this size on, JSON is a program's output, and speed matters more than noticing a key that is given twice. */
const LARGE_JSON = 1024 * 1024;

/** `undefined` unless the text is large and strictly valid. */
export function parseLargeJson(text: string): unknown {
  if (text.length < LARGE_JSON) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return nestsWithin(value, MAX_NESTING) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Checks JSON, in which comments and trailing commas are allowed. The YAML parser would read many a typo as something
 * else, and JSON.parse's errors quote the text instead of giving a line.
 */
export function checkJson(text: string): void {
  let depth = 0;
  const enter = (offset: number): void => {
    if (++depth <= MAX_NESTING) return;
    throw new TextFault(lineAt(text, offset), TOO_DEEP);
  };
  const leave = (): void => void depth--;
  const onError = (code: number, offset: number): never => {
    const isAtEnd = offset >= text.trimEnd().length;
    const reason = isAtEnd ? 'it ends too soon' : inWords(printParseErrorCode(code));
    const fix = 'Check the commas, quotes and brackets, and that the file is complete.';
    throw new TextFault(lineAt(text, offset), `invalid JSON: ${reason}. ${fix}`);
  };
  const visitor = { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError };
  visit(text, visitor, { allowTrailingComma: true, allowEmptyContent: true });
}

/** Turns checked JSON into YAML with the same lines. */
export function withoutComments(text: string): string {
  return text.includes('//') || text.includes('/*') ? stripComments(text, ' ') : text;
}

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((item) => nestsWithin(item, levels - 1));
}

function inWords(code: string): string {
  return code.replace(/(?<=[a-z])[A-Z]/g, ' $&').toLowerCase();
}
