import type { Condition } from '../../model/route.ts';
import { tooLong } from '../../references/value-error.ts';
import { quote } from '../../regex/tokens.ts';
import { MAX_REGEX_LENGTH, type TranslatedRegex } from '../../regex/translate.ts';
import { regexConditions } from '../../route-parts/conditions.ts';
import { annotation, type Parser } from '../options/option.ts';
import { hostName, listOf, regex } from '../options/parsers.ts';

export interface PatternAlias {
  pattern: TranslatedRegex;
  /** The lowest is tried first. */
  rank: number;
  /** The pattern also matches names in domains that the Ingress's owner does not hold. */
  isOpenEnded: boolean;
}

export type Alias = { name: string } | PatternAlias;

const MAX_NAME_LENGTH = 256;
/** A comma inside a regex's `{1,3}` separates nothing. */
const SEPARATOR = /,(?!\d*\})|\s/;

/** nginx's order. Among wildcards of one kind, the longest comes first. */
const KINDS = ['leading wildcard', 'trailing wildcard', 'regex'] as const;

function patternAlias(kind: (typeof KINDS)[number], source: string, length = 0): PatternAlias {
  return {
    pattern: regex(source, { ignoreCase: true }),
    rank: KINDS.indexOf(kind) * MAX_NAME_LENGTH - length,
    isOpenEnded: kind !== 'leading wildcard',
  };
}

const alias: Parser<Alias[]> = (text) => {
  if (text.startsWith('~')) return [patternAlias('regex', text.slice(1))];
  if (text.endsWith('.*')) {
    return [patternAlias('trailing wildcard', `^${quote(hostName(text.slice(0, -2)))}\\.`, text.length)];
  }
  const [, lead, rest = ''] = /^(\*?\.)?(.*)$/s.exec(text) ?? [];
  const name = hostName(rest).replace(/\.$/, '');
  if (!lead) return [{ name }];
  const below = patternAlias('leading wildcard', `\\.${quote(name)}$`, name.length);
  return lead === '.' ? [below, { name }] : [below];
};

const MAX_ALIASES = 2000;

const aliases: Parser<Alias[]> = (text, skip) => {
  const regexes = text.split(SEPARATOR).filter((item) => item.startsWith('~'));
  if (regexes.join('').length > MAX_REGEX_LENGTH) {
    throw tooLong(`has regexes of more than ${MAX_REGEX_LENGTH} characters in all`);
  }
  return listOf(alias, SEPARATOR, MAX_ALIASES)(text, skip).flat();
};

export const aliasOptions = {
  aliases: annotation('server-alias', {
    parse: aliases,
    scope: 'host',
    risk: 'High',
    help: 'More names for every host of the Ingress: names, wildcards of any depth, and `~regexes`.',
    differs: 'A wildcard or regex alias loses to a wildcard host, and is served the default certificate.',
  }),
};

export function aliasConditions(pattern: TranslatedRegex): Condition[] {
  return regexConditions({ fact: 'host' }, pattern);
}
