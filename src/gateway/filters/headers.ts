// RequestHeaderModifier and ResponseHeaderModifier.

import { type HeaderEdit, removeHeader } from '../../model/headers.ts';
import type { HeaderModifier } from '../../objects/gateway-api/types.ts';
import { InvalidRule } from '../routes/context.ts';

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** The proxy steers by the first two kinds, and the rest frame the message. */
const RESERVED = /^(x-portico-.*|x-envoy-.*|host|content-length|transfer-encoding|connection|upgrade)$/;

function checkedName(written: string, field: string): string {
  const name = written.toLowerCase();
  if (!TOKEN.test(name)) throw new InvalidRule(field, 'It is not the name of a header.', 'Write it like X-Team.');
  if (!RESERVED.test(name)) return name;
  const fix = name === 'host' ? "Use a URLRewrite filter's hostname." : 'Remove the entry.';
  throw new InvalidRule(field, `A route cannot change the header ${name}.`, fix);
}

export function checkedHeaderValue(value: string, field: string): string {
  if (!/[^\t\P{Cc}]|\p{Cs}/u.test(value)) return value;
  throw new InvalidRule(field, 'The value holds a line break or a control character.', 'Write it on one line.');
}

/** Of several entries for one name in a list, only the first counts. */
function firstOfEachName(edits: readonly HeaderEdit[]): HeaderEdit[] {
  return edits.filter(({ name }, at) => edits.findIndex((other) => other.name === name) === at);
}

export function headerEditsOf({ set = [], add = [], remove = [] }: HeaderModifier, field: string): HeaderEdit[] {
  const edits = (action: 'set' | 'append', entries: typeof set, list: string): HeaderEdit[] =>
    entries.map(({ name, value }, at) => ({
      action,
      name: checkedName(name, `${list}[${at}].name`),
      value: [checkedHeaderValue(value, `${list}[${at}].value`)],
    }));
  return [
    ...remove.map((name, at) => removeHeader(checkedName(name, `${field}.remove[${at}]`))),
    ...firstOfEachName(edits('set', set, `${field}.set`)),
    ...firstOfEachName(edits('append', add, `${field}.add`)),
  ];
}

/** Many manifests set a request's Host by this filter. The proxy takes that apart from the other headers. */
export function withoutHost(modifier: HeaderModifier, field: string): { rest: HeaderModifier; host?: string } {
  const at = modifier.set?.findIndex(({ name }) => name.toLowerCase() === 'host') ?? -1;
  const host = modifier.set?.[at]?.value;
  if (host === undefined) return { rest: modifier };
  if (!/^[\w.:[\]-]+$/.test(host)) {
    throw new InvalidRule(`${field}.set[${at}].value`, 'It is not a host.', 'Write it like app.example.com.');
  }
  return { rest: { ...modifier, set: modifier.set?.toSpliced(at, 1) }, host };
}
