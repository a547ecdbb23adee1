// Splits the requests for a name into cases, until each has one route on either side, and finds those that differ.

import type { Fleet } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import type { Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { replyWithoutPods } from '../explain/outcome.ts';
import { type Candidate, candidatesOf, type LiteralPath, narrowed, type RequestArrival } from './candidates.ts';
import { effectOf, type RouteEffect } from './effect.ts';
import type { NameClass } from './names.ts';
import { indexByPath, pathClassesOf } from './path-classes.ts';
import { infer, RouteTests, type TestVerdict } from './tests.ts';

export type Both<T> = readonly [old: T, next: T];

export function onBoth<T, U>([old, next]: Both<T>, map: (one: T, side: 0 | 1) => U): Both<U> {
  return [map(old, 0), map(next, 1)];
}

export interface ServingHost {
  model: Model;
  fleet: Fleet;
  host: Host;
}

/** Requests that the two sides treat differently, unless no request has these verdicts. */
export interface DifferingCase {
  arrival: RequestArrival;
  paths: LiteralPath;
  verdicts: TestVerdict[];
  routes: Both<Route>;
  effects: Both<RouteEffect>;
}

/** In candidates that are looked at. It takes a few seconds to spend. */
const BUDGET = 60_000_000;
/** What a case costs besides its candidates. */
const COST_OF_CASE = 200;
/** More would not be told. */
const MAX_DIFFERING_CASES = 40;
const MAX_CASES_OF_PAIR = 4;
/** Longer lists seldom come up twice, and their keys would cost more than they save. */
const MAX_REMEMBERED_LENGTH = 100;

interface Trail {
  verdict: TestVerdict;
  earlier?: Trail;
}

interface OpenCase {
  lists: Both<readonly Candidate[]>;
  trail?: Trail;
}

function verdictsOn(trail: Trail | undefined): TestVerdict[] {
  const verdicts: TestVerdict[] = [];
  for (let step = trail; step; step = step.earlier) verdicts.push(step.verdict);
  return verdicts.reverse();
}

function spellCandidates(candidates: readonly Candidate[]): string {
  const spell = ({ position, wants }: Candidate): string => `${position}:${wants.map(({ test }) => test.id)}`;
  return candidates.map(spell).join(' ');
}

function wantAlike({ wants: left }: Candidate, { wants: right }: Candidate): boolean {
  const isSame = ({ test, holds }: TestVerdict, at: number): boolean =>
    test === right[at]?.test && holds === right[at].holds;
  return left.length === right.length && left.every(isSame);
}

/** The reply that an unguarded route comes to while none of its backends has a ready pod. */
function withoutPods({ model, fleet }: ServingHost, route: Route): Route {
  const { action, access, firewall, rateLimit } = route;
  if (action.kind !== 'forward' || access || firewall || rateLimit || action.mirrors?.length) return route;
  const reply = replyWithoutPods(model, action);
  const status = fleet.http.failureStatuses.noEndpoint;
  return reply ? { ...route, action: { kind: 'reply', status, cause: reply.cause } } : route;
}

export class CaseSearch {
  readonly differing: DifferingCase[] = [];
  /** Pairs of the keys of rate limits that take the same requests. */
  readonly limitKeys = new Map<string, Both<string>>();
  readonly #sides: Both<ServingHost>;
  readonly #names: NameClass;
  readonly #tests = new RouteTests();
  /** For the arrival at hand, by the positions of the two routes. Nothing where they agree. */
  readonly #compared = new Map<string, Both<RouteEffect> | undefined>();
  readonly #seen = new Set<string>();
  #spent = 0;

  constructor(sides: Both<ServingHost>, names: NameClass) {
    this.#sides = sides;
    this.#names = names;
  }

  get isOverBudget(): boolean {
    return this.#spent > BUDGET;
  }

  get #isDone(): boolean {
    return this.isOverBudget || this.differing.length >= MAX_DIFFERING_CASES;
  }

  search(arrival: RequestArrival): void {
    this.#compared.clear();
    this.#seen.clear();
    const setting = { names: this.#names, arrival, tests: this.#tests };
    const all = onBoth(this.#sides, ({ model, host }) => candidatesOf(host.routes, { ...setting, model }));
    const indexes = onBoth(all, indexByPath);
    for (const paths of pathClassesOf(all.flat())) {
      if (this.#isDone) return;
      this.#split(
        arrival,
        paths,
        onBoth(indexes, (find) => find(paths)),
      );
    }
  }

  #split(arrival: RequestArrival, paths: LiteralPath, whole: OpenCase['lists']): void {
    const open: OpenCase[] = [{ lists: whole }];
    for (let next = open.pop(); next && !this.#isDone; next = open.pop()) {
      const { lists, trail } = next;
      const [[old], [fresh]] = lists;
      if (!old || !fresh) throw new Error(`The last route of ${this.#names.sample} does not match every request.`);
      this.#spent += COST_OF_CASE + 2 * (lists[0].length + lists[1].length);
      if (this.#areAlike(arrival, lists)) continue;
      const test = (old.wants[0] ?? fresh.wants[0])?.test;
      if (!test) {
        const effects = this.#differingEffects(arrival, [old, fresh]);
        const routes = [old.route, fresh.route] as const;
        if (effects) this.#note({ arrival, paths, verdicts: verdictsOn(trail), routes, effects });
      } else if (!this.#wasSeen(lists)) {
        for (const verdict of [false, true].map((holds) => ({ test, holds }))) {
          const left = onBoth(lists, (list) => narrowed(list, (other) => infer(verdict, other)));
          open.push({ lists: left, trail: { verdict, earlier: trail } });
        }
      }
    }
  }

  /** A few cases of each pair of routes are kept, since some may hold no request. */
  #note(found: DifferingCase): void {
    const alike = this.differing.filter(({ effects }) => effects === found.effects);
    if (alike.length < MAX_CASES_OF_PAIR) this.differing.push(found);
  }

  #wasSeen(lists: OpenCase['lists']): boolean {
    if (lists.some((list) => list.length > MAX_REMEMBERED_LENGTH)) return false;
    const key = lists.map(spellCandidates).join('|');
    const wasSeen = this.#seen.has(key);
    this.#seen.add(key);
    return wasSeen;
  }

  /** Whether the lists have the same tests and effects in the same order, so that splitting would show nothing. */
  #areAlike(arrival: RequestArrival, [old, next]: OpenCase['lists']): boolean {
    const allPairs = (agree: (...pair: Both<Candidate>) => boolean): boolean =>
      old.every((one, at) => next[at] !== undefined && agree(one, next[at]));
    if (old.length !== next.length || !allPairs(wantAlike)) return false;
    return allPairs((...pair) => !this.#differingEffects(arrival, pair));
  }

  #differingEffects(arrival: RequestArrival, pair: Both<Candidate>): Both<RouteEffect> | undefined {
    const key = `${pair[0].position} ${pair[1].position}`;
    if (!this.#compared.has(key))
      this.#compared.set(
        key,
        this.#compare(
          arrival,
          onBoth(pair, ({ route }) => route),
        ),
      );
    return this.#compared.get(key);
  }

  #compare(arrival: RequestArrival, routes: Both<Route>): Both<RouteEffect> | undefined {
    const { isExact, sample } = this.#names;
    const effectOn = (route: Route, side: 0 | 1): RouteEffect =>
      effectOf(route, { ...arrival, fleet: this.#sides[side].fleet, host: isExact ? sample : undefined });
    const effects = onBoth(routes, effectOn);
    const [old, next] = routes;
    if (equal(...effects)) {
      const keys = old.rateLimit && next.rateLimit && ([old.rateLimit.key, next.rateLimit.key] as const);
      if (keys) this.limitKeys.set(JSON.stringify(keys), keys);
      return undefined;
    }
    // Two forwards are compared as they are, since their pods may come.
    if (old.action.kind === next.action.kind) return effects;
    const meanwhile = onBoth(routes, (route, side) => effectOn(withoutPods(this.#sides[side], route), side));
    return equal(...meanwhile) ? undefined : effects;
  }
}
