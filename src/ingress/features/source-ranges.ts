import type { AddressRule } from '../../model/access.ts';
import type { Condition } from '../../model/route.ts';
import { tooLong, ValueError } from '../../references/value-error.ts';
import type { Pattern } from '../../regex/pattern.ts';
import { classesIn } from '../../regex/sets.ts';
import { sizeOfSource } from '../../regex/size.ts';
import { quote } from '../../regex/tokens.ts';
import { MAX_CLASSES } from '../../regex/translate.ts';
import { annotation, type Parser, setting } from '../options/option.ts';
import { atMost, cidrs, listOf, regex } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';

/** An entry of an nginx map: text to equal, `~regex` or `~*regex`. */
const mapEntry: Parser<string> = (written) => {
  const [, sign, text = ''] = /^(~\*?)?(.*)$/s.exec(written.replace(/^"(.*)"$/s, '$1')) ?? [];
  if (!sign) return `(?i:^${quote(text)}$)`;
  const { pattern, constraints } = regex(text);
  if (constraints.length > 0) throw new ValueError('uses a look-around', 'Rewrite it without one.');
  return `(?${sign === '~*' ? 'i' : ''}:${pattern.source})`;
};

/** The entries become one regex, of which every host has a copy. */
const MAX_MAP_LENGTH = 64 * 1024;
const MAX_MAP_ENTRIES = 3000;

const anyMapEntry: Parser<Pattern> = atMost(MAX_MAP_LENGTH, (text) => {
  if (new Set(classesIn(text)).size > MAX_CLASSES)
    throw tooLong(`has more than ${MAX_CLASSES} different character classes`);
  const source = listOf(mapEntry, /,/, MAX_MAP_ENTRIES)(text).join('|') || '[^\\s\\S]';
  if (sizeOfSource(source) > 2 * MAX_MAP_LENGTH) throw tooLong('has regexes that repeat too much');
  return { source };
});

const guard = { parse: cidrs, guards: true, risk: 'Medium' } as const;

export const sourceRangeOptions = {
  allow: annotation('allowlist-source-range', { ...guard, help: 'Clients outside these ranges get 403.' }),
  allowOld: annotation('whitelist-source-range', {
    ...guard,
    setting: true,
    help: 'The older name of `allowlist-source-range`.',
  }),
  deny: annotation('denylist-source-range', { ...guard, setting: true, help: 'Clients in these ranges get 403.' }),
  blockedRanges: setting('block-cidrs', {
    parse: cidrs,
    guards: true,
    help: 'Clients that get 403 on every route.',
    differs: 'It also holds on routes that have a list of their own.',
  }),
  blockedAgents: setting('block-user-agents', {
    parse: anyMapEntry,
    guards: true,
    help: 'User-Agent values, or `~regexes`, that get 403.',
  }),
  blockedReferers: setting('block-referers', {
    parse: anyMapEntry,
    guards: true,
    help: 'Referer values, or `~regexes`, that get 403.',
  }),
};

const options = sourceRangeOptions;

export function addressRulesOf(context: Context): AddressRule[] {
  const denied = context.value(options.deny);
  const allowed = context.value(options.allow) ?? context.value(options.allowOld);
  const rules: AddressRule[] = denied ? [{ allow: false, ranges: denied }] : [];
  if (allowed) rules.push({ allow: true, ranges: allowed }, { allow: false, ranges: 'all' });
  return rules;
}

export function blockedHeaders(context: Context): { condition: Condition; cause: string }[] {
  const lists = [
    ['user-agent', options.blockedAgents],
    ['referer', options.blockedReferers],
  ] as const;
  return lists.flatMap(([name, option]) => {
    const matches = context.value(option);
    if (!matches) return [];
    return [
      {
        condition: { subject: { fact: 'header', name }, test: { matches } },
        cause: `the ConfigMap's ${option.setting}`,
      },
    ];
  });
}
