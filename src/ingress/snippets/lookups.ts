// Variables whose value is looked up by that of another: `map`, `geo` and `$invalid_referer`. Like a test, each forks
// the snippet that uses it.
import ipaddr from 'ipaddr.js';
import type { Cidr } from '../../model/access.ts';
import type { Condition } from '../../model/route.ts';
import { addressDigits, type Text } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { ValueError } from '../../references/value-error.ts';
import { hasOuterBar } from '../../regex/prefix.ts';
import { quote } from '../../regex/tokens.ts';
import type { Allowance } from '../limits/allowance.ts';
import { cidr } from '../options/parsers.ts';
import type { Environment } from '../routes/context.ts';
import type { HostInfo } from '../routes/route-context.ts';
import type { VariableScope } from '../variables/template.ts';
import { definitionsOf } from './definitions.ts';
import { type Case, isAboutSpelling, isLate, matchCases, subjectOf } from './if-conditions.ts';
import type { Directive } from './syntax.ts';

export interface ValueCase extends Case {
  /** The value that the entry gives, with its variables unresolved. */
  value: string;
}

export interface Lookup {
  /** The text that is looked up, with its variables unresolved. */
  source: string;
  casesFor(source: Text): ValueCase[];
}

/** As much of a `RouteContext` as a lookup needs. */
export interface LookupContext {
  env: Pick<Environment, 'settings' | 'allowance'>;
  host: Pick<HostInfo, 'ruleName' | 'literal'>;
  scope: VariableScope;
}

/** Completes a sentence whose subject is the option that uses the variable. */
export function faultOfDefinition(name: string, { message }: ValueError): string {
  return `uses $${name}, whose definition in http-snippet ${message}`;
}

/** A key in `VariableScope.defined` that no variable can have. It holds the arguments of `valid_referers`. */
export const VALID_REFERERS = 'valid referers';

/** The first rule that matches gives the value. */
interface Rule {
  pcre: string;
  ignoreCase: boolean;
  value: string;
}

const MAX_JOINED_LENGTH = 2000;

/**
 * Joins neighbouring rules with the same value into one regex, so that a map of a thousand bots makes only a few
 * routes.
 */
