// Works on the targets of rewrites and redirects, which are text with variables in it.
import type { Text } from '../../model/text.ts';
import { literalOf } from '../../model/text.ts';

const QUERY: Text = [{ fact: 'queryMark' }, { fact: 'query' }];

export function isAbsoluteUrl([first, second]: Text): boolean {
  if (typeof first === 'string') return /^https?:\/\//.test(first);
  return first?.fact === 'scheme' && typeof second === 'string' && second.startsWith('://');
}

/** As nginx does it: the request's query is added to the target's own, unless the target ends in a question mark. */
export function withQuery(target: Text): Text {
  const last = target.at(-1);
  if (typeof last === 'string' && last.endsWith('?')) return [...target.slice(0, -1), last.slice(0, -1)];
  return hasQuery(target) ? [...target, { fact: 'queryJoiner' }, { fact: 'query' }] : [...target, ...QUERY];
}

/** Marks a target, by nginx's final question mark, so that the request's query is not added to it. */
export function withoutOwnQuery(target: Text): Text {
  return target.some((part) => typeof part !== 'string' && part.fact === 'rawUri') ? target : [...target, '?'];
}

/** The target, for a request whose query a snippet has set to `query`. */
export function withSetQuery(target: Text, query: Text | undefined): Text {
  const last = target.at(-1);
  if (!query || (typeof last === 'string' && last.endsWith('?'))) return target;
  return withoutOwnQuery(literalOf(query) === '' ? target : [...target, hasQuery(target) ? '&' : '?', ...query]);
}

export function hasQuery(target: Text): boolean {
  return target.some((part) => (typeof part === 'string' ? part.includes('?') : part.fact === 'rawUri'));
}

/** The part of a rewrite's target before its query. */
export function pathIn(target: Text): Text {
  const end = target.findIndex((part) => typeof part === 'string' && part.includes('?'));
  return end < 0 ? target : [...target.slice(0, end), String(target[end]).replace(/\?.*/s, '')];
}
