// Edits of headers: a filter for those that it can make, and the policy for the rest.

import { type HeaderEdit, removeHeader } from '../../../model/headers.ts';
import { literalOf } from '../../../model/text.ts';
import type { HeaderModifier } from '../../../objects/gateway-api/types.ts';
import { groupBy } from '../../../support/group-by.ts';
import { unlessEmpty } from '../../../support/unless-empty.ts';
import { Inexpressible } from './draft.ts';

/** The CRD's limits. */
const MAX_ENTRIES = 16;
const MAX_VALUE_LENGTH = 4096;

const setsToNothing = (edit: HeaderEdit): boolean =>
  edit.action === 'set' && !edit.onlyOnSuccess && literalOf(edit.value) === '';

function fitsFilter(edit: HeaderEdit): boolean {
  if (edit.action === 'remove') return true;
  const value = literalOf(edit.value);
  return !edit.onlyOnSuccess && value !== undefined && value !== '' && value.length <= MAX_VALUE_LENGTH;
}

/** A filter's edits have no order, so it takes only those of a header that has just one. */
export function splitEdits(written: readonly HeaderEdit[]): { modifier?: HeaderModifier; rest: HeaderEdit[] } {
  const edits = written.map((edit) => (setsToNothing(edit) ? removeHeader(edit.name) : edit));
  const byName = groupBy(edits, ({ name }) => name);
  const alone = edits.filter((edit) => byName.get(edit.name)?.length === 1 && fitsFilter(edit));
  const [set = [], add = [], remove = []] = ['set', 'append', 'remove'].map((wanted) =>
    alone.filter(({ action }) => action === wanted).slice(0, MAX_ENTRIES),
  );
  const taken = new Set([...set, ...add, ...remove]);
  const entriesOf = (list: HeaderEdit[]): HeaderModifier['set'] =>
    unlessEmpty(list.map((edit) => ({ name: edit.name, value: 'value' in edit ? edit.value.join('') : '' })));
  const modifier = { set: entriesOf(set), add: entriesOf(add), remove: unlessEmpty(remove.map(({ name }) => name)) };
  return { modifier: taken.size > 0 ? modifier : undefined, rest: edits.filter((edit) => !taken.has(edit)) };
}

/** Where there is no policy for the `rest`, their headers are removed, so that a client cannot send its own. */
export function removingRest({ modifier, rest }: ReturnType<typeof splitEdits>): HeaderModifier | undefined {
  if (rest.length === 0) return modifier;
  const remove = [...new Set([...(modifier?.remove ?? []), ...rest.map(({ name }) => name)])];
  if (remove.length > MAX_ENTRIES) throw new Inexpressible(`changes to more than ${MAX_ENTRIES} request headers`);
  return { ...modifier, remove };
}
