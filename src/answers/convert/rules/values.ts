// The model's values, as a manifest writes them.

import type { Cidr } from '../../../model/access.ts';
import type { HeaderEdit } from '../../../model/headers.ts';
import type { PathMatch } from '../../../model/route.ts';
import type { Text } from '../../../model/text.ts';
import { splitKey } from '../../../objects/keys.ts';
import type { PolicyField } from '../../../objects/route-policy/schema.ts';
import { spellTemplate } from '../../../policy/templates.ts';
import { SIZE_UNITS } from '../../../policy/values.ts';
import { unlessEmpty } from '../../../support/unless-empty.ts';
import { Inexpressible, type RuleSource } from './draft.ts';

/** What Gateway API's CRDs accept. */
export const ROUTE_METHOD = /^(GET|HEAD|POST|PUT|DELETE|CONNECT|OPTIONS|TRACE|PATCH)$/;
export const DOTTED_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

export function asDuration(seconds: number): string {
  return Number.isInteger(seconds) ? `${seconds}s` : `${Math.round(seconds * 1000)}ms`;
}

export function asSize(bytes: number): string {
  const unit = Object.entries(SIZE_UNITS).find(([, size]) => bytes > 0 && bytes % size === 0);
  return unit ? `${bytes / unit[1]}${unit[0]}` : String(bytes);
}

export function asRanges(ranges: readonly Cidr[] | undefined): string[] | undefined {
  return unlessEmpty(ranges?.map(({ address, prefixLength }) => `${address}/${prefixLength}`));
}

export function asTemplate(text: Text, path: PathMatch, what: string): string {
  const template = spellTemplate(text, path);
  if (template === undefined) throw new Inexpressible(`a variable in ${what}`);
  return template;
}

export function asReference({ ingress }: RuleSource, key: string): { name: string; namespace?: string } {
  const [namespace, name] = splitKey(key);
  return namespace === ingress.namespace ? { name } : { name, namespace };
}

/** A header whose value cannot be written is removed, so that a client's own does not pass for it. */
export function asHeaderChanges(
  edits: readonly HeaderEdit[],
  path: PathMatch,
): PolicyField<'responseHeaders'> | undefined {
  const changes = edits.flatMap((edit): PolicyField<'responseHeaders'> => {
    const { name } = edit;
    const value = edit.action === 'remove' ? undefined : spellTemplate(edit.value, path);
    if (edit.action === 'remove' || value === undefined)
      return edit.action === 'append' ? [] : [{ action: 'Remove', name }];
    const action = edit.action === 'set' ? 'Set' : 'Add';
    return [{ action, name, value, ...(edit.onlyOnSuccess && { onlyOnSuccess: true }) }];
  });
  return unlessEmpty(changes);
}

/** Without the fields that are undefined, at any depth. */
export function withoutUndefined<T>(data: T): T {
  return JSON.parse(JSON.stringify(data)) as T;
}
