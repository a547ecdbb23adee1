// The model in a line or two of text, so that expectations stay small.

import type { AddressRule } from '../../../src/model/access.ts';
import type { HeaderEdit } from '../../../src/model/headers.ts';
import type { Condition, Forward, PathMatch, Route } from '../../../src/model/route.ts';
import type { Text, Variable } from '../../../src/model/text.ts';
import { readable } from '../../../src/regex/encoded.ts';

function spellVariable(variable: Variable): string {
  if (variable.fact === 'capture') return `$${variable.group}`;
  return 'name' in variable ? `${variable.fact}:${variable.name}` : variable.fact;
}

export function spellText(text: Text): string {
  return text.map((part) => (typeof part === 'string' ? part : `{${spellVariable(part)}}`)).join('');
}

export function spellHeaders(edits: readonly HeaderEdit[]): string[] {
  return edits.map((edit) => {
    if (edit.action === 'remove') return `remove ${edit.name}`;
    return `${edit.action} ${edit.name}: ${spellText(edit.value)}${edit.onlyOnSuccess ? ' (on success)' : ''}`;
  });
}

function spellPath(match: PathMatch): string {
  if (match.kind === 'pattern') return `~${readable(match.pattern.source)}`;
  return { exact: `=${match.path}`, segments: match.path, startsWith: `${match.path}*` }[match.kind];
}

function spellCondition(condition: Condition): string {
  if ('connection' in condition) return condition.connection;
  const { subject, test, negate } = condition;
  const lead = `${spellVariable(subject)}${negate ? '!' : ''}`;
  if ('equals' in test) return `${lead}=${test.equals}`;
  return 'matches' in test ? `${lead}~${readable(test.matches.source)}` : lead;
}

function spellRule({ allow, ranges }: AddressRule): string {
  const list = ranges === 'all' ? ['all'] : ranges.map(({ address, prefixLength }) => `${address}/${prefixLength}`);
  return `${allow ? 'allow' : 'deny'} ${list.join(' ')}`;
}

function spellGuards({ access = {} }: Route): string {
  const { addresses = [], basic, external } = access;
  const guards = [...addresses.map(spellRule), basic && 'password', external && `ask ${external.url}`].filter(Boolean);
  return guards.length === 0 ? '' : ` [${guards.join(', ')}]`;
}

function spellForward({ shares, rewrite }: Forward): string {
  const names = shares.map(({ backend, weight }) => {
    const name = backend.label.replace(/^default-|-80$/g, '');
    return shares.length > 1 ? `${name}:${weight}` : name;
  });
  return [...names, ...(rewrite ? [spellText(rewrite.path)] : [])].join(' ');
}

/** Such as `=/exact if method=GET [password] -> app /rewritten`, `/prefix -> 301 URL` or `/* -> 404`. */
export function spellRoute(route: Route): string {
  const { path, when, action } = route;
  const conditions = when.length === 0 ? '' : ` if ${when.map(spellCondition).join(' and ')}`;
  const result =
    action.kind === 'forward' ? spellForward(action) : `${action.status} ${spellText(action.location ?? [])}`;
  return `${spellPath(path)}${conditions}${spellGuards(route)} -> ${result.trim()}`;
}
