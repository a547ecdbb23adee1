// The values that several of a policy's fields have. Each function throws a `ValueError`.
import type { Cidr } from '../model/access.ts';
import { type HeaderEdit, removeHeader } from '../model/headers.ts';
import { secondsOfDuration } from '../objects/gateway-api/durations.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { ValueError } from '../references/value-error.ts';
import { RegexError } from '../regex/tokens.ts';
import { type RegexOptions, type TranslatedRegex, translateRegex } from '../regex/translate.ts';
import { editableRequestHeader } from '../route-parts/header-names.ts';
import { parseRange } from '../route-parts/ranges.ts';
import { fromField, fromItems } from './reading.ts';
import { parseTemplate, type TemplateRules } from './templates.ts';

/** Two years. The proxy refuses a hundred times much more. */
const MAX_SECONDS = 2 * 365 * 24 * 3600;

export const SIZE_UNITS = { Gi: 2 ** 30, Mi: 2 ** 20, Ki: 2 ** 10 };

export function positiveSeconds(duration: string): number {
  const seconds = secondsOfDuration(duration);
  if (seconds === 0) throw new ValueError('is no time at all', 'Write at least 1ms.');
  return Math.min(seconds, MAX_SECONDS);
}

export function bytesOfSize(size: string): number {
  const unit = Object.entries(SIZE_UNITS).find(([suffix]) => size.endsWith(suffix))?.[1] ?? 1;
  return Math.min(Number.parseInt(size, 10) * unit, Number.MAX_SAFE_INTEGER);
}

export function rangesIn(list: readonly string[]): Cidr[] {
  return fromItems(list, parseRange);
}

export function runnableRegex(regex: string, options: RegexOptions = {}): TranslatedRegex {
  try {
    return translateRegex(regex, options);
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    throw new ValueError(`is a regex that Envoy cannot run: it ${error.message}`, "Write it in RE2's syntax.");
  }
}

type HeaderChanges = PolicyField<'responseHeaders'>;

export interface HeaderRules extends Omit<TemplateRules, 'use'> {
  setsHost?: true;
}

export function headerEditsIn(changes: HeaderChanges, { setsHost, ...rules }: HeaderRules = {}): HeaderEdit[] {
  return fromItems(changes, (change): HeaderEdit => {
    const isHost = setsHost && change.action === 'Set' && change.name.toLowerCase() === 'host';
    const name = isHost ? 'host' : fromField(change, 'name', (written) => editableRequestHeader(written.toLowerCase()));
    if (change.action === 'Remove') return removeHeader(name);
    const value = fromField(change, 'value', (written) => parseTemplate(written, { use: 'header', ...rules }));
    if (!value) throw new ValueError('has no value', 'Add one, or use the action Remove.');
    const action = change.action === 'Set' ? 'set' : 'append';
    return { action, name, value, ...(change.onlyOnSuccess && { onlyOnSuccess: true }) };
  });
}
