// A route of any kind: where it attaches, what it does there, and what its status says.

import type { Collection } from '../../incremental/collection.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { ClientCa } from '../../model/certificate.ts';
import { ANY_DEPTH } from '../../model/host.ts';
import type { ObjectRef } from '../../model/owner.ts';
import type { PublicAddress, StreamShare } from '../../model/port.ts';
import type { Problem } from '../../model/problem.ts';
import { oneLabelUnder } from '../../model/route.ts';
import { ROUTE_WEIGHT, weightOf } from '../../model/weight.ts';
import type { RouteParentStatus, StatusCondition } from '../../objects/gateway-api/statuses.ts';
import type { RouteFilter, RouteRule, RouteSpec, Specified } from '../../objects/gateway-api/types.ts';
import { onlyWhen } from '../../route-parts/conditions.ts';
import { describeFaults, type GatewayFault, holding, holdingUnless, observedAt, problemsFrom } from '../faults.ts';
import { policyNamedBy } from '../filters/filters.ts';
import type { AttachableListener } from '../listeners/listeners.ts';
import { isWatchedNamespace } from '../namespaces.ts';
import { rankOf } from '../precedence.ts';
import { policiesOnListener } from '../route-policies.ts';
import type { RouteLookups, RuleContext, RuleFindings } from './context.ts';
import { buildHttpRules, type MatchRoutes } from './http-rules.ts';
import { type Attachment, findParents, type ParentOutcome, type RouteParent } from './parents.ts';
import { buildStreamShares, streamTrafficOf } from './stream-rules.ts';

/** What a route does with the traffic of one listener. Those for HTTP have matches, and the others shares. */
export interface RouteClaim {
  object: ObjectRef;
  rank: string;
  matches: MatchRoutes[];
  shares: StreamShare[];
  /** Whom its policies want clients' certificates from. The handshakes for its hostnames must ask for them. */
  clientCa?: ClientCa;
  /** What it costs on one host. */
  weight: number;
}

export interface ServedAttachment extends Attachment {
  claim: RouteClaim;
}

export interface TranslatedRoute {
  attachments: ServedAttachment[];
  /** The keys of the listeners that count it among their `attachedRoutes`. */
  countedBy: string[];
  parents: RouteParentStatus[];
  /** For the status of BackendTLSPolicies. */
  policyUses: { service: string; gateway: string }[];
  /** The keys of the RoutePolicies that its filters name, whether or not they exist. */
  routePolicies: string[];
  problems: Problem[];
}

/** The API's own limits multiply: matches, backends with filters, hostnames, listeners and parents. */
const MAX_WEIGHT = 2_000_000;

const TOO_LARGE: GatewayFault = {
  reason: 'UnsupportedValue',
  field: 'spec',
  message: 'Its matches and filters, repeated for each hostname and listener, are too large for the proxy.',
  fix: 'Split it, or attach it to fewer listeners.',
};

interface Translating {
  read: Reader;
  lookups: RouteLookups;
  object: ObjectRef;
  route: Specified<RouteSpec>;
  /** It only keeps its requests from other routes, and needs no policies for that. */
  isClosed?: true;
}

function addressOf(listener: AttachableListener | undefined): PublicAddress {
  return { scheme: listener?.protocol === 'HTTPS' ? 'https' : 'http', port: listener?.port ?? 80 };
}

/** Without a listener, it serves only to find the faults. */
function claimOn(
  { read, lookups, object, route }: Translating,
  gateway: string,
  listener: AttachableListener | undefined,
  targeting: readonly string[],
  findings: RuleFindings,
): RouteClaim {
  const address = addressOf(listener);
  const context: RuleContext = { read, lookups, route: object, gateway, address, targeting, findings };
  const rules = route.spec.rules ?? [];
  const claim = { object, rank: rankOf(route), matches: [], shares: [], weight: 0 };
  if (object.kind === 'HTTPRoute' || object.kind === 'GRPCRoute') {
    const matches = buildHttpRules(context, rules);
    const [clientCa] = findings.clientCas.splice(0);
    const routes = listener ? matches.flatMap((match) => match.routes) : [];
    return { ...claim, matches, clientCa, weight: routes.length * ROUTE_WEIGHT + weightOf(routes) };
  }
  return { ...claim, shares: buildStreamShares(context, rules, streamTrafficOf(object.kind, listener)) };
}

/** Where a rule keeps wildcards to one label, each hostname gets a claim of its own with that condition. */
function withWildcardDepth(attachment: ServedAttachment): ServedAttachment[] {
  const { claim, hostNames } = attachment;
  if (!claim.matches.some(({ isOneLabel }) => isOneLabel)) return [attachment];
  return hostNames.map((name) => {
    const limit = name.startsWith(ANY_DEPTH) ? [oneLabelUnder(name.slice(name.indexOf('.')))] : [];
    const matches = claim.matches.map((match) =>
      match.isOneLabel ? { ...match, routes: onlyWhen(limit, match.routes) } : match,
    );
    return { ...attachment, hostNames: [name], claim: { ...claim, matches } };
  });
}

