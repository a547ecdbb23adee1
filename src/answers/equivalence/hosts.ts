// Whether two models treat every request for a host of the main fleet alike. A host that is called identical is.

import { sharedClientSourceOf } from '../../model/client-source.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import { spellHostName } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { equal } from '../../support/equal.ts';
import type { Detail } from '../diff/change.ts';
import { detailsOf } from '../diff/details.ts';
import { nameOfRoute } from '../diff/routes.ts';
import { findEntrance, hostsFor } from '../explain/matching.ts';
import { aimAt } from './aims.ts';
import type { RequestArrival } from './candidates.ts';
import { type Both, CaseSearch, type DifferingCase, onBoth, type ServingHost } from './cases.ts';
import { detailsOfCase } from './differences.ts';
import { type ExampleRequest, exampleOf } from './example.ts';
import { detailsOfHandshakes } from './handshakes.ts';
import { type NameClass, nameClassesOf } from './names.ts';
import { withPrefixesAsPaths } from './prefix-conditions.ts';
import { evenData } from './spelling.ts';

export interface HostDifference {
  what: string;
  /** Both are empty if `what` says it all. */
  old: string;
  new: string;
  /** The old and the new route that differ. Without a `request`, it may be that no request meets both. */
  routes?: Both<string>;
  request?: ExampleRequest;
}

export interface HostComparison {
  /** The model's name in `old`, or else in `next`. */
  name: string;
  /** None if the host is identical. At most a few, the most telling first. */
  differences: HostDifference[];
}

const MAX_DIFFERENCES = 5;

/** By `what`: guards, outcomes, what is seen of most requests, and last what shows only when a backend fails. */
const MOST_TELLING = [/address|auth\b|login|rate limit|client ca/, /^(outcome|TLS)$/, /^(?!.*(timeout|retries))/, /^/];

function differenceFrom({ what, old, new: next }: Detail, request?: ExampleRequest): HostDifference {
  const absent = (old ?? next) === 'true' ? 'false' : 'none';
  return { what, old: old ?? absent, new: next ?? absent, ...(request && { request }) };
}

const stating = (what: string): HostDifference => ({ what, old: '', new: '' });

/** What holds for all hosts. The settings that a route can replace are part of its effect instead. */
function fleetView(model: Model): unknown {
  const { hsts, expectsRouteHsts, defaultMaxBodyBytes, ...http } = model.fleets.get(MAIN_FLEET)?.http ?? {};
  const [plain, secure] = [false, true].map((overTls) => findEntrance(model, overTls)?.port);
  const { parameters, ...sessions } = secure?.kind === 'tls' ? secure.tls : { parameters: undefined };
  return evenData({ ...http, ...sessions, httpPort: plain?.public, httpsPort: secure?.public });
}

/** What some routes decide for their whole host. */
function hostView({ host: { routes } }: ServingHost): unknown {
  const tolerated = new Set(routes.flatMap(({ tolerates }) => tolerates?.names ?? []));
  const maxKb = routes.reduce((most, { tolerates }) => Math.max(most, tolerates?.maxKb ?? 0), 0);
  return evenData({
    toleratedHeaderNames: tolerated.has('any') ? 'any' : [...tolerated][0],
    maxRequestHeaderKb: maxKb > 0 && maxKb,
    clientSource: sharedClientSourceOf(routes),
  });
}

function arrivalsAt(model: Model, overTls: boolean): RequestArrival[] {
  const entrance = findEntrance(model, overTls);
  if (!entrance) return [];
  const { scheme } = entrance.port.public;
  const mayBeTold = entrance.http.proxyProtocol || entrance.http.trustedProxies?.believeOrigin;
  const other = scheme === 'http' ? 'https' : 'http';
  return [{ overTls, scheme }, ...(mayBeTold ? [{ overTls, scheme: other } as const] : [])];
}

function servingHost(model: Model, overTls: boolean, name: string): ServingHost | undefined {
  const [fleet, entrance] = [model.fleets.get(MAIN_FLEET), findEntrance(model, overTls)];
  return fleet && entrance && { model, fleet, host: withPrefixesAsPaths(hostsFor(model, entrance, name)[0]) };
}

