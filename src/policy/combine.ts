// What several policies on one route come to. The guards of all hold, and of any other field the nearest policy's.

import type { Reader } from '../incremental/reader.ts';
import { mayBlock } from '../model/firewall.ts';
import type { AppliedPolicy } from '../model/route.ts';
import { splitKey } from '../objects/keys.ts';
import { ROUTE_POLICY } from '../objects/route-policy/schema.ts';
import { firewallsOfPolicies, statusesOfRules } from './firewalls.ts';
import { identityClashIn, pryingInto, withoutTokensOf } from './identity.ts';
import type { BuiltPolicy, PolicyFieldName, PolicyParts, RoutePolicies } from './policies.ts';
import type { FleetTraits } from './scope.ts';

const GUARD_FIELDS: readonly PolicyFieldName[] = [
  'addresses',
  'basicAuth',
  'externalAuth',
  'jwt',
  'oidc',
  'admit',
  'clientCertificate',
  'rateLimit',
  'firewall',
];

/** With these the proxy may answer a request that its guards have refused, or have not seen yet. */
const BEFORE_ADMISSION = [400, 401, 403, 408, 413, 421, 500, 503];

/** How many policies of one route may have a field. A check of certificates multiplies its routes, and a firewall its cost. */
const MOST_WITH_FIELD = [
  ['clientCertificate', 3],
  ['firewall', 3],
] as const;

export interface CombinedPolicies {
  /** From the widest to the nearest. Their guards are read from here. */
  layers: readonly BuiltPolicy[];
  /** Every other field. */
  settings: PolicyParts;
  applied: AppliedPolicy[];
}

/** Why a route's policies cannot be used, so that it must be closed. */
export interface PolicyRefusal {
  isMissing?: true;
  /** A clause with no capital or full stop. */
  clause: string;
  fix: string;
}

const hasLogin = ({ basicAuth, externalAuth }: PolicyParts): boolean => Boolean(basicAuth ?? externalAuth);

export const admitsByAnyGuard = (parts: PolicyParts): boolean => parts.admit === 'AnyGuard' && hasLogin(parts);

/** Without the fields by which its owner could get round the guards of `wider`. */
function underGuardsOf(
  wider: readonly BuiltPolicy[],
  policy: BuiltPolicy,
  all: readonly BuiltPolicy[],
  rateLimitStatus: number,
): BuiltPolicy {
  const { clientAddress, errorPages, ...others } = withoutTokensOf(wider, policy.parts);
  const has = (...names: PolicyFieldName[]): boolean => wider.some((one) => names.some((name) => name in one.parts));
  // Rate limits and firewalls come before logins, so even the tenant's own refuse what no login has admitted.
  const hasLogins = has('basicAuth', 'externalAuth', 'jwt', 'oidc');
  const blocking = firewallsOfPolicies(hasLogins ? all : wider).filter(mayBlock);
  // An error page is asked for past the guards, so it could serve what they are there to keep.
  const unreplaced = [
    ...(hasLogins || has('addresses', 'clientCertificate') ? BEFORE_ADMISSION : []),
    ...(hasLogins || has('rateLimit') ? [rateLimitStatus] : []),
    ...blocking.flatMap((firewall) => [...BEFORE_ADMISSION, ...statusesOfRules(firewall)]),
  ];
  const statuses = errorPages?.statuses.filter((status) => !unreplaced.includes(status)) ?? [];
  return {
    ...policy,
    parts: {
      ...others,
      ...(clientAddress &&
        !has('addresses', 'basicAuth', 'externalAuth', 'rateLimit', 'firewall') && { clientAddress }),
      ...(errorPages && statuses.length > 0 && { errorPages: { ...errorPages, statuses } }),
    },
  };
}

/** A policy, after the wider ones of other owners. */
type UnderOthers = [others: readonly BuiltPolicy[], policy: BuiltPolicy];

/** A ListenerSet in another namespace than its Gateway's is a tenant's, as any route may be. */
function underOthers(wider: readonly BuiltPolicy[], own: readonly BuiltPolicy[]): UnderOthers[] {
  const namespaceOf = ({ key }: BuiltPolicy): string => splitKey(key)[0];
  const foreignBefore = (policy: BuiltPolicy, at: number): BuiltPolicy[] =>
    wider.slice(0, at).filter((other) => namespaceOf(other) !== namespaceOf(policy));
  return [
    ...wider.map((policy, at): UnderOthers => [foreignBefore(policy, at), policy]),
    ...own.map((policy): UnderOthers => [wider, policy]),
  ];
}

function clashIn(layers: readonly BuiltPolicy[]): PolicyRefusal | undefined {
  const lenient = layers.filter(({ parts }) => admitsByAnyGuard(parts)).map(({ key }) => key);
  if (lenient.length > 1) {
    return {
      clause: `the policies ${lenient.join(' and ')} each have admit: AnyGuard`,
      fix: 'Keep it in only one of them.',
    };
  }
  for (const [field, most] of MOST_WITH_FIELD) {
    const surplus = layers.filter(({ parts }) => parts[field])[most];
    if (!surplus) continue;
    return {
      clause: `the ${ROUTE_POLICY} ${surplus.key} has a ${field}, as have ${most} before it`,
      fix: 'Join them into one.',
    };
  }
  return undefined;
}

function builtPolicies(
  read: Reader,
  { checked }: RoutePolicies,
  keys: readonly string[],
): BuiltPolicy[] | PolicyRefusal {
  const all: BuiltPolicy[] = [];
  for (const key of keys) {
    const found = read.get(checked, key);
    if (!found)
      return {
        isMissing: true,
        clause: `the ${ROUTE_POLICY} ${key} does not exist`,
        fix: 'Create it, or correct the name.',
      };
    if (!found.built)
      return { clause: `the ${ROUTE_POLICY} ${key} cannot be used`, fix: "That policy's own error says why." };
    all.push(found.built);
  }
  return all;
}

/** `targeting` are the keys of those that target the route's listener, the widest first, and `named` its own. */
export function combinePolicies(
  read: Reader,
  policies: RoutePolicies,
  targeting: readonly string[],
  named: readonly string[],
  { rateLimitStatus }: FleetTraits,
): CombinedPolicies | PolicyRefusal {
  const wider = builtPolicies(read, policies, targeting);
  const own = builtPolicies(
    read,
    policies,
    [...new Set(named)].filter((key) => !targeting.includes(key)),
  );
  if ('clause' in own) return own;
  if ('clause' in wider) return wider;
  const placed = underOthers(wider, own);
  const layers = placed.map(([others, policy]) => underGuardsOf(others, policy, [...wider, ...own], rateLimitStatus));
  const prying = placed.map(([others, policy]) => pryingInto(others, policy)).find(Boolean);
  const clash = clashIn(layers) ?? identityClashIn(layers) ?? prying;
  if (clash) return clash;
  const holds = (name: PolicyFieldName, at: number): boolean =>
    GUARD_FIELDS.includes(name) || layers.slice(at + 1).every(({ parts }) => !(name in parts));
  return {
    layers,
    settings: Object.assign({}, ...layers.map(({ parts }) => parts)),
    applied: layers.map(({ key, parts }, at) => ({
      key,
      fields: (Object.keys(parts) as PolicyFieldName[]).filter((name) => holds(name, at)),
    })),
  };
}
