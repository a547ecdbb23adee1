// Turns the tests of `if`, and other regex matches, into route conditions. What is known beforehand is decided here.
import type { Condition } from '../../model/route.ts';
import { holdsPath, literalOf, type Text, type Variable, variablesOf } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { search } from '../../regex/match.ts';
import { literalPrefix } from '../../regex/prefix.ts';
import type { TranslatedRegex } from '../../regex/translate.ts';
import { regexConditions } from '../../route-parts/conditions.ts';
import { equal } from '../../support/equal.ts';
import { encodePath } from '../../support/url-paths.ts';
import type { Allowance } from '../limits/allowance.ts';
import { usingRegex } from '../options/parsers.ts';
import { capturesOf, requestCaptures, translatePaying } from '../variables/conditions.ts';
import { resolve, splitTemplate, UNKNOWABLE, type VariableScope } from '../variables/template.ts';

/** The web root in ingress-nginx's image holds only the two pages that nginx installs. */
export const FILES = '/(?:index|50x)\\.html';

/** One way that a test can turn out. The first case whose conditions hold applies; the last has none. */
export interface Case {
  when: Condition[];
  holds: boolean;
  captures?: Record<string, Text>;
}

/** A test of something that is known only once parts of a request have been put together. */
export class Undecidable extends ValueError {
  constructor() {
    super('tests a value that Envoy cannot match on', '');
  }
}

/** Whether the variable is still unknown when Envoy chooses a route. */
export function isLate({ fact }: Variable): boolean {
  return /^(capture|authHeader|connectionId)$/.test(fact);
}

/** Whether a test looks for what normalising removes from a URI: an escape, a double slash or `..`. */
export function isAboutSpelling(expected: string): boolean {
  return /%|\/\/|\.\\?\./.test(expected.replace(/\.[*+?]/g, ''));
}

