// The tests that choose a route, and what the outcome of one says about another.

import type { Condition, Test } from '../../model/route.ts';
import type { Variable } from '../../model/text.ts';
import { search } from '../../regex/match.ts';
import type { Pattern } from '../../regex/pattern.ts';
import { literalPrefix } from '../../regex/prefix.ts';
import { passesTest } from '../explain/traced-request.ts';

/** A condition that is not negated. Equal ones are the same object. */
export interface RouteTest {
  id: number;
  condition: Condition;
  /** Tests of different topics are taken to be independent. */
  topic: string;
  /** What every value that passes begins with, in lower case. */
  start: string;
}

export interface TestVerdict {
  test: RouteTest;
  holds: boolean;
}

/** A text with which every match begins, though perhaps in another case. */
export function startOfPattern({ source }: Pattern): string {
  return source.startsWith('^') ? literalPrefix(source.slice(1)) : '';
}

export function mayStartAlike(left: string, right: string): boolean {
  return left.startsWith(right) || right.startsWith(left);
}

function spellSubject(subject: Variable): string {
  const named = subject.fact === 'header' ? { ...subject, name: subject.name.toLowerCase() } : subject;
  return JSON.stringify(
    Object.entries(named)
      .filter(([, value]) => value !== undefined)
      .sort(),
  );
}

function spellTest(test: Test): string {
  if ('matches' in test) return `${test.matches.ignoreCase ? '~*' : '~'} ${test.matches.source}`;
  return 'equals' in test ? `= ${test.equals}` : 'present';
}

function topicAndQuestion(condition: Condition): [topic: string, question: string] {
  if ('subject' in condition) return [spellSubject(condition.subject), spellTest(condition.test)];
  if ('chance' in condition) return ['chance', String(condition.chance)];
  return 'connection' in condition ? ['connection', condition.connection] : ['handshake', condition.madeForOtherThan];
}

/** The tests of the routes that are compared with each other. */
export class RouteTests {
  readonly #known = new Map<string, RouteTest>();

  /** The verdict that meets the condition. */
  wantedBy(written: Condition): TestVerdict {
    const [topic, question] = topicAndQuestion(written);
    const key = `${topic} ${question}`;
    let test = this.#known.get(key);
    if (!test) {
      const condition = 'subject' in written ? { subject: written.subject, test: written.test } : written;
      // Only a path is sure to be ASCII, where no two letters fold into one.
      const isOnPath = 'subject' in written && written.subject.fact === 'path';
      const start = isOnPath && 'matches' in written.test ? startOfPattern(written.test.matches).toLowerCase() : '';
      test = { id: this.#known.size, condition, topic, start };
      this.#known.set(key, test);
    }
    return { test, holds: !('subject' in written && written.negate) };
  }
}

/** An absent cookie or query parameter fails even the tests that an empty one passes. */
function mayBeAbsent(subject: Variable): boolean {
  return (subject.fact === 'cookie' || subject.fact === 'queryParameter') && !subject.anyCase;
}

function inferOfValue(subject: Variable, known: Test, holds: boolean, asked: Test): boolean | undefined {
  // Envoy finds a header present that is sent empty, so an empty value leaves that open.
  if ('equals' in known && holds)
    return 'present' in asked && known.equals === '' ? undefined : passesTest(asked, known.equals);
  if ('present' in known) {
    if (holds) return undefined;
    return passesTest(asked, '') && mayBeAbsent(subject) ? undefined : passesTest(asked, '');
  }
  if ('equals' in asked && 'matches' in known) {
    return (search(known.matches, asked.equals) !== undefined) === holds ? undefined : false;
  }
  const isNotEmpty = passesTest(known, '') !== holds && (holds || !mayBeAbsent(subject));
  return 'present' in asked && isNotEmpty ? true : undefined;
}

/** The outcome of `test`, if the verdict on another settles it. */
export function infer({ test: decided, holds }: TestVerdict, test: RouteTest): boolean | undefined {
  if (decided === test) return holds;
  if (decided.topic !== test.topic) return undefined;
  if (holds && !mayStartAlike(decided.start, test.start)) return false;
  const [known, asked] = [decided.condition, test.condition];
  if ('subject' in known && 'subject' in asked) {
    if ('matches' in known.test && 'matches' in asked.test) return undefined;
    return inferOfValue(known.subject, known.test, holds, asked.test);
  }
  if ('chance' in known && 'chance' in asked) return holds === asked.chance > known.chance ? holds : undefined;
  // One of the two is `certified`, which follows from `verified`.
  if ('connection' in known) return holds === (known.connection === 'verified') ? holds : undefined;
  return undefined;
}
