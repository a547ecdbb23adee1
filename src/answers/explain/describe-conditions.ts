import { IS_PREFLIGHT } from '../../gateway/filters/cors.ts';
import { IS_GRPC_REQUEST } from '../../gateway/routes/matches.ts';
import type { Condition, Test } from '../../model/route.ts';
import { type Variable, variablesOf } from '../../model/text.ts';
import { readable } from '../../regex/encoded.ts';
import { withoutLongTokens, withoutTokens } from '../../support/tokens.ts';

// A snippet may guard a route by comparing a header, cookie or query with a secret. So a value is shown only where it
// is known to be harmless.
const OPEN_FACTS: Partial<Record<Variable['fact'], string>> = {
  scheme: 'the scheme',
  method: 'the method',
  host: 'the host',
  authority: 'the Host header',
  path: 'the path',
  clientAddress: "the client's address",
  clientSubject: "the client certificate's subject",
  clientCa: "the handshake's client CA",
};
const OPEN_HEADERS = new Set(['origin', 'x-forwarded-proto', 'upgrade']);
const OPEN_VALUES = new Set(['always', 'never', '']);

const CONNECTIONS = {
  plain: 'the connection has no TLS',
  certified: 'the client has a certificate',
  verified: 'the client has a trusted certificate',
};

function isOpenSubject(subject: Variable): boolean {
  return subject.fact === 'header' ? OPEN_HEADERS.has(subject.name.toLowerCase()) : subject.fact in OPEN_FACTS;
}

export function mayShowValue(subject: Variable, value: string): boolean {
  return isOpenSubject(subject) || OPEN_VALUES.has(value);
}

function describeSubject(subject: Variable): string {
  if (subject.fact === 'capture') return `a part of ${describeSubject(subject.of)}`;
  if (subject.fact === 'withoutFinalDot') return describeSubject(subject.of);
  if (subject.fact === 'joinedValue')
    return `a text made of ${variablesOf(subject.parts).map(describeSubject).join(', ')}`;
  const kind = subject.fact.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return 'name' in subject ? `the ${kind} ${subject.name}` : (OPEN_FACTS[subject.fact] ?? `the ${kind}`);
}

function describeTest(test: Test, isOpen: boolean, negate: boolean): string {
  const is = negate ? 'is not' : 'is';
  if ('present' in test) return `${is} present`;
  if ('matches' in test)
    return `${negate ? 'does not match' : 'matches'} ${isOpen ? withoutLongTokens(readable(test.matches.source)) : 'a pattern'}`;
  return `${is} ${isOpen || OPEN_VALUES.has(test.equals) ? JSON.stringify(withoutTokens(test.equals)) : 'a set value'}`;
}

function describeRestart(test: Test, negate: boolean): string {
  const place = 'equals' in test ? `to ${withoutTokens(test.equals)}` : 'here';
  return `${negate ? 'no' : 'a'} backend or error_page has sent the request ${place}`;
}

function describeCondition(condition: Condition): string {
  if ('connection' in condition) return CONNECTIONS[condition.connection];
  if ('madeForOtherThan' in condition) return 'the connection was made for another listener';
  if ('chance' in condition)
    return `the request falls within the first ${Number((100 * condition.chance).toPrecision(6))}% of the backends' weights`;
  const { subject, test, negate = false } = condition;
  if (condition === IS_GRPC_REQUEST) return 'it is a gRPC call';
  if (subject.fact === 'restart') return describeRestart(test, negate);
  if (subject.fact === 'addressDigits') {
    return `${describeSubject(subject.of)} is ${negate ? 'outside' : 'in'} certain ranges of a geo block`;
  }
  return `${describeSubject(subject)} ${describeTest(test, isOpenSubject(subject), negate)}`;
}

export function describeConditions(conditions: readonly Condition[]): string {
  const isPreflight = IS_PREFLIGHT.every((part) => conditions.includes(part));
  const wordsOf = (condition: Condition): string =>
    isPreflight && IS_PREFLIGHT.includes(condition) ? 'it is a CORS preflight' : describeCondition(condition);
  return [...new Set(conditions.map(wordsOf))].join(' and ');
}
