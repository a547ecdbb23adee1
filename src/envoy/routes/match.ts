import type { Condition, PathMatch, Route, Test } from '../../model/route.ts';
import type { Variable } from '../../model/text.ts';
import { confine } from '../../regex/confine.ts';
import { shortHash } from '../../support/hash.ts';
import { runtimeFraction } from '../api/fractions.ts';
import type { HeaderMatcher, RouteMatch, StringMatcher } from '../api/generated.ts';
import { ANYTHING, wholeMatch } from '../api/matchers.ts';
import { spellingOf } from '../formats/facts.ts';
import { headerOf } from '../formats/variables.ts';
import { INTERNAL, INTERNAL_PREFIX } from '../internal-headers.ts';
import { caChainPrefix, handshakeMark } from '../names.ts';

type ValueCondition = Extract<Condition, { subject: Variable }>;

/** Envoy's own matchers find these, but not in all the ways in which a client can spell them. */
export function needsCloserReading(
  subject: Variable,
): subject is Extract<Variable, { fact: 'header' | 'cookie' | 'queryParameter' }> {
  return 'orUnderscores' in subject || 'anyCase' in subject;
}

/** What a condition tests, if it takes filters/tested-values.ts to work that out. */
export function testedValueOf(condition: Condition): { header: string; subject: Variable } | undefined {
  if (!('subject' in condition)) return undefined;
  const { subject } = condition;
  const isAtHand = ['header', 'cookie', 'queryParameter'].includes(subject.fact) || spellingOf(subject).matchedIn;
  if (isAtHand && !needsCloserReading(subject)) return undefined;
  return { header: `${INTERNAL_PREFIX}test-${shortHash(JSON.stringify(subject))}`, subject };
}

/** Whether the condition reads a header that is right only once the first scope step has run. */
export function needsScopeStep(condition: Condition): boolean {
  if (testedValueOf(condition)) return true;
  return 'subject' in condition && ['host', 'query', 'clientAddress'].includes(condition.subject.fact);
}

function pathMatch(match: PathMatch): RouteMatch {
  if (match.kind === 'pattern') return { safe_regex: { regex: wholeMatch(match.pattern) } };
  if (match.kind === 'exact') return { path: match.path };
  return match.kind === 'segments' ? { path_separated_prefix: match.path } : { prefix: match.path };
}

function stringMatch(test: Test): StringMatcher {
  if ('equals' in test) return { exact: test.equals };
  return { safe_regex: { regex: 'matches' in test ? wholeMatch(test.matches) : ANYTHING } };
}

/** `:path` holds the query too. */
function pathTest(test: Test): StringMatcher {
  if ('present' in test) return stringMatch(test);
  const pattern = 'matches' in test ? test.matches : { source: `^${test.equals.replace(/[^\w/]/g, '\\$&')}$` };
  return { safe_regex: { regex: confine(pattern, '?') } };
}

function headerMatcher(condition: ValueCondition): HeaderMatcher {
  const { subject, test, negate } = condition;
  const common = { invert_match: negate, treat_missing_header_as_empty: true };
  if (subject.fact === 'path') return { name: ':path', string_match: pathTest(test), ...common };
  if (subject.fact === 'clientCa' && 'equals' in test) {
    return { name: INTERNAL.chain, string_match: { prefix: caChainPrefix(test.equals) }, ...common };
  }
  const name = testedValueOf(condition)?.header ?? spellingOf(subject).matchedIn ?? headerOf(subject);
  if (name === undefined) throw new Error(`Envoy cannot match on ${subject.fact}`);
  return 'present' in test ? { name, present_match: !negate } : { name, string_match: stringMatch(test), ...common };
}

function withCondition(match: RouteMatch, condition: Condition): RouteMatch {
  const withHeader = (header: HeaderMatcher): RouteMatch => ({ ...match, headers: [...(match.headers ?? []), header] });
  if ('chance' in condition) return { ...match, runtime_fraction: runtimeFraction(condition.chance, 'MILLION') };
  if ('madeForOtherThan' in condition) {
    // Neither an absent header nor one that holds the mark meets this.
    const string_match = { contains: handshakeMark(condition.madeForOtherThan) };
    return withHeader({ name: INTERNAL.borrowedChain, string_match, invert_match: true });
  }
  if ('connection' in condition) {
    if (condition.connection === 'plain') return withHeader({ name: INTERNAL.chain, present_match: false });
    const demand = condition.connection === 'verified' ? { presented: true, validated: true } : { presented: true };
    return { ...match, tls_context: { ...match.tls_context, ...demand } };
  }
  const { subject, test } = condition;
  if ((subject.fact !== 'cookie' && subject.fact !== 'queryParameter') || subject.anyCase)
    return withHeader(headerMatcher(condition));
  const field = subject.fact === 'cookie' ? 'cookies' : 'query_parameters';
  return { ...match, [field]: [...(match[field] ?? []), { name: subject.name, string_match: stringMatch(test) }] };
}

export function matchOf(route: Route): RouteMatch {
  return route.when.reduce(withCondition, pathMatch(route.path));
}
