// A path and its conditions, as a rule's match. What a match cannot test is left to the rule's policy.

import { unescape as unescapeText } from 'node:querystring';
import { InvalidRule } from '../../../gateway/routes/context.ts';
import { httpMatchOf } from '../../../gateway/routes/matches.ts';
import type { Condition, PathMatch } from '../../../model/route.ts';
import type { PolicyField } from '../../../objects/route-policy/schema.ts';
import { nameOfVariable } from '../../../policy/variables.ts';
import { readable } from '../../../regex/encoded.ts';
import type { Pattern } from '../../../regex/pattern.ts';
import { quote, RegexError } from '../../../regex/tokens.ts';
import { type RegexOptions, type TranslatedRegex, translateRegex } from '../../../regex/translate.ts';
import { wholeFormOf } from '../../../regex/whole.ts';
import { constraintConditions } from '../../../route-parts/conditions.ts';
import { equal } from '../../../support/equal.ts';
import { unlessEmpty } from '../../../support/unless-empty.ts';
import { type DraftMatch, type DraftValueMatch, Inexpressible } from './draft.ts';
import { ROUTE_METHOD } from './values.ts';

const REGEX = 'RegularExpression';

function translatedIfPossible(regex: string, options: RegexOptions): TranslatedRegex | undefined {
  try {
    return translateRegex(regex, options);
  } catch (error) {
    if (error instanceof RegexError) return undefined;
    throw error;
  }
}

/** A path's pattern is for the encoded path, and a manifest's regex for the decoded one. */
function decoded(source: string): string {
  return readable(source).replace(/\(\?:((?:%[\dA-F]{2})+)\)/g, (_, escapes: string) => unescapeText(escapes));
}