/** Routes with one key share their buckets, as do the names of one host. */
function sharesLimitsAlike([old, next]: Both<ServingHost>, pairs: readonly Both<string>[]): boolean {
  if (pairs.length > 0 && spellHostName(old.host.name) !== spellHostName(next.host.name)) return false;
  return [0, 1].every((side) => new Set(pairs.map((pair) => pair[side])).size === pairs.length);
}

/** Most cases differ in the same ways, and one request for each way is enough. */
function differencesOfCases(
  cases: readonly DifferingCase[],
  sides: Both<ServingHost>,
  names: NameClass,
): HostDifference[] {
  const byWords = new Map<string, HostDifference>();
  for (const found of cases) {
    for (const detail of detailsOfCase(found)) {
      const words = JSON.stringify(detail);
      if (byWords.get(words)?.request) continue;
      const request = exampleOf(found, sides, names, aimAt(found, detail.what));
      byWords.set(words, { ...differenceFrom(detail, request), routes: onBoth(found.routes, nameOfRoute) });
    }
  }
  return [...byWords.values()];
}

function routeDifferences(
  sides: Both<ServingHost>,
  names: NameClass,
  arrivals: readonly RequestArrival[],
): HostDifference[] {
  const inputs = onBoth(sides, ({ host, fleet }) => [
    host.name,
    host.routes,
    fleet.http,
    fleet.telemetry.tracing?.byDefault,
  ]);
  if (equal(...inputs)) return [];
  const search = new CaseSearch(sides, names);
  for (const arrival of arrivals) search.search(arrival);
  const sharesAlike = sharesLimitsAlike(sides, [...search.limitKeys.values()]);
  return [
    ...differencesOfCases(search.differing, sides, names),
    ...detailsOf(...onBoth(sides, hostView), ['whole host']).map((detail) => differenceFrom(detail)),
    ...(sharesAlike ? [] : [stating('other routes count towards one rate limit')]),
    ...(search.isOverBudget ? [stating('it could not be proved identical: its routes make too many cases')] : []),
  ];
}

function differencesFor(models: Both<Model>, names: NameClass): HostDifference[] {
  const { sample } = names;
  const request = { url: `https://${sample}/` };
  const differences = detailsOfHandshakes(...models, sample).map((detail) => differenceFrom(detail, request));
  // Both ports of the main fleet choose among the same hosts.
  const [old, next] = onBoth(models, (model) => servingHost(model, true, sample) ?? servingHost(model, false, sample));
  if (!old || !next) return [...differences, stating('it could not be proved identical: one side serves no HTTP')];
  const arrivals = [true, false].flatMap((overTls) => arrivalsAt(old.model, overTls));
  return [...differences, ...routeDifferences([old, next], names, arrivals)];
}

function mostTelling(differences: readonly HostDifference[]): HostDifference[] {
  const rank = ({ what, request, routes }: HostDifference): number => {
    const place = MOST_TELLING.findIndex((words) => words.test(what));
    // One that no request shows may not be real.
    return routes && !request ? MOST_TELLING.length + place : place;
  };
  const distinct = new Map<string, HostDifference>();
  for (const difference of differences.toSorted((left, right) => rank(left) - rank(right))) {
    const words = JSON.stringify([difference.what, difference.old, difference.new]);
    if (!distinct.has(words)) distinct.set(words, difference);
  }
  return [...distinct.values()].slice(0, MAX_DIFFERENCES);
}

/** For every name that either side has, in the order of the names, or for those that `isWanted`. */
export function compareHostsOf(old: Model, next: Model, isWanted = (_name: string): boolean => true): HostComparison[] {
  const ofFleet = detailsOf(fleetView(old), fleetView(next), ['settings']).map((detail) => differenceFrom(detail));
  return [...nameClassesOf(old, next)]
    .filter(([name]) => isWanted(name))
    .map(([name, classes]) => {
      const own = classes.flatMap((names) => differencesFor([old, next], names));
      return { name, differences: mostTelling([...own, ...ofFleet]) };
    });
}
