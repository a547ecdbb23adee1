// One spelling for the texts and header edits that the model can spell in several ways.

import { foldEdits } from '../../envoy/api/headers.ts';
import type { HeaderEdit } from '../../model/headers.ts';
import type { Text, Variable } from '../../model/text.ts';

/** What a variable is known to come to, or the variable that stands for it. */
export type Resolve = (variable: Variable) => Text[number];

export function evenText(text: Text, resolve: Resolve): Text {
  const parts: Text[number][] = [];
  for (const written of text) {
    const part = typeof written === 'string' ? written : resolve(written);
    const last = parts.at(-1);
    if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part;
    else if (part !== '') parts.push(part);
  }
  return parts;
}

/** The edits that remain on a success, or on any other status, in the order of their names. */
export function evenEdits(edits: readonly HeaderEdit[], resolve: Resolve, isSuccess = true): HeaderEdit[] {
  const due = edits
    .filter((edit) => isSuccess || edit.action === 'remove' || !edit.onlyOnSuccess)
    .map((edit) => (edit.action === 'remove' ? edit : { ...edit, value: evenText(edit.value, resolve) }));
  const { removed, added } = foldEdits(due);
  const cleared = new Set(removed);
  const additions = added.map(({ name, value, replaces }): HeaderEdit => {
    const isFirstAfterRemoval = cleared.delete(name);
    return { action: replaces || isFirstAfterRemoval ? 'set' : 'append', name, value };
  });
  const removals = [...cleared].map((name): HeaderEdit => ({ action: 'remove', name }));
  return [...removals, ...additions].sort((left, right) => inTextOrder(left.name, right.name));
}

export function inTextOrder(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

const isVariable = (item: unknown): boolean => typeof item === 'object' && item !== null && 'fact' in item;

/** Without the fields that are false or undefined, and with each text that varies evened. */
export function evenData(data: unknown, resolve: Resolve = (variable) => variable): unknown {
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) {
    const items: readonly unknown[] = data.some(isVariable) ? evenText(data, resolve) : data;
    return items.map((item) => evenData(item, resolve));
  }
  const even: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(data)) {
    if (value !== undefined && value !== false) even[name] = evenData(value, resolve);
  }
  return even;
}
