import type { HeaderEdit } from '../../model/headers.ts';
import type { Text } from '../../model/text.ts';
import type { HeaderMutation, HeaderValueOption } from './generated.ts';

/** Envoy leaves the header alone if the format comes out empty. */
export function overwrite(key: string, format: string): HeaderValueOption {
  return { header: { key, value: format }, append_action: 'OVERWRITE_IF_EXISTS_OR_ADD' };
}

export function append(key: string, format: string): HeaderValueOption {
  return { header: { key, value: format } };
}

export function settingHeader(key: string, format: string): HeaderMutation {
  return { append: overwrite(key, format) };
}

export function defaultingHeader(key: string, format: string): HeaderMutation {
  return { append: { header: { key, value: format }, append_action: 'ADD_IF_ABSENT' } };
}

export function replacingHeader(key: string, format: string): HeaderMutation {
  return { append: { header: { key, value: format }, append_action: 'OVERWRITE_IF_EXISTS' } };
}

export function removingPrefix(prefix: string): HeaderMutation {
  return { remove_on_match: { key_matcher: { prefix } } };
}

/** Edits in the only order that a route knows: removals, then replacements, then additions. */
export interface FoldedEdits {
  removed: string[];
  added: { name: string; value: Text; replaces: boolean }[];
}

const mayBeEmpty = (text: Text): boolean => text.every((part) => typeof part !== 'string' || part === '');

export function foldEdits(edits: readonly HeaderEdit[]): FoldedEdits {
  const byName = new Map<string, { isCleared: boolean; values: Text[] }>();
  for (const edit of edits) {
    const earlier = edit.action === 'append' ? byName.get(edit.name) : undefined;
    const state = earlier ?? { isCleared: edit.action !== 'append', values: [] };
    if (edit.action !== 'remove' && edit.value.some((part) => part !== '')) state.values.push(edit.value);
    byName.set(edit.name, state);
  }
  const folded: FoldedEdits = { removed: [], added: [] };
  for (const [name, { isCleared, values }] of byName) {
    const [only, ...more] = values;
    const replaces = isCleared && only !== undefined && more.length === 0 && !mayBeEmpty(only);
    if (isCleared && !replaces) folded.removed.push(name);
    folded.added.push(...values.map((value) => ({ name, value, replaces })));
  }
  return folded;
}

export function additionsOf({ added }: FoldedEdits, format: (text: Text) => string): HeaderValueOption[] {
  return added.map(({ name, value, replaces }) => (replaces ? overwrite : append)(name, format(value)));
}

export function mutationsOf(folded: FoldedEdits, format: (text: Text) => string): HeaderMutation[] {
  const removals = folded.removed.map((name) => ({ remove: name }));
  return [...removals, ...additionsOf(folded, format).map((option) => ({ append: option }))];
}
