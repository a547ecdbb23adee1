// A host's routes, as they stand for the requests of one name and one kind of connection.

import type { ClientCa } from '../../model/certificate.ts';
import type { Model } from '../../model/model.ts';
import type { Condition, PathMatch, Route } from '../../model/route.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { passesTest } from '../explain/traced-request.ts';
import type { EffectContext } from './effect.ts';
import { clientCaEffect } from './handshakes.ts';
import type { NameClass } from './names.ts';
import { type RouteTests, startOfPattern, type TestVerdict } from './tests.ts';

export type RequestArrival = Required<Pick<EffectContext, 'overTls' | 'scheme'>>;

/** A path, or all that begin with it. */
export interface LiteralPath {
  path: string;
  isExact: boolean;
}

/** A route that may yet take the request. */
export interface Candidate {
  route: Route;
  /** Its place among the host's routes. */
  position: number;
  /** What is still to be decided. */
  wants: readonly TestVerdict[];
}

export interface PlacedCandidate extends Candidate {
  paths: LiteralPath[];
}

export interface Setting {
  model: Model;
  names: NameClass;
  arrival: RequestArrival;
  tests: RouteTests;
}

function literalPathsOf(match: PathMatch): LiteralPath[] {
  if (match.kind === 'pattern') {
    const start = match.pattern.ignoreCase ? '' : startOfPattern(match.pattern);
    return [{ path: start.startsWith('/') ? start : '/', isExact: false }];
  }
  const own = { path: match.path, isExact: match.kind !== 'startsWith' };
  return match.kind === 'segments' ? [own, { path: `${match.path}/`, isExact: false }] : [own];
}

const clientCasOf = oncePerObject(({ serverNames }: Model): Map<string, ClientCa> => {
  const cas = [...serverNames.values()].flatMap(({ handshake }) =>
    handshake.kind === 'terminate' ? (handshake.clientCa ?? []) : [],
  );
  return new Map(cas.map((ca) => [ca.id, ca]));
});

/** Each producer has its own ids for client CAs. */
function withCaByContent(condition: Condition, model: Model): Condition {
  if (!('subject' in condition && condition.subject.fact === 'clientCa' && 'equals' in condition.test))
    return condition;
  const ca = clientCasOf(model).get(condition.test.equals);
  return ca ? { ...condition, test: { equals: JSON.stringify(clientCaEffect(ca)) } } : condition;
}

/** Whether the condition holds, if the name and the connection settle that. */
function settle(condition: Condition, { names, arrival }: Setting): boolean | undefined {
  if ('chance' in condition) return condition.chance > 0 && condition.chance < 1 ? undefined : condition.chance > 0;
  if ('connection' in condition && condition.connection === 'plain') return !arrival.overTls;
  if (!('subject' in condition)) return arrival.overTls ? undefined : false;
  const { subject, test, negate = false } = condition;
  const given = (value: string | undefined): boolean | undefined =>
    value === undefined ? undefined : passesTest(test, value) !== negate;
  switch (subject.fact) {
    case 'scheme':
      return given(arrival.scheme);
    case 'host':
      return given(names.isExact ? names.sample : undefined);
    case 'authority':
      return given('matches' in test && names.depthTests.has(test.matches.source) ? names.sample : undefined);
    case 'clientCa':
      return given(arrival.overTls ? undefined : '');
    default:
      return undefined;
  }
}

function conditionsOf({ path, when }: Route): readonly Condition[] {
  return path.kind === 'pattern' ? [{ subject: { fact: 'path' }, test: { matches: path.pattern } }, ...when] : when;
}

export function candidatesOf(routes: readonly Route[], setting: Setting): PlacedCandidate[] {
  return routes.flatMap((route, position) => {
    const wants: TestVerdict[] = [];
    for (const condition of conditionsOf(route)) {
      const holds = settle(condition, setting);
      if (holds === false) return [];
      if (holds === undefined) wants.push(setting.tests.wantedBy(withCaByContent(condition, setting.model)));
    }
    return { route, position, wants, paths: literalPathsOf(route.path) };
  });
}

/** The candidates that are left once `decide` has settled what it can, up to the first that is sure to match. */
export function narrowed(
  candidates: readonly Candidate[],
  decide: (test: TestVerdict['test']) => boolean | undefined,
): Candidate[] {
  const left: Candidate[] = [];
  for (const candidate of candidates) {
    let { wants } = candidate;
    const isPossible = candidate.wants.every((want) => {
      const holds = decide(want.test);
      if (holds === want.holds) wants = wants.filter((other) => other !== want);
      return holds !== !want.holds;
    });
    if (!isPossible) continue;
    left.push(wants === candidate.wants ? candidate : { ...candidate, wants });
    if (wants.length === 0) break;
  }
  return left;
}
