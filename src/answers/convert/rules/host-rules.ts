// The rules of one host, for each scheme, with those merged or left out that a person would not write.

import { HEALTH_ROUTE } from '../../../ingress/hosts/hosts.ts';
import { EVERY_PATH } from '../../../model/route.ts';
import { isSignInRoute } from '../../../model/sign-in-routes.ts';
import type { RoutePolicySpec } from '../../../objects/route-policy/schema.ts';
import { equal } from '../../../support/equal.ts';
import { casesByPath, type ListenerScheme, routesForScheme } from './cases.ts';
import { routesBehindCheck } from './client-certificates.ts';
import { withoutCors } from './cors.ts';
import { ANSWERS_AN_ERROR, type DraftMatch, type DraftRule, Inexpressible } from './draft.ts';
import { draftPathOf } from './matches.ts';
import { type HostDraft, rulesOfPath } from './path-rules.ts';

const MAX_MATCHES_OF_RULE = 64;

const ANY_REQUEST: DraftMatch[] = [{ path: draftPathOf(EVERY_PATH).path }];

const takesAnyRequest = ({ matches }: DraftRule): boolean => equal(matches, ANY_REQUEST);

const doingOf = ({ filters, backendRefs, policy, named }: DraftRule): unknown => [filters, backendRefs, policy, named];

function mayOverlap({ path: one }: DraftMatch, { path: other }: DraftMatch): boolean {
  if (one.type === 'RegularExpression' || other.type === 'RegularExpression') return true;
  const [first, second] = [one.value.replace(/\/$/, ''), other.value.replace(/\/$/, '')];
  return first.startsWith(second) || second.startsWith(first);
}

const overlap = (one: DraftRule, other: DraftRule): boolean =>
  one.matches.some((match) => other.matches.some((another) => mayOverlap(match, another)));

/** Each path of an Ingress redirects to HTTPS by itself. Here the last rule does that for all. */
function withoutRepeatsOfLast(rules: readonly DraftRule[]): DraftRule[] {
  const last = rules.at(-1);
  if (!last || last.backendRefs.length > 0 || !takesAnyRequest(last) || last.policy.conditions) return [...rules];
  const kept: DraftRule[] = [];
  for (const rule of rules.slice(0, -1).toReversed()) {
    const isRepeat = equal(doingOf(rule), doingOf(last)) && !kept.some((later) => overlap(rule, later));
    if (!isRepeat) kept.push(rule);
  }
  return [...kept.reverse(), last];
}

/** Matches that Gateway API ranks alike are tried in the order of their rules. */
function tieOf({ path: { type, value } }: DraftMatch): string {
  return type === 'RegularExpression' ? type : `${type} ${value.replace(/\/$/, '')}`;
}

/** A rule joins an earlier one that does the same, unless it would pass one that it ties with. */
function merged(rules: readonly DraftRule[]): DraftRule[] {
  const all: DraftRule[] = [];
  const placeOfDoing = new Map<string, number>();
  const lastPlaceOfTie = new Map<string, number>();
  for (const rule of rules) {
    const [doing, ties] = [JSON.stringify([rule.namespace, doingOf(rule)]), rule.matches.map(tieOf)];
    let place = placeOfDoing.get(doing) ?? all.length;
    const earlier = all[place];
    const wouldPass = ties.some((tie) => (lastPlaceOfTie.get(tie) ?? 0) > place);
    if (earlier && !wouldPass && earlier.matches.length < MAX_MATCHES_OF_RULE) earlier.matches.push(...rule.matches);
    else place = all.push({ ...rule, matches: [...rule.matches] }) - 1;
    placeOfDoing.set(doing, place);
    for (const tie of ties) lastPlaceOfTie.set(tie, place);
  }
  return all;
}

/** With one of these, a 404 is not the one that the Gateway gives by itself. */
function addsToNotFound({ respond, requestBody, responseHeaders = [], ...others }: RoutePolicySpec): boolean {
  const changesHeaders = responseHeaders.some(({ action }) => action !== 'Remove');
  return respond?.status !== 404 || respond.body !== undefined || changesHeaders || Object.keys(others).length > 0;
}

function openRules(draft: HostDraft, scheme: ListenerScheme, mustTakeAll: boolean): DraftRule[] {
  const { source } = draft;
  // The policy brings those to the HTTPRoutes too.
  const host = { ...source.host, routes: source.host.routes.filter((route) => !isSignInRoute(route)) };
  const own = routesBehindCheck({ ...source, host }).filter((route) => !equal(route, HEALTH_ROUTE));
  const cases = casesByPath(routesForScheme(withoutCors(own), scheme));
  const root = cases.at(-1)?.routes.at(-1);
  const isNotFound = root?.action.kind === 'reply' && root.action.status === 404 && root.when.length === 0;
  const mayLeaveRoot = isNotFound && !mustTakeAll && cases.length > 1;
  // Without a policy no rule can answer 404, and this one lets nothing through.
  if (source.isStandardOnly && mayLeaveRoot) cases.at(-1)?.routes.pop();
  const rules = withoutRepeatsOfLast(cases.flatMap((ofPath) => rulesOfPath(draft, ofPath, scheme)));
  const last = rules.at(-1);
  const isNeedless =
    mayLeaveRoot && rules.length > 1 && last?.filters.length === 0 && !last.named && !addsToNotFound(last.policy);
  return merged(isNeedless ? rules.slice(0, -1) : rules);
}

/** `mustTakeAll` is set where requests that no rule takes would go on to the routes of a wider hostname. */
export function rulesOfHost(draft: HostDraft, scheme: ListenerScheme, mustTakeAll: boolean): DraftRule[] {
  try {
    return openRules(draft, scheme, mustTakeAll);
  } catch (error) {
    if (!(error instanceof Inexpressible)) throw error;
    // The requests of that path would go to another rule, past their guards.
    draft.obstacles.add(`All its paths are left answering an error: nothing can say ${error.message}.`);
    return closedHostRules(draft);
  }
}

export function closedHostRules({ source }: HostDraft): DraftRule[] {
  return [{ namespace: source.ingresses[0].namespace, matches: ANY_REQUEST, ...ANSWERS_AN_ERROR }];
}