function joinNeighbours(rules: readonly Rule[], source: Text = []): Rule[] {
  const isUri = source.some((part) => typeof part !== 'string' && part.fact === 'rawUri');
  const standsAlone = ({ pcre, value }: Rule): boolean => /\(\?[^:]|\\Q|\{\d/.test(pcre) || /\$\{?\d/.test(value);
  const joined: Rule[] = [];
  for (const rule of rules) {
    const last = joined.at(-1);
    const fits =
      last?.value === rule.value &&
      last.ignoreCase === rule.ignoreCase &&
      last.pcre.length + rule.pcre.length < MAX_JOINED_LENGTH &&
      [last, rule].every((one) => !standsAlone(one) && !(isUri && isAboutSpelling(one.pcre)));
    if (last && fits) last.pcre += `|${rule.pcre}`;
    else joined.push({ ...rule });
  }
  return joined;
}

function firstMatch(source: Text, rules: readonly Rule[], fallback: string, allowance: Allowance): ValueCase[] {
  let cases: ValueCase[] = [{ when: [], holds: true, value: fallback }];
  for (const { pcre, ignoreCase, value } of joinNeighbours(rules, source).reverse()) {
    const later = cases;
    allowance.spend(later.length);
    cases = matchCases(source, pcre, ignoreCase, allowance).flatMap((found) =>
      found.holds ? [{ ...found, value }] : later.map((next) => ({ ...next, when: [...found.when, ...next.when] })),
    );
  }
  return cases;
}

/** A name such as `*.example.com`, `.example.com` or `www.*` as a regex, in which `other` is any character of a host. */
function hostRegex(name: string, other: string): string {
  if (name.startsWith('*.')) return `${other}+${quote(name.slice(1))}`;
  if (name.startsWith('.')) return `(?:${other}+\\.)?${quote(name.slice(1))}`;
  return name.endsWith('.*') ? `${quote(name.slice(0, -1))}${other}+` : quote(name);
}

/** Whole names, then the longest that begins with a wildcard, then the longest that ends with one. */
function bySpecificity(left: string, right: string): number {
  const rank = (name: string): number => (/^[*.]/.test(name) ? 1 : 0) + (name.endsWith('*') ? 2 : 0);
  return rank(left) - rank(right) || (rank(left) === 0 ? 0 : right.length - left.length);
}

function entriesOf({ name, block = [] }: Directive): Directive[] {
  const odd = block.find((entry) => /^(include|ranges|delete|proxy|proxy_recursive)$/.test(entry.name));
  if (odd) throw new ValueError(`uses a ${name} with "${odd.name}"`, '');
  return block.filter(({ args }) => args.length > 0);
}

const defaultIn = (entries: Directive[]): string => entries.findLast(({ name }) => name === 'default')?.args[0] ?? '';

function withoutFinalDot(source: Text): Text {
  const last = source.at(-1) ?? '';
  if (typeof last === 'string') return [...source.slice(0, -1), last.replace(/\.$/, '')];
  return last.fact === 'host' || isLate(last)
    ? source
    : [...source.slice(0, -1), { fact: 'withoutFinalDot', of: last }];
}

function mapCases(map: Directive, source: Text, allowance: Allowance): ValueCase[] {
  const entries = entriesOf(map);
  const hasHostnames = map.block?.some(({ name }) => name === 'hostnames');
  const texts: Map<string, Rule[]> = new Map();
  const wildcards: Directive[] = [];
  const regexes: Rule[] = [];
  for (const entry of entries.filter(({ name }) => name !== 'default')) {
    const [, sign, key = ''] = /^(~\*?)?(.*)$/s.exec(entry.name) ?? [];
    const [value = ''] = entry.args;
    const asText = { pcre: `^${quote(key.replace(/^\\/, ''))}\\z`, ignoreCase: true, value };
    if (sign) regexes.push({ pcre: key, ignoreCase: sign === '~*', value });
    else if (hasHostnames && /^[*.]|\*$/.test(key)) wildcards.push(entry);
    else texts.set(value, [...(texts.get(value) ?? []), asText]);
  }
  const hosts = wildcards
    .sort((left, right) => bySpecificity(left.name, right.name))
    .map(({ name, args: [value = ''] }) => ({ pcre: `^${hostRegex(name, '.')}\\z`, ignoreCase: true, value }));
  // nginx tries no regex on an empty value.
  const takesEmpty = joinNeighbours(regexes).some(({ pcre }) => matchCases([], pcre, false, allowance)[0]?.holds);
  const empty = takesEmpty ? [{ pcre: '^\\z', ignoreCase: true, value: defaultIn(entries) }] : [];
  return firstMatch(
    hasHostnames ? withoutFinalDot(source) : source,
    [...[...texts.values()].flat(), ...hosts, ...empty, ...regexes],
    defaultIn(entries),
    allowance,
  );
}

/** What the `addressDigits` of each address in the range begin with. */
function digitsRegex({ address, prefixLength }: Cidr): string {
  const digits = addressDigits(ipaddr.parse(address).toByteArray());
  const whole = 'v4:'.length + Math.floor(prefixLength / 4);
  const span = 2 ** (4 - (prefixLength % 4));
  if (span === 16) return digits.slice(0, whole);
  const first = Number.parseInt(digits.charAt(whole), 16) & -span;
  return `${digits.slice(0, whole)}[${'0123456789abcdef'.slice(first, first + span)}]`;
}

function geoCases(geo: Directive, source: Text): ValueCase[] {
  const entries = entriesOf(geo);
  // `default` stands for the two ranges of all addresses, and replaces them if it comes later.
  const lastDefault = entries.findLastIndex(({ name }) => name === 'default');
  const ranges = entries
    .filter(({ name }, at) => name !== 'default' && !(at < lastDefault && name.endsWith('/0')))
    .map(({ name, args: [value = ''] }) => ({ ...cidr(name), value }))
    .reverse()
    .sort((left, right) => right.prefixLength - left.prefixLength);
  const runs: { value: string; sources: string[] }[] = [];
  for (const range of ranges) {
    if (runs.at(-1)?.value !== range.value) runs.push({ value: range.value, sources: [] });
    runs.at(-1)?.sources.push(digitsRegex(range));
  }
  const subject = { fact: 'addressDigits', of: subjectOf(source, '') } as const;
  const cases = runs.map(({ value, sources }) => {
    const matches = { source: `^(?:${sources.join('|')})` };
    return { when: [{ subject, test: { matches } }], holds: true, value };
  });
  return [...cases, { when: [], holds: true, value: defaultIn(entries) }];
}

const [VALID, INVALID] = ['', '1'];
const REFERER = { fact: 'header', name: 'referer' } as const;

/** A regex of `valid_referers` sees what follows the scheme. */
function afterScheme(pcre: string): string {
  const anchors = pcre.replace(/\\.|\[\^/g, '').split('^').length - 1;
  if (anchors === 0) return `^https?://.*(?:${pcre})`;
  if (anchors === 1 && pcre.startsWith('^') && !hasOuterBar(pcre)) return `^https?://${pcre.slice(1)}`;
  throw new ValueError('uses a regex of valid_referers that has a ^ in one of its alternatives', '');
}

function refererCases(written: string[], { host, env }: LookupContext): ValueCase[] {
  const words = written.flatMap((word) =>
    word === 'server_names' ? [host.ruleName, host.literal ?? []].flat() : word,
  );
  const names = [...new Set(words)].filter((word) => !/^(none$|blocked$|~)/.test(word));
  const regexes = words.filter((word) => word.startsWith('~')).map((word) => word.slice(1));
  if (names.length + regexes.length === 0) return [{ when: [], holds: true, value: VALID }];

  const rule = (pcre: string, value: string): Rule => ({ pcre, ignoreCase: true, value });
  const hostIn = (name: string): string => name.replace(/\/.*/s, '');
  const byHost = names
    .sort((left, right) => bySpecificity(hostIn(left), hostIn(right)))
    .flatMap((name) => {
      const start = `^https?://${hostRegex(hostIn(name), '[^/:]')}`;
      const path = name.slice(hostIn(name).length);
      const anyPath = `${start}(?:[/:]|$)`;
      return path === ''
        ? [rule(anyPath, VALID)]
        : [rule(`${start}(?::[^/]*)?(?-i:${quote(path)})`, VALID), rule(anyPath, INVALID)];
    });
  const rules = [...byHost, ...regexes.map((pcre) => rule(afterScheme(pcre), VALID)), rule('^https?://', INVALID)];
  const absent: Condition = { subject: REFERER, test: { equals: '' } };
  return [
    { when: [absent], holds: true, value: words.includes('none') ? VALID : INVALID },
    ...firstMatch([REFERER], rules, words.includes('blocked') ? VALID : INVALID, env.allowance),
  ];
}

/** nginx's `$https` is about the connection, whatever a proxy in front says. */
const HTTPS_CASES: ValueCase[] = [
  { when: [{ connection: 'plain' }], holds: true, value: '' },
  { when: [], holds: true, value: 'on' },
];

export function lookupOf(name: string, defined: VariableScope['defined'], context: LookupContext): Lookup | undefined {
  if (name === 'https') return { source: '', casesFor: () => HTTPS_CASES };
  if (name === 'invalid_referer') {
    return { source: '', casesFor: () => refererCases((defined?.[VALID_REFERERS] ?? []).map(String), context) };
  }
  const definition = definitionsOf(context.env).variables.get(name);
  if (!definition) return undefined;
  const { allowance } = context.env;
  const source = definition.args.length > 1 ? (definition.args[0] ?? '') : '$remote_addr';
  return {
    source,
    casesFor(text) {
      allowance.spend(weightOf(definition));
      return definition.name === 'geo' ? geoCases(definition, text) : mapCases(definition, text, allowance);
    },
  };
}
