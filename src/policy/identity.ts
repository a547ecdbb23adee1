// How `jwt` and `oidc` go together with a route's other policies and guards.

import type { Access, Login } from '../model/access.ts';
import { removeHeader } from '../model/headers.ts';
import {
  type ClaimRules,
  checksIdentity,
  ID_TOKEN_HEADER,
  type IdentityChecks,
  identityHeadersOf,
  type JwtAuth,
  SESSION_COOKIE_PREFIX,
  writesAuthorization,
} from '../model/identity.ts';
import { ROUTE_POLICY } from '../objects/route-policy/schema.ts';
import { dashed } from '../route-parts/header-names.ts';
import { unlessEmpty } from '../support/unless-empty.ts';
import type { PolicyRefusal } from './combine.ts';
import type { BuiltPolicy, PolicyParts } from './policies.ts';

/** Each is verified apart, for every request. */
const MAX_JWT_POLICIES = 4;

const SESSION_HEADERS = ['cookie', ID_TOKEN_HEADER];

const evenName = (name: string): string => name.toLowerCase().replaceAll('_', '-');

/** Without the headers that are `taken`. */
function ownIdentityOf({ parts: { jwt, oidc } }: BuiltPolicy, taken: readonly string[]): IdentityChecks {
  const isFree = (header: string): boolean => !taken.includes(dashed(header));
  const fillingFree = <Rules extends ClaimRules>(rules: Rules): Rules => ({
    ...rules,
    claimHeaders: rules.claimHeaders.filter(({ header }) => isFree(header)),
  });
  const { idToken, idTokenHeader } = oidc?.guard ?? {};
  return {
    oidc: oidc && {
      ...oidc.guard,
      idToken: idToken && fillingFree(idToken),
      idTokenHeader: idTokenHeader && isFree(idTokenHeader) ? idTokenHeader : undefined,
    },
    jwt: jwt && [{ ...jwt, providers: jwt.providers.map(fillingFree) }],
  };
}

/** A header that two policies fill is the wider one's, even where that has no value for it. */
function identityOf(layers: readonly BuiltPolicy[]): IdentityChecks {
  return layers.reduce((wider: IdentityChecks, layer): IdentityChecks => {
    const own = ownIdentityOf(layer, identityHeadersOf(wider).map(dashed));
    return { oidc: wider.oidc ?? own.oidc, jwt: unlessEmpty([...(wider.jwt ?? []), ...(own.jwt ?? [])]) };
  }, {});
}

function headersWithTokenOf({ providers }: JwtAuth): string[] {
  return providers.flatMap(({ from }) => [
    ...from.headers.map(({ name }) => name),
    ...(from.cookies.length > 0 ? ['cookie'] : []),
  ]);
}

/** For a route that has basic auth too. */
export function clashWithBasicAuth(layers: readonly BuiltPolicy[]): PolicyRefusal | undefined {
  const rival = layers.find(
    ({ parts: { jwt, oidc } }) =>
      (jwt && headersWithTokenOf(jwt).includes('authorization')) || (oidc && writesAuthorization(oidc.guard)),
  );
  return (
    rival && {
      clause: `the ${ROUTE_POLICY} ${rival.key} has a token in the Authorization header, which basic auth needs`,
      fix: 'Put the token into another header, with extractFrom or forwardIDToken.',
    }
  );
}

export function identityClashIn(layers: readonly BuiltPolicy[]): PolicyRefusal | undefined {
  const [first, second] = layers.filter(({ parts }) => parts.oidc);
  if (first && second) {
    return {
      clause: `the ${ROUTE_POLICY} ${second.key} has oidc, as has ${first.key}, and a route can have one sign-in`,
      fix: 'Keep one. The other can check further claims with jwt, if the first has forwardIDToken.',
    };
  }
  const surplus = layers.filter(({ parts }) => parts.jwt)[MAX_JWT_POLICIES];
  if (surplus) {
    const clause = `the ${ROUTE_POLICY} ${surplus.key} has jwt, as have ${MAX_JWT_POLICIES} before it`;
    return { clause, fix: 'Use fewer.' };
  }
  return layers.some(({ parts }) => parts.basicAuth) ? clashWithBasicAuth(layers) : undefined;
}

const withheldBy = (wider: readonly BuiltPolicy[]): JwtAuth[] =>
  wider.flatMap(({ parts: { jwt } }) => (jwt && !jwt.forwardsToken ? jwt : []));

/** A tenant's auth service is asked while the tokens of `wider` are still in the request. */
export function withoutTokensOf(wider: readonly BuiltPolicy[], parts: PolicyParts): PolicyParts {
  const { externalAuth } = parts;
  const removals = withheldBy(wider).flatMap(headersWithTokenOf).map(removeHeader);
  if (!externalAuth || removals.length === 0) return parts;
  const external = { ...externalAuth.external, headers: [...removals, ...externalAuth.external.headers] };
  return { ...parts, externalAuth: { ...externalAuth, external } };
}

/** A tenant's variable would hand it what `wider` keeps from backends, if only in a refusal's headers. */
export function pryingInto(wider: readonly BuiltPolicy[], { key, reads }: BuiltPolicy): PolicyRefusal | undefined {
  const withheld = withheldBy(wider);
  const hasSession = wider.some(({ parts }) => parts.oidc);
  const kept = [
    ...[...withheld.flatMap(headersWithTokenOf), ...(hasSession ? SESSION_HEADERS : [])].map(
      (name) => `header.${name}`,
    ),
    ...withheld
      .flatMap(({ providers }) => providers)
      .flatMap(({ from }) => from.cookies.map((name) => `cookie.${name}`)),
  ].map(evenName);
  const isOfSession = (name: string): boolean => hasSession && name.startsWith(`cookie.${SESSION_COOKIE_PREFIX}`);
  const prying = reads.find((name) => kept.includes(name) || isOfSession(name));
  if (prying === undefined) return undefined;
  return {
    clause: `the ${ROUTE_POLICY} ${key} has the variable %{${prying}}, which holds a token of a Gateway's policy`,
    fix: "Use a header that the Gateway's policy fills from a claim.",
  };
}

/** The headers and cookies that the variables of a policy's spec read, as `header.NAME` and `cookie.NAME`. */
export function readsOf(spec: object): string[] {
  const variables = JSON.stringify(spec).matchAll(/%\{(?:loose)?((?:header|cookie)\.[^}]+)\}/gi);
  return [...variables].map(([, name = '']) => evenName(name));
}

/** An auth service is told who the client is, so its answer must not be kept for another. */
function cachedApart<L extends Login>(login: L, headers: readonly string[]): L {
  const { external } = login;
  if (!external?.cache) return login;
  // No claim's header has a line break, so two lists of values never make one key.
  const key = [...external.cache.key, ...headers.flatMap((name) => ['\n', { fact: 'header', name } as const])];
  return { ...login, external: { ...external, cache: { ...external.cache, key } } };
}

/** `access`, for the requests that also pass the `jwt` and `oidc` of every layer. */
export function withIdentity(layers: readonly BuiltPolicy[], access: Access | undefined): Access | undefined {
  const identity = identityOf(layers);
  if (!checksIdentity(identity)) return access;
  const headers = identityHeadersOf(identity);
  const otherLogins = access?.otherLogins?.map((login) => cachedApart(login, headers));
  return { ...cachedApart(access ?? {}, headers), otherLogins, ...identity };
}
