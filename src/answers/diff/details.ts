// Any two parts of the model, compared field by field. A field that is added to the model shows up here unasked.
import type { Cidr } from '../../model/access.ts';
import type { Backend } from '../../model/backend.ts';
import type { HeaderEdit } from '../../model/headers.ts';
import type { Text, Variable } from '../../model/text.ts';
import { equal } from '../../support/equal.ts';
import { withoutTokens, withoutTokensIn } from '../../support/tokens.ts';
import { describeRange } from '../explain/addresses.ts';
import { nameOfBackend } from '../explain/summaries.ts';
import { type Detail, paired } from './change.ts';

type Fields = Record<string, unknown>;

/** Keys and password hashes, texts that may hold a token, and the PEM that would fill the screen. */
const HIDDEN = new Set([
  'body',
  'passwordFile',
  'identity',
  'privateKey',
  'chain',
  'ca',
  'certificates',
  'revocations',
  'jwks',
]);
/** Fields whose value is a `Text`. */
const TEXTS = new Set(['path', 'authority', 'uri', 'location', 'signIn', 'to', 'target', 'format']);
/** The headers whose values are shown. Any other may carry a token. */
const OPEN_HEADERS =
  /^(access-control-.*|cache-control|content-type|(content-security|referrer|permissions)-policy|strict-transport-security|x-(frame-options|content-type-options|xss-protection|robots-tag|forwarded-(prefix|proto|port|host))|ssl-client-verify)$/;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const wordsOf = (field: string): string => field.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

function describeVariable(variable: Variable): string {
  if (variable.fact === 'queryValue') return describeVariable(variable.of);
  if (variable.fact === 'capture') return `$${variable.group}`;
  return 'name' in variable ? `{${wordsOf(variable.fact)} ${variable.name}}` : `{${wordsOf(variable.fact)}}`;
}

export function describeText(text: Text): string {
  return withoutTokensIn(text)
    .map((part) => (typeof part === 'string' ? part : describeVariable(part)))
    .join('');
}

function describeEdit(edit: HeaderEdit): string {
  if (edit.action === 'remove') return `remove ${edit.name}`;
  const isOpen = OPEN_HEADERS.test(edit.name) || edit.value.every((part) => typeof part !== 'string');
  const value = isOpen ? describeText(edit.value) : '(hidden)';
  return `${edit.action} ${edit.name}: ${value}${edit.onlyOnSuccess ? ' on success' : ''}`;
}

function describeFields(value: Fields): string {
  if ('prefixLength' in value) return describeRange(value as unknown as Cidr);
  if ('target' in value && 'id' in value) return nameOfBackend(value as unknown as Backend);
  // The settings of a backend, or of an auth service, are told when they change but not when it comes or goes.
  if ('balancing' in value && 'name' in value) return String(value.name);
  if ('url' in value) return String(value.url);
  if ('action' in value) return describeEdit(value as HeaderEdit);
  if ('ranges' in value && 'allow' in value) return `${value.allow ? 'allow' : 'deny'} ${describe(value.ranges, '')}`;
  const given = Object.entries(value).filter(([, part]) => part !== undefined && !equal(part, []));
  if (given.length === 0) return 'on';
  return `(${given.map(([field, part]) => `${wordsOf(field)} ${describe(part, field)}`).join('; ')})`;
}

function describe(value: unknown, field: string): string {
  if (HIDDEN.has(field)) return '(hidden)';
  if (isFields(value)) return describeFields(value);
  if (!Array.isArray(value)) return withoutTokens(String(value));
  // A key for hashing or caching may be salted with a secret, so only its variables are shown.
  if (field === 'key') return describeText(value.map((part) => (typeof part === 'string' ? '…' : part)));
  if (TEXTS.has(field)) return describeText(value);
  return value.length === 0 ? 'none' : value.map((item) => describe(item, '')).join(', ');
}

/** Of a long list, only the items that come and go. */
function listDetails(what: string, old: unknown[], next: unknown[]): Detail[] {
  const notIn = (list: unknown[], other: unknown[]): string | undefined => {
    const known = new Set(other.map((item) => JSON.stringify(item)));
    const own = list.filter((item) => !known.has(JSON.stringify(item)));
    return own.length === 0 ? undefined : describe(own, '');
  };
  const [gone, come] = [notIn(old, next), notIn(next, old)];
  if (gone === undefined && come === undefined) return [{ what, old: describe(old, ''), new: describe(next, '') }];
  return [{ what, old: gone, new: come }];
}

/** The differences between two values. `path` is the field names that lead to them. */
export function detailsOf(old: unknown, next: unknown, path: readonly string[] = []): Detail[] {
  if (equal(old, next)) return [];
  const field = path.at(-1) ?? '';
  const what = path.map(wordsOf).join(', ');
  if (isFields(old) && isFields(next) && !HIDDEN.has(field)) {
    const fields = paired(new Map(Object.entries(old)), new Map(Object.entries(next)));
    return fields.flatMap(([name, before, after]) => detailsOf(before, after, [...path, name]));
  }
  if (Array.isArray(old) && Array.isArray(next) && /headers$|pods$/i.test(field)) return listDetails(what, old, next);
  const [before, after] = [old, next].map((value) => (value === undefined ? undefined : describe(value, field)));
  return [{ what, old: before, new: after }];
}
