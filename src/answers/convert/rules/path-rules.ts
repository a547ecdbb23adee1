// The rules for one path. Whatever cannot be written, no request gets further than it did before.

import type { Condition, Route } from '../../../model/route.ts';
import { formatField } from '../../../objects/field-path.ts';
import { type RoutePolicySpec, routePolicySpecSchema } from '../../../objects/route-policy/schema.ts';
import { programOfField } from '../../../policy/firewalls.ts';
import { groupsSourceOf } from '../../../policy/templates.ts';
import { pinnedTo } from '../../../route-parts/affinity.ts';
import { equal } from '../../../support/equal.ts';
import { unlessEmpty } from '../../../support/unless-empty.ts';
import { behaviourOf } from './behaviour.ts';
import type { ListenerScheme, PathCases } from './cases.ts';
import type { RouteWithCors } from './cors.ts';
import {
  ANSWERS_AN_ERROR,
  type Behaviour,
  type ConversionSource,
  type DraftMatch,
  type DraftRule,
  Inexpressible,
  type RuleSource,
  type SourceHost,
} from './draft.ts';
import { identityPoliciesOf } from './identity.ts';
import { draftPathOf, policyConditionOf, precedenceOf, standardTestsOf } from './matches.ts';
import { withoutUndefined } from './values.ts';

export interface HostDraft {
  source: ConversionSource & SourceHost;
  /** Why the host is not convertible, as sentences. */
  obstacles: Set<string>;
  /** The fields that its policies would have had, where none may be written. */
  lost: Set<string>;
}

/** Without one of these, a rule would let through what it is meant to refuse, or send it where it should not. */
const INDISPENSABLE: readonly (keyof RoutePolicySpec)[] = [
  'addresses',
  'basicAuth',
  'externalAuth',
  'clientCertificate',
  'rateLimit',
  'backendTLS',
  'respond',
];

function checked(policy: RoutePolicySpec): RoutePolicySpec {
  const [issue] = routePolicySpecSchema().safeParse(policy).error?.issues ?? [];
  if (issue) throw new Inexpressible(`the value that it needs for ${formatField(issue.path)}`);
  return policy;
}

function sourceOf({ source }: HostDraft, { origin }: Route): RuleSource {
  const ingress = source.ingresses.find(({ key }) => key === origin?.object.key) ?? source.ingresses[0];
  return { ...source, ingress };
}

function nameOfRule({ written, origin }: Route): string {
  return `The path ${written?.path ?? '/'}${origin ? ` of the ${origin.object.kind} ${origin.object.key}` : ''}`;
}

function whyNot(error: unknown): string {
  if (error instanceof Inexpressible) return error.message;
  throw error;
}

function withoutPolicy({ lost }: HostDraft, { policy, ...standard }: Behaviour): Behaviour {
  for (const field of Object.keys(policy)) lost.add(field);
  const needed = INDISPENSABLE.filter((field) => policy[field]);
  if (policy.firewall && programOfField(policy.firewall).ruleSet?.blocks) needed.push('firewall');
  if (policy.rewrite?.path) needed.push('rewrite');
  if (needed.length > 0) throw new Inexpressible(`${needed.join(' or ')} without a RoutePolicy`);
  return { ...standard, policy: {} };
}

function safeBehaviourOf(draft: HostDraft, route: RouteWithCors, scheme: ListenerScheme): Behaviour {
  try {
    const named = identityPoliciesOf(draft.source, route);
    const behaviour = { ...behaviourOf(sourceOf(draft, route), route, scheme), ...(named && { named }) };
    return draft.source.isStandardOnly
      ? withoutPolicy(draft, behaviour)
      : { ...behaviour, policy: checked(behaviour.policy) };
  } catch (error) {
    draft.obstacles.add(`${nameOfRule(route)} is left answering an error: nothing can say ${whyNot(error)}.`);
    return ANSWERS_AN_ERROR;
  }
}

interface Tests {
  match: Omit<DraftMatch, 'path'>;
  conditions?: RoutePolicySpec['conditions'];
}

/** `ceiling` is the precedence of the rule before. A match above it would be tried first, so a policy tests instead. */
function testsOf({ source }: HostDraft, when: readonly Condition[], ceiling: number): Tests {
  const { tests, rest } = standardTestsOf(when);
  const fits = precedenceOf(tests) <= ceiling;
  const conditions = unlessEmpty((fits ? rest : when).map(policyConditionOf));
  if (conditions && source.isStandardOnly) throw new Inexpressible('one of its conditions without a RoutePolicy');
  return withoutUndefined({ match: fits ? tests : {}, ...checked({ conditions }) });
}

/** A policy with affinity makes these routes by itself, for the one rule that has several backends. */
function withoutPinned(routes: readonly Route[]): readonly Route[] {
  const split = routes.at(-1)?.action;
  if (split?.kind !== 'forward' || !split.affinity || routes.length !== split.shares.length + 1) return routes;
  const { affinity, shares } = split;
  const arePinned = shares.every(({ affinityTag = '' }, at) =>
    equal(routes[at]?.when, [pinnedTo(affinity, affinityTag)]),
  );
  return arePinned ? routes.slice(-1) : routes;
}

/** Whether its requests may go to the routes after it instead. */
function mayBeSkipped(route: Route, later: readonly Route[]): boolean {
  const guardsIn = ({ access, rateLimit, firewall }: Route): unknown[] => [access, rateLimit, firewall];
  const isAsGuarded = (other: Route): boolean => equal(guardsIn(route), guardsIn(other));
  const isOpen = !guardsIn(route).some(Boolean);
  return route.action.kind === 'forward' && later.length > 0 && (isOpen || later.every(isAsGuarded));
}

/** Throws `Inexpressible` if the path itself cannot be written. */
export function rulesOfPath(draft: HostDraft, cases: PathCases, scheme: ListenerScheme): DraftRule[] {
  const { path, implied, needed } = draftPathOf(cases.path);
  const routes = withoutPinned(cases.routes);
  const rules: DraftRule[] = [];
  let ceiling = cases.isTied ? 0 : Number.POSITIVE_INFINITY;
  for (const [at, route] of routes.entries()) {
    const { namespace } = sourceOf(draft, route).ingress;
    const when = [...needed, ...route.when.filter((one) => !implied.some((other) => equal(one, other)))];
    try {
      const { match, conditions } = testsOf(draft, when, ceiling);
      const { policy, ...standard } = safeBehaviourOf(
        draft,
        { ...route, path: groupsSourceOf(route.path, when) },
        scheme,
      );
      rules.push({
        namespace,
        matches: [{ path, ...match }],
        ...standard,
        policy: { ...(conditions && { conditions }), ...policy },
      });
      ceiling = precedenceOf(match);
    } catch (error) {
      const isSkipped = mayBeSkipped(route, routes.slice(at + 1));
      const effect = isSkipped ? 'loses a case' : 'is left answering an error';
      draft.obstacles.add(`${nameOfRule(route)} ${effect}: nothing can say ${whyNot(error)}.`);
      if (!isSkipped) return [...rules, { namespace, matches: [{ path }], ...ANSWERS_AN_ERROR }];
    }
  }
  return rules;
}
