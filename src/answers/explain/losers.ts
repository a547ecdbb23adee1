import { distance } from 'fastest-levenshtein';
import { CATCH_ALL, type Host, spellHostName } from '../../model/host.ts';
import { matchesPath } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import type { PathMatch, Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { encodePath } from '../../support/url-paths.ts';
import { duplicateRules, unservedIngresses } from '../ingresses/rules.ts';
import type { Loser } from './explanation.ts';
import { hasRule, hostsOfMainFleet, routeFor, takes } from './matching.ts';
import type { Routing } from './routing.ts';
import { summariseRule } from './summaries.ts';
import type { TracedRequest } from './traced-request.ts';

const MAX_OF_A_KIND = 3;
const MAX_TYPOS = 2;

function loserOf(host: Host, route: Route, reason: string | undefined): Loser[] {
  const rule = summariseRule(route);
  if (!reason || !rule?.service) return [];
  const owner = rule.ingress ? { ingress: rule.ingress } : { object: rule.object };
  return [{ host: spellHostName(host.name), ...owner, path: rule.path, reason }];
}

function nearMiss(match: PathMatch, path: string): string | undefined {
  if (match.kind === 'pattern') return undefined;
  if (matchesPath({ ...match, path: match.path.toLowerCase() }, path.toLowerCase())) return 'the case differs';
  if (!path.startsWith(match.path)) return undefined;
  return match.kind === 'exact' ? 'it matches only that exact path' : 'a prefix matches only whole segments';
}

/** The route that redirects `/app` to the rule `/app/` is not why that rule loses. */
function isForOwnPath({ path, written }: Route): boolean {
  return path.kind !== 'exact' || path.path === encodePath(written?.path ?? '');
}

function onSameHost(host: Host, winner: Route, request: TracedRequest): Loser[] {
  const isRegex = winner.path.kind === 'pattern';
  const outranked = isRegex ? 'regexes are tried longest first' : 'exact and longer paths are tried first';
  const reasonFor = (route: Route): string | undefined => {
    if (!isForOwnPath(route)) return undefined;
    if (!matchesPath(route.path, request.path)) return nearMiss(route.path, request.path);
    if (!takes(route, request)) return undefined;
    return hasRule(winner) ? `it matches, but ${outranked}` : 'the host answers before it is tried';
  };
  const isWinner = ({ origin, written }: Route): boolean =>
    equal([origin?.object, written], [winner.origin?.object, winner.written]);
  return host.routes.flatMap((route) => {
    const reason = reasonFor(route);
    return reason && !isWinner(route) ? loserOf(host, route, reason) : [];
  });
}

function similarHosts(model: Model, name: string): Loser[] {
  const reasonFor = (other: string): string | undefined => {
    if (other.startsWith('*.') && name.endsWith(other.slice(1))) return 'a wildcard covers exactly one label';
    if (other === `*.${name}`) return 'a wildcard does not cover the bare name';
    const isNear = other === `www.${name}` || name === `www.${other}` || distance(other, name) <= MAX_TYPOS;
    return isNear && other !== CATCH_ALL ? 'its name is similar' : undefined;
  };
  const similar = hostsOfMainFleet(model).flatMap(({ name: host }) => {
    const reason = reasonFor(host);
    return reason ? [{ host: spellHostName(host), reason }] : [];
  });
  return similar.sort((left, right) => distance(left.host, name) - distance(right.host, name));
}

function firstFew(losers: Loser[]): Loser[] {
  const byRule = new Map(losers.map((loser) => [`${loser.host} ${loser.ingress} ${loser.path}`, loser]));
  return [...byRule.values()].slice(0, MAX_OF_A_KIND);
}

/** `hosts` are those that could have taken the request, best first. */
export function losersOf(routing: Routing, hosts: [Host, ...Host[]], winner: Route, request: TracedRequest): Loser[] {
  const [host, ...broader] = hosts;
  const name = request.fact('host');
  const isUnknown = host.name === CATCH_ALL && !hasRule(winner);
  const hidden = `the host ${host.name} is closer, and a request never falls through to another`;
  return [
    duplicateRules(routing, host, summariseRule(winner)),
    onSameHost(host, winner, request),
    broader.flatMap((other) => loserOf(other, routeFor(other, request), hidden)),
    unservedIngresses(routing, name),
    isUnknown ? similarHosts(routing.model, name) : [],
  ].flatMap(firstFew);
}