/** The CRD allows fewer characters than a normalised path may hold. */
function asPathValue(path: string): string {
  return path.replace(
    /[^-\w/.~!$&'()*+,;=:@%]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

type Spelling = Pick<TranslatedRegex, 'constraints'> & { regex: string };

/** Only an Ingress may have a look-around at any place. A route gets the same regex with that worked out. */
function withLooksExpanded({ source, ignoreCase }: Pattern, written: string): Spelling | undefined {
  const ofPath = translatedIfPossible(written, { ignoreCase, forPath: true, expandLooks: true });
  if (!ofPath?.losesGroups || ofPath.pattern.source !== source) return undefined;
  const regex = translatedIfPossible(written, { ignoreCase, expandLooks: true })?.pattern.source;
  return regex && translatedIfPossible(regex, { ignoreCase, forPath: true }) ? { regex, constraints: [] } : undefined;
}

/** The first of the spellings that comes to this very pattern. */
function spellingOf(pattern: Pattern, spellings: string[], forPath: boolean): Spelling {
  for (const regex of spellings) {
    const translated = translatedIfPossible(regex, { ignoreCase: pattern.ignoreCase, forPath });
    if (translated?.pattern.source === pattern.source) return { ...translated, regex };
    const expanded = forPath && withLooksExpanded(pattern, regex);
    if (expanded) return expanded;
  }
  throw new Inexpressible(`the regex ${spellings[0]}`);
}

export interface DraftPath {
  path: DraftMatch['path'];
  /** The conditions that the path's own look-arounds stand for. */
  implied: Condition[];
  /** What the path matches only together with. */
  needed: Condition[];
  /** As Gateway API ranks it. */
  specificity: number[];
}

/** As a regex it would beat every prefix, so it stays one: that of its folder, with a test of the rest. */
function partialSegment(path: string): Omit<DraftPath, 'specificity'> {
  const folder = path.slice(0, path.lastIndexOf('/')) || '/';
  const needed: Condition[] = [
    {
      subject: { fact: 'path' },
      test: { matches: translateRegex(`^${quote(unescapeText(path))}`, { forPath: true }).pattern },
    },
  ];
  return { path: { type: 'PathPrefix', value: asPathValue(folder) }, implied: [], needed };
}

function unrankedPathOf(match: PathMatch): Omit<DraftPath, 'specificity'> {
  if (match.kind === 'startsWith' && !match.path.endsWith('/')) return partialSegment(match.path);
  if (match.kind !== 'pattern') {
    return {
      path: { type: match.kind === 'exact' ? 'Exact' : 'PathPrefix', value: asPathValue(match.path) },
      implied: [],
      needed: [],
    };
  }
  const { pattern, written = readable(pattern.source) } = match;
  const { regex, constraints } = spellingOf(pattern, [written, `^${written}`, decoded(pattern.source)], true);
  const path = { type: REGEX, value: wholeFormOf(regex, pattern.ignoreCase) };
  return { path, implied: constraintConditions({ fact: 'path' }, constraints), needed: [] };
}

/** A match that the translation refuses would take no request, and leave its own to a wider rule. */
export function draftPathOf(match: PathMatch): DraftPath {
  const draft = unrankedPathOf(match);
  try {
    return { ...draft, specificity: httpMatchOf({ path: draft.path }, '').specificity };
  } catch (error) {
    throw error instanceof InvalidRule ? new Inexpressible(`the path ${draft.path.value}`) : error;
  }
}

type StandardTests = Omit<DraftMatch, 'path'>;

function valueMatchOf(condition: Condition, fact: string, all: readonly Condition[]): DraftValueMatch | undefined {
  if (!('subject' in condition) || condition.negate) return undefined;
  const { subject, test } = condition;
  if (!('name' in subject) || !equal(subject, { fact, name: subject.name })) return undefined;
  const { name } = subject;
  // A match of a query parameter takes other spellings too, unless its value needs no escapes.
  const isPlain = (value: string): boolean => (fact === 'header' ? value !== '' : /^[\w.~-]+$/.test(value));
  if ('equals' in test) return isPlain(test.equals) ? { name, value: test.equals } : undefined;
  const isSent = fact !== 'header' || all.some((other) => equal(other, { subject, test: { present: true } }));
  if (!('matches' in test) || !isSent) return undefined;
  return { type: REGEX, name, value: wholeFormOf(test.matches.source, test.matches.ignoreCase) };
}

function methodOf(condition: Condition): string | undefined {
  if (!('subject' in condition) || condition.subject.fact !== 'method' || condition.negate) return undefined;
  return 'equals' in condition.test && ROUTE_METHOD.test(condition.test.equals) ? condition.test.equals : undefined;
}

/** Splits the conditions into those that a match can test, and the `rest`. A match tests each name once. */
export function standardTestsOf(conditions: readonly Condition[]): { tests: StandardTests; rest: Condition[] } {
  const rest = new Set(conditions);
  const take = (fact: 'header' | 'queryParameter'): DraftValueMatch[] | undefined => {
    const byName = new Map<string, DraftValueMatch>();
    for (const condition of conditions) {
      const match = valueMatchOf(condition, fact, conditions);
      if (!match || byName.has(match.name)) continue;
      byName.set(match.name, match);
      rest.delete(condition);
      const isSent = { subject: { fact, name: match.name }, test: { present: true } };
      for (const implied of conditions.filter((other) => equal(other, isSent))) rest.delete(implied);
    }
    return unlessEmpty([...byName.values()]);
  };
  const ofMethod = conditions.find(methodOf);
  if (ofMethod) rest.delete(ofMethod);
  const tests = {
    method: ofMethod && methodOf(ofMethod),
    headers: take('header'),
    queryParams: take('queryParameter'),
  };
  return { tests, rest: [...rest] };
}

/** Of two matches with one path, Gateway API prefers the one with the greater number. */
export function precedenceOf({ method, headers = [], queryParams = [] }: StandardTests): number {
  return (method ? 10_000 : 0) + headers.length * 100 + queryParams.length;
}

export function policyConditionOf(condition: Condition): PolicyField<'conditions'>[number] {
  const name = 'subject' in condition ? nameOfVariable(condition.subject) : undefined;
  if (!('subject' in condition) || name === undefined) throw new Inexpressible('one of its conditions');
  const { subject, test, negate } = condition;
  const common = { value: `%{${name}}`, negate };
  if (!('matches' in test)) return 'equals' in test ? { ...common, equals: test.equals } : common;
  const { source, ignoreCase } = test.matches;
  const { regex } = spellingOf(
    test.matches,
    [decoded(source), decoded(source).replace(/(?<!\\)\$/g, '\\z'), source],
    subject.fact === 'path',
  );
  return { ...common, matches: regex, ignoresCase: ignoreCase };
}
