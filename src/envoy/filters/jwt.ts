import type {
  ClaimRules,
  IdentityChecks,
  JwtAuth,
  JwtProvider,
  Oidc,
  RemoteUrl,
  TokenPlaces,
} from '../../model/identity.ts';
import { checksIdentity, identityHeadersOf } from '../../model/identity.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import { composite, compositeForRoute } from '../api/filters.ts';
import type { JwtProvider as EnvoyProvider, HttpUri, JwtHeader, JwtRequirement } from '../api/generated.ts';
import { execute } from '../api/matchers.ts';
import { pack, seconds } from '../api/pack.ts';
import { INTERNAL } from '../internal-headers.ts';
import type { Filter } from './filter.ts';

// Envoy verifies the tokens, and leaves their claims in metadata. It changes nothing in the request, so that several
// policies can read one token and the route stays chosen. envoy/policy/identity.lua then does the rest.

const PROVIDER_TIMEOUT_SECONDS = 10;

export function httpUriOf({ url, backend }: RemoteUrl): HttpUri {
  return { uri: url, cluster: backend.id, timeout: seconds(PROVIDER_TIMEOUT_SECONDS) };
}

/** Where the sign-in's filter leaves the ID token, if anything needs it. */
export function idTokenHeaderOf({ idTokenHeader, idToken }: Oidc): string | undefined {
  return idTokenHeader ?? (idToken && INTERNAL.idToken);
}

/** The sign-in's own filter does not look into the ID token. */
function idTokenAuthOf(oidc: Oidc): JwtAuth[] {
  const { issuer, clientId, idToken } = oidc;
  const name = idTokenHeaderOf(oidc);
  if (!idToken || !name) return [];
  const from = { headers: [{ name, prefix: name === 'authorization' ? 'Bearer ' : '' }], cookies: [], parameters: [] };
  return [{ providers: [{ issuer, audiences: [clientId], from, ...idToken }], forwardsToken: true }];
}

function authsOf({ oidc, jwt = [] }: IdentityChecks): JwtAuth[] {
  return [...jwt, ...(oidc ? idTokenAuthOf(oidc) : [])];
}

/** Of a provider, and of its claims in the metadata. */
const nameOf = (auth: number, provider: number): string => `${auth}-${provider}`;

function keysOf(keys: JwtProvider['keys']): EnvoyProvider {
  if ('jwks' in keys) return { local_jwks: { inline_string: keys.jwks } };
  // A pooled connection may close just as it is taken.
  const retry_policy = { retry_back_off: { base_interval: seconds(0.05) } };
  return { remote_jwks: { http_uri: httpUriOf(keys), cache_duration: seconds(keys.cacheSeconds), retry_policy } };
}

/**
 * The scheme in `Authorization` may be in any case, as in `bearer`, but Envoy compares exactly. It finds a prefix
 * anywhere in the value, so only one that ends in a space can be sure not to be found inside a token.
 */
function spellingsOf({ name, prefix }: TokenPlaces['headers'][number]): JwtHeader[] {
  const isScheme = name === 'authorization' && prefix.endsWith(' ');
  const prefixes = isScheme ? [prefix, prefix.toLowerCase(), prefix.toUpperCase()] : [prefix];
  return [...new Set(prefixes)].map((spelling) => ({ name, value_prefix: spelling || undefined }));
}

function providerOf({ issuer, audiences, keys, from }: JwtProvider, name: string): EnvoyProvider {
  return {
    issuer,
    audiences: unlessEmpty(audiences),
    ...keysOf(keys),
    from_headers: unlessEmpty(from.headers.flatMap(spellingsOf)),
    from_cookies: unlessEmpty(from.cookies),
    from_params: unlessEmpty(from.parameters),
    forward: true,
    payload_in_metadata: name,
  };
}

/** Envoy wants at least two in a list. */
function joined(kind: 'requires_any' | 'requires_all', requirements: JwtRequirement[]): JwtRequirement | undefined {
  return requirements.length > 1 ? { [kind]: { requirements } } : requirements[0];
}

function requirementOf({ providers, isOptional }: JwtAuth, place: number): JwtRequirement | undefined {
  const each = providers.map((_, at) => ({ provider_name: nameOf(place, at) }));
  return joined('requires_any', isOptional ? [...each, { allow_missing: {} }] : each);
}

export const jwt: Filter = {
  name: 'jwt',
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config: () => composite({}),
  forRoute({ route: { access } }) {
    const auths = checksIdentity(access) ? authsOf(access) : [];
    if (auths.length === 0) return undefined;
    const providers = auths.flatMap((auth, place) =>
      auth.providers.map((provider, at) => [nameOf(place, at), providerOf(provider, nameOf(place, at))]),
    );
    const requirements = auths.flatMap((auth, place) => requirementOf(auth, place) ?? []);
    const verifier = pack('envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication', {
      providers: Object.fromEntries(providers),
      rules: [{ match: { prefix: '' }, requires: joined('requires_all', requirements) }],
    });
    return compositeForRoute({ on_no_match: execute('verify', verifier) });
  },
};

function claimSettings({ requiredClaims, claimHeaders }: ClaimRules): object {
  return { required: unlessEmpty(requiredClaims), copied: unlessEmpty(claimHeaders) };
}

/** What envoy/policy/identity.lua reads. */
export function identitySettings(identity: IdentityChecks): object {
  const { oidc } = identity;
  const ofSignIn = oidc ? identityHeadersOf({ oidc: { ...oidc, idToken: undefined } }) : [];
  const checks = authsOf(identity).map(({ providers, isOptional, forwardsToken }, place) => ({
    isOptional,
    forwardsToken,
    providers: providers.map((provider, at) => ({
      name: nameOf(place, at),
      headers: unlessEmpty(provider.from.headers),
      cookies: unlessEmpty(provider.from.cookies),
      parameters: unlessEmpty(provider.from.parameters),
      ...claimSettings(provider),
    })),
  }));
  return {
    hasSession: oidc && true,
    cleared: unlessEmpty(identityHeadersOf(identity).filter((name) => !ofSignIn.includes(name))),
    checks: unlessEmpty(checks),
  };
}
