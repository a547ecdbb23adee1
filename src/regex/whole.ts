// A regex that must match a whole text, and one that is sought in it, can say the same.
// Each is turned into the plainest form of the other, so that equal regexes of both kinds give equal patterns.
import { closeOf, hasAlternatives, type Token, tokenize } from './tokens.ts';

export interface SearchForm {
  sought: string;
  ignoreCase: boolean;
  /** Without the flag, the anchors and the `.*` at either end. */
  core: string;
}

const IGNORE_CASE = '(?i)';
const ANY_START = '.*?';
const ANY_END = '.*';

/** In these, the text at the end of a regex is not what it seems, or a flag changes what is put after it. */
const isOpaque = (regex: string): boolean => /\\Q|\(\?#|\(\?[ims-]+\)/.test(regex);

const sourcesAtEnd = (tokens: readonly Token[], count: number): string =>
  tokens
    .slice(-count)
    .map(({ source }) => source)
    .join('');

/** Whether a match reaches the end of the text anyway. */
function runsToEnd(tokens: readonly Token[]): boolean {
  return tokens.at(-1)?.kind === 'end' || ['(.*)', '(.+)'].includes(sourcesAtEnd(tokens, 4));
}

/** An anchor with a quantifier may be skipped. */
const isAnchored = ([first, second]: readonly Token[]): boolean => first?.kind === 'start' && second?.kind !== 'repeat';

function withoutOuterGroup(regex: string): string {
  const tokens = tokenize(regex);
  const isWrapped = regex.startsWith('(?:') && closeOf(tokens, 0) === tokens.length - 1;
  return isWrapped ? regex.slice('(?:'.length, -1) : regex;
}

/** `whole` must be a valid regex. */
export function searchFormOf(whole: string): SearchForm {
  const ignoreCase = whole.startsWith(IGNORE_CASE);
  const body = ignoreCase ? whole.slice(IGNORE_CASE.length) : whole;
  const tokens = tokenize(body);
  if (isOpaque(body) || hasAlternatives(tokens)) return { sought: `^(?:${body})\\z`, ignoreCase, core: body };

  const startsAnywhere = body.startsWith(ANY_START);
  const rest = startsAnywhere ? body.slice(ANY_START.length) : body;
  const endsAnywhere = rest.endsWith(ANY_END) && sourcesAtEnd(tokens, 2) === ANY_END;
  const core = endsAnywhere ? rest.slice(0, -ANY_END.length) : rest;
  if (startsAnywhere && endsAnywhere) return { sought: withoutOuterGroup(core), ignoreCase, core };
  const start = startsAnywhere || isAnchored(tokens) ? '' : '^';
  const end = endsAnywhere || runsToEnd(tokens) ? '' : '\\z';
  return { sought: start + core + end, ignoreCase, core };
}

/** The inverse of `searchFormOf`. */
export function wholeFormOf(sought: string, ignoreCase = false): string {
  const flag = ignoreCase ? IGNORE_CASE : '';
  const tokens = tokenize(sought);
  // The way back takes off one group, so a regex that is one already gets another.
  const needsGroup = isOpaque(sought) || hasAlternatives(tokens) || withoutOuterGroup(sought) !== sought;
  if (needsGroup) return `${flag}${ANY_START}(?:${sought})${ANY_END}`;
  // The `^` is kept where the way back would not put it there again.
  const start = isAnchored(tokens) ? sought.replace(/^\^(?!\^|\\A|\.\*\?)/, '') : ANY_START + sought;
  return flag + start + (runsToEnd(tokens) ? '' : ANY_END);
}