/** Nothing once the route has spent its weight, here or on earlier parents. */
function serveAttachments(
  translating: Translating,
  { gateway, attachments }: ParentOutcome,
  findings: RuleFindings,
  spent: { weight: number },
): ServedAttachment[] | undefined {
  if (spent.weight > MAX_WEIGHT) return undefined;
  if (attachments.length === 0) claimOn(translating, gateway, undefined, [], findings);
  const claims = new Map<string, RouteClaim>();
  const served: ServedAttachment[] = [];
  for (const attachment of attachments) {
    const { listener, hostNames } = attachment;
    const targeting = translating.isClosed
      ? []
      : policiesOnListener(translating.read, translating.lookups.targetingPolicies, gateway, listener.key);
    const alike = `${listener.protocol} ${listener.port} ${listener.passesThrough} ${targeting}`;
    const claim = claims.get(alike) ?? claimOn(translating, gateway, listener, targeting, findings);
    claims.set(alike, claim);
    spent.weight += hostNames.length * claim.weight;
    if (spent.weight > MAX_WEIGHT) return undefined;
    served.push(...withWildcardDepth({ ...attachment, claim }));
  }
  return served;
}

function conditionsOf(
  refusal: GatewayFault | undefined,
  rules: readonly RouteRule[],
  { invalid, unresolved }: RuleFindings,
): { conditions: StatusCondition[]; isAccepted: boolean } {
  const faults = [...invalid.values()];
  const isWhollyInvalid = faults.length > 0 && faults.length === rules.length;
  const accepted = holdingUnless('Accepted', refusal, ...(isWhollyInvalid ? faults : []));
  const conditions = [accepted, holdingUnless('ResolvedRefs', ...unresolved)];
  const isAccepted = accepted.status === 'True';
  if (isAccepted && faults[0]) {
    const message = `Dropped Rule ${[...invalid.keys()].join(', ')}, whose requests get an error. ${describeFaults(faults)}`;
    conditions.push(holding('PartiallyInvalid', faults[0].reason, message));
  }
  return { conditions, isAccepted };
}

function filtersIn({ rules = [] }: RouteSpec): RouteFilter[] {
  return rules.flatMap((rule) => [rule, ...(rule.backendRefs ?? [])]).flatMap(({ filters = [] }) => filters);
}

/** Such a route keeps its requests even while it is not accepted, so that no wider route serves them unguarded. */
const mayHaveGuard = (spec: RouteSpec): boolean => filtersIn(spec).some(({ extensionRef }) => extensionRef);

/** Its matches alone, which answer with an error, since they have no backends. */
function closedForm(translating: Translating): Translating {
  const { route } = translating;
  const rules = route.spec.rules?.map(({ name, matches }) => ({ name, matches }));
  return { ...translating, route: { ...route, spec: { ...route.spec, rules } }, isClosed: true };
}

const noFindings = (): RuleFindings => ({
  unresolved: [],
  invalid: new Map(),
  servicesWithPolicies: new Set(),
  clientCas: [],
});

function translateForParent(
  translating: Translating,
  parent: ParentOutcome,
  spent: Record<'open' | 'closed', { weight: number }>,
): TranslatedRoute {
  const { lookups, object, route } = translating;
  const { parentRef, gateway } = parent;
  const findings = noFindings();
  const served = serveAttachments(translating, parent, findings, spent.open);
  const refusal = served ? parent.refusal : TOO_LARGE;
  const { conditions, isAccepted } = conditionsOf(refusal, route.spec.rules ?? [], findings);
  const { controllerName } = lookups.options;
  const held = (): ServedAttachment[] | undefined =>
    served ?? serveAttachments(closedForm(translating), parent, noFindings(), spent.closed);
  return {
    attachments:
      isAccepted || mayHaveGuard(route.spec) ? (held()?.filter(({ listener }) => listener.ownsName) ?? []) : [],
    countedBy: isAccepted ? parent.attachments.map(({ listener }) => listener.key) : [],
    parents: [{ parentRef, controllerName, conditions: observedAt(route.generation, conditions) }],
    policyUses: refusal ? [] : [...findings.servicesWithPolicies].map((service) => ({ service, gateway })),
    routePolicies: [...new Set(filtersIn(route.spec).flatMap((filter) => policyNamedBy(object, filter) ?? []))],
    problems: problemsFrom(object, [refusal, ...findings.invalid.values(), ...findings.unresolved]),
  };
}

/** Nothing for a route that names no parent of this controller's. */
export function translateRoute(
  translating: Translating,
  parents: Collection<RouteParent>,
): TranslatedRoute | undefined {
  const { read, lookups, object, route } = translating;
  if (!isWatchedNamespace(read, lookups.objects, lookups.options, route.namespace)) return undefined;
  const outcomes = findParents(read, lookups, parents, object, route.spec);
  const spent = { open: { weight: 0 }, closed: { weight: 0 } };
  const parts = outcomes.map((parent) => translateForParent(translating, parent, spent));
  if (parts.length <= 1) return parts[0];
  return {
    attachments: parts.flatMap(({ attachments }) => attachments),
    countedBy: parts.flatMap(({ countedBy }) => countedBy),
    parents: parts.flatMap((part) => part.parents),
    policyUses: parts.flatMap(({ policyUses }) => policyUses),
    routePolicies: parts[0]?.routePolicies ?? [],
    problems: parts.flatMap(({ problems }) => problems),
  };
}
