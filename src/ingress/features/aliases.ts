import type { Condition } from '../../model/route.ts';
import { quote } from '../../regex/tokens.ts';
import type { Translation } from '../../regex/translate.ts';
import { regexConditions } from '../conditions.ts';
import { annotation, type Parser } from '../options/option.ts';
import { hostName, listOf, regex } from '../options/parsers.ts';

/** A name, or a pattern for names. Among patterns the lowest rank is tried first. */
export type Alias = { name: string } | { pattern: Translation; rank: number };

const MAX_NAME_LENGTH = 256;

const alias: Parser<Alias[]> = (text) => {
  const wildcard = (source: string, group: number): Alias => ({
    pattern: regex(source, { ignoreCase: true }),
    rank: group * MAX_NAME_LENGTH - text.length,
  });
  if (text.startsWith('~')) return [{ pattern: regex(text.slice(1), { ignoreCase: true }), rank: 3 * MAX_NAME_LENGTH }];
  if (text.endsWith('.*')) return [wildcard(`^${quote(hostName(text.slice(0, -2)))}\\.`, 2)];
  const [, lead, rest = ''] = /^(\*?\.)?(.*)$/s.exec(text) ?? [];
  const name = hostName(rest).replace(/\.$/, '');
  if (!lead) return [{ name }];
  return [wildcard(`\\.${quote(name)}$`, 1), ...(lead === '.' ? [{ name }] : [])];
};

export const aliasOptions = {
  aliases: annotation('server-alias', {
    parse: (text) => listOf(alias, /,(?![^{]*\})|\s/)(text).flat(),
    scope: 'host',
    risk: 'High',
    help: 'More names for every host of the Ingress: names, wildcards of any depth, and `~regexes`.',
    differs: 'A wildcard or regex alias loses to a wildcard host, and is served the default certificate.',
  }),
};

export function aliasConditions(pattern: Translation): Condition[] {
  return regexConditions({ fact: 'host' }, pattern);
}
