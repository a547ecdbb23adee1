// Puts the guards of a route's policies in front of it.

import type { Access, AddressRule, Cidr, ExternalAuth, Login, RateLimit } from '../model/access.ts';
import type { ClientCa } from '../model/certificate.ts';
import { type HeaderEdit, removeHeader } from '../model/headers.ts';
import type { Route } from '../model/route.ts';
import { onlyWhen } from '../route-parts/conditions.ts';
import { commonRanges } from '../route-parts/ranges.ts';
import { reply } from '../route-parts/replies.ts';
import { admitsByAnyGuard, type CombinedPolicies } from './combine.ts';
import { withIdentity } from './identity.ts';
import type { BuiltPolicy, PolicyParts } from './policies.ts';
import { hasReadyPod } from './reading.ts';
import type { PolicyScope } from './scope.ts';

const checksAccess = ({ parts }: BuiltPolicy): boolean =>
  Boolean(parts.addresses ?? parts.basicAuth ?? parts.externalAuth);

export function hasPolicyGuards({ layers }: CombinedPolicies): boolean {
  return layers.some((layer) => checksAccess(layer) || (layer.parts.jwt ?? layer.parts.oidc ?? layer.parts.rateLimit));
}

/** An answer for one path must not be taken for another's. */
function forRoute(external: ExternalAuth, policy: string, { logName, written }: Route): ExternalAuth {
  const { cache } = external;
  return cache
    ? { ...external, cache: { ...cache, key: [JSON.stringify([policy, logName, written?.path]), ...cache.key] } }
    : external;
}

function loginOf({ key, parts: { basicAuth, externalAuth } }: BuiltPolicy, route: Route): Login {
  return {
    basic: basicAuth,
    external: externalAuth && forRoute(externalAuth.external, key, route),
    signIn: externalAuth?.signIn,
  };
}

function addressRulesOf({ deny, allow }: NonNullable<PolicyParts['addresses']> = {}): AddressRule[] | undefined {
  const rules: AddressRule[] = deny ? [{ allow: false, ranges: deny }] : [];
  if (allow) rules.push({ allow: true, ranges: allow }, { allow: false, ranges: 'all' });
  return rules.length > 0 ? rules : undefined;
}

function ownAccessOf(layer: BuiltPolicy, route: Route): Access {
  const { addresses } = layer.parts;
  const anyOf = admitsByAnyGuard(layer.parts) || undefined;
  return { blocked: addresses?.block, addresses: addressRulesOf(addresses), anyOf, ...loginOf(layer, route) };
}

/** `access`, for the requests that also pass all the guards of `layer`. */
function alsoPassing(access: Access, layer: BuiltPolicy, route: Route): Access {
  const { block = [], deny = [], allow } = layer.parts.addresses ?? {};
  const blocked: Cidr[] = [...(access.blocked ?? []), ...block, ...deny];
  const login = loginOf(layer, route);
  return {
    ...access,
    blocked: blocked.length > 0 ? blocked : undefined,
    confinedTo: allow && access.confinedTo ? commonRanges(allow, access.confinedTo) : (allow ?? access.confinedTo),
    otherLogins: (login.basic ?? login.external) ? [...(access.otherLogins ?? []), login] : access.otherLogins,
  };
}

/** Only one set of guards can be lenient, so that is the route's own. One that it has already stays so. */
function accessOf({ layers }: CombinedPolicies, route: Route): Access | undefined {
  const guarding = layers.filter(checksAccess);
  const main = route.access ? undefined : (guarding.find(({ parts }) => admitsByAnyGuard(parts)) ?? guarding.at(-1));
  const own = main ? ownAccessOf(main, route) : route.access;
  return (
    own && guarding.filter((layer) => layer !== main).reduce((access, layer) => alsoPassing(access, layer, route), own)
  );
}

/** A client is exempt from a route's limits only if every limit exempts it. */
function rateLimitOf({ layers }: CombinedPolicies, route: Route, status: number): RateLimit | undefined {
  const limits = [
    ...layers.flatMap(({ parts }) => parts.rateLimit ?? []),
    ...(route.rateLimit ? [route.rateLimit] : []),
  ];
  if (limits.length === 0) return undefined;
  return {
    key: limits.map(({ key }) => key).join(', '),
    buckets: limits.flatMap(({ buckets }) => buckets),
    exempt: limits.map(({ exempt }) => exempt).reduce(commonRanges),
    status,
    ...(limits.length > 1 && { joins: limits.map(({ key, buckets }) => ({ key, buckets })) }),
  };
}

function headersOfGuards({ parts: { basicAuth, externalAuth } }: BuiltPolicy): HeaderEdit[] {
  return [...(basicAuth ? [removeHeader('authorization')] : []), ...(externalAuth?.copies ?? [])];
}

/** The route's own edits come after those of its guards, so that it can give its backend other credentials. */
export function withPolicyGuards(
  { read, references, traits }: PolicyScope,
  policies: CombinedPolicies,
  route: Route,
): Route {
  if (!hasPolicyGuards(policies)) return route;
  const { action } = route;
  const guarded = {
    ...route,
    access: withIdentity(policies.layers, accessOf(policies, route)),
    rateLimit: rateLimitOf(policies, route, traits.rateLimitStatus),
  };
  if (action.kind !== 'forward') return guarded;
  // Nobody is asked to sign in for a 503.
  if (!action.shares.some(({ backend }) => hasReadyPod(read, references, backend))) {
    return { ...route, action: reply(503, 'its Service has no ready pod') };
  }
  const requestHeaders = [...policies.layers.toReversed().flatMap(headersOfGuards), ...action.requestHeaders];
  return { ...guarded, action: { ...action, requestHeaders } };
}

/** The CA that the handshakes for the route's hostnames must ask for. */
export function clientCaOf({ layers }: CombinedPolicies): ClientCa | undefined {
  return layers.find(({ parts }) => parts.clientCertificate)?.parts.clientCertificate?.ca;
}

function telling(headers: readonly HeaderEdit[], route: Route): Route {
  const { action, access } = route;
  const told = <L extends Login>(login: L): L =>
    login.external
      ? { ...login, external: { ...login.external, headers: [...headers, ...login.external.headers] } }
      : login;
  return {
    ...route,
    access: access && { ...told(access), otherLogins: access.otherLogins?.map(told) },
    action: action.kind === 'forward' ? { ...action, requestHeaders: [...headers, ...action.requestHeaders] } : action,
  };
}

/** The routes of one match, behind the checks of the client's certificate. `refusing` is the base of a refusal. */
export function behindCertificateGates(
  { layers }: CombinedPolicies,
  refusing: Omit<Route, 'action'>,
  routes: Route[],
): Route[] {
  const checks = layers.flatMap(({ parts }) => parts.clientCertificate ?? []);
  return checks.reduceRight(
    (inner, { gates }) =>
      gates.flatMap((gate) => {
        const behind =
          'refusal' in gate
            ? [{ ...refusing, action: gate.refusal }]
            : inner.map((route) => telling(gate.headers, route));
        return onlyWhen(gate.when, behind);
      }),
    routes,
  );
}
