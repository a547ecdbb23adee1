// What several policies on one route come to. The guards of all hold, and of any other field the nearest policy's.
import type { Reader } from '../incremental/reader.ts';
import type { AppliedPolicy } from '../model/route.ts';
import { ROUTE_POLICY } from '../objects/route-policy/schema.ts';
import type { BuiltPolicy, PolicyFieldName, PolicyParts, RoutePolicies } from './policies.ts';

const GUARD_FIELDS: readonly PolicyFieldName[] = [
  'addresses',
  'basicAuth',
  'externalAuth',
  'admit',
  'clientCertificate',
  'rateLimit',
];

/** The statuses with which guards refuse, but for a rate limit's. */
const REFUSALS = [401, 403];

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

/** Without the fields by which a route's owner could get round the guards of a Gateway's. */
function underGuardsOf(
  targeting: readonly BuiltPolicy[],
  { clientAddress, errorPages, ...others }: PolicyParts,
): PolicyParts {
  const goesByAddress = targeting.some(({ parts }) => parts.addresses ?? parts.rateLimit);
  const refuses = targeting.some(({ parts }) => parts.addresses ?? hasLogin(parts));
  // An error page is asked for past the guard that has refused the request.
  const statuses = errorPages?.statuses.filter((status) => !(refuses && REFUSALS.includes(status))) ?? [];
  return {
    ...others,
    ...(clientAddress && !goesByAddress && { clientAddress }),
    ...(errorPages && statuses.length > 0 && { errorPages: { ...errorPages, statuses } }),
  };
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
    if (!found.built) return { clause: `the ${ROUTE_POLICY} ${key} cannot be used`, fix: 'Its status says why.' };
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
): CombinedPolicies | PolicyRefusal {
  const wider = builtPolicies(read, policies, targeting);
  const own = builtPolicies(
    read,
    policies,
    [...new Set(named)].filter((key) => !targeting.includes(key)),
  );
  if ('clause' in own) return own;
  if ('clause' in wider) return wider;
  const layers = [...wider, ...own.map(({ key, parts }) => ({ key, parts: underGuardsOf(wider, parts) }))];
  const lenient = layers.filter(({ parts }) => admitsByAnyGuard(parts)).map(({ key }) => key);
  if (lenient.length > 1) {
    return {
      clause: `the policies ${lenient.join(' and ')} each have admit: AnyGuard`,
      fix: 'Keep it in only one of them.',
    };
  }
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