/** The variable that Envoy must test in place of the text. Throws `Undecidable` if there is none. */
export function subjectOf(text: Text, expected: string): Variable {
  if (variablesOf(text).some(isLate)) throw new Undecidable();
  // Testing the normalised URI keeps other spellings from getting round a guard, unless spelling is what is tested.
  const isSpelt = isAboutSpelling(text.length > 1 ? expected.replace(/:\/\//g, '') : expected);
  const parts = text
    .filter((part) => part !== '')
    .map((part): Text[number] =>
      typeof part !== 'string' && part.fact === 'rawUri' && !isSpelt ? { fact: 'uri' } : part,
    );
  const [only] = parts;
  return typeof only === 'object' && parts.length === 1 ? only : { fact: 'joinedValue', parts };
}

function casesFor(subject: Variable, when: Condition[], holdsIfEmpty: boolean, captures?: Case['captures']): Case[] {
  const matched = { when, holds: true, captures };
  const absenceFails = subject.fact === 'cookie' || subject.fact === 'queryParameter';
  if (!absenceFails || !holdsIfEmpty) return [matched, { when: [], holds: false }];
  return [matched, { when: [{ subject, test: { present: true } }], holds: false }, { when: [], holds: true }];
}

function groupsIn(
  { pattern, constraints }: TranslatedRegex,
  text: string,
  allowance: Allowance,
): readonly string[] | undefined {
  return allowance.payAndSearch([pattern, constraints], text, () => {
    const isAllowed = constraints.every((look) => (search(look.pattern, text) === undefined) === look.negate);
    return isAllowed ? search(pattern, text) : undefined;
  });
}

/** Whether a regex is anchored to another beginning than the text's. */
function beginsOtherwise(text: Text, pcre: string): boolean {
  const [first] = text;
  if (typeof first !== 'string' || !pcre.startsWith('^')) return false;
  const [known, wanted] = [first.toLowerCase(), literalPrefix(pcre.slice(1)).toLowerCase()];
  return !known.startsWith(wanted) && !wanted.startsWith(known);
}

/** The ways in which matching the text against a regex can turn out. */
export function matchCases(text: Text, pcre: string, ignoreCase: boolean, allowance: Allowance): Case[] {
  const paid = allowance.spendOnRegex(pcre);
  const known = literalOf(text);
  if (known !== undefined) {
    const translation = usingRegex(() => translatePaying(paid, { ignoreCase }, allowance));
    const groups = groupsIn(translation, known, allowance);
    const captures = groups && capturesOf(translation, (at) => [groups[at] ?? '']);
    return [{ when: [], holds: groups !== undefined, captures }];
  }
  if (beginsOtherwise(text, pcre)) return [{ when: [], holds: false }];
  if (matchesBeginning(text, pcre, ignoreCase, allowance)) return [{ when: [], holds: true }];
  let subject = subjectOf(text, pcre);
  const translation = usingRegex(() => translatePaying(paid, { ignoreCase, forPath: holdsPath(subject) }, allowance));
  // Unlike a cookie or a parameter, a joined value can be tested for what it must not match.
  if (translation.constraints.length > 0 && /^(cookie|queryParameter)$/.test(subject.fact)) {
    subject = { fact: 'joinedValue', parts: [subject] };
  }
  const holdsIfEmpty = groupsIn(translation, '', allowance) !== undefined;
  const captures =
    subject.fact === 'joinedValue' ? capturesOf(translation, () => UNKNOWABLE) : requestCaptures(subject, translation);
  return casesFor(subject, regexConditions(subject, translation), holdsIfEmpty, captures);
}

/** Whether the text's known beginning is enough for a match, whatever follows it. */
function matchesBeginning([first]: Text, pcre: string, ignoreCase: boolean, allowance: Allowance): boolean {
  const isPlain = !/[$(]|\\[bBzZ]/.test(pcre);
  return typeof first === 'string' && isPlain && matchCases([first], pcre, ignoreCase, allowance)[0]?.holds === true;
}

const fixedPartsOf = (text: Text): string[] => text.filter((part) => typeof part === 'string');

function equalCases(left: Text, right: Text): Case[] {
  const [known, expected] = [literalOf(left), literalOf(right)];
  if (equal(left, right)) return [{ when: [], holds: true }];
  if (expected === undefined && known !== undefined) return equalCases(right, left);
  if (expected === undefined) throw new Undecidable();
  if (known !== undefined) return [{ when: [], holds: known === expected }];
  if (fixedPartsOf(left).some((part) => !expected.includes(part))) return [{ when: [], holds: false }];
  const subject = subjectOf(left, expected);
  const equals = holdsPath(subject) ? encodePath(expected) : expected;
  return casesFor(subject, [{ subject, test: { equals } }], expected === '');
}

const negated = (cases: Case[]): Case[] => cases.map(({ when, holds }) => ({ when, holds: !holds }));

/** The cases of an `if`, from its arguments. */
export function parseIf(args: string[], scope: VariableScope, allowance: Allowance): Case[] {
  const words = [...args];
  if (!words[0]?.startsWith('(') || !words.at(-1)?.endsWith(')')) throw new ValueError('lacks its parentheses', '');
  words[0] = words[0].slice(1);
  if (words[0] === '') words.shift();
  const last = words.pop()?.slice(0, -1) ?? '';
  const [variable = '', operator, operand = '', ...extra] = last === '' ? words : [...words, last];
  const [, not, kind] = /^(!?)-([fde])$/.exec(variable) ?? [];
  if (kind && operator === '$request_filename') {
    const existing = { f: FILES, d: '/', e: `/|${FILES}` }[kind];
    const cases = matchCases(resolve([{ name: 'uri' }], scope), `^(?:${existing})\\z`, false, allowance);
    return (not ? negated(cases) : cases).map(({ when, holds }) => ({ when, holds }));
  }
  if (!variable.startsWith('$') || extra.length > 0) throw new ValueError('is not a test of a variable', '');

  const text = resolve(splitTemplate(variable), scope);
  if (operator === undefined && !/^0?$/.test(fixedPartsOf(text).join(''))) return [{ when: [], holds: true }];
  if (operator === undefined) return negated(matchCases(text, '^0?\\z', false, allowance));
  if (!/^(!?=|!?~\*?)$/.test(operator))
    throw new ValueError('uses an operator other than =, !=, ~, ~*, !~ and !~*', '');
  const cases = operator.endsWith('=')
    ? equalCases(text, resolve(splitTemplate(operand), scope))
    : matchCases(text, operand, operator.endsWith('*'), allowance);
  return operator.startsWith('!') ? negated(cases) : cases;
}

/** Whether what a branch already demands leaves no room for the condition. */
export function contradicts(demanded: readonly Condition[], condition: Condition): boolean {
  if (!('subject' in condition && 'equals' in condition.test) || condition.negate) return false;
  return demanded.some(
    (other) =>
      'subject' in other &&
      'equals' in other.test &&
      !other.negate &&
      equal(other.subject, condition.subject) &&
      !equal(other.test, condition.test),
  );
}
