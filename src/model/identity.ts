// The guards that learn who the client is from a signed token: one that it brings, or one that it gets by signing in.
import { shortHash } from '../support/hash.ts';
import type { Backend } from './backend.ts';

/** A URL that the proxy itself asks. */
export interface RemoteUrl {
  url: string;
  backend: Backend;
}

/** A claim is named as it stands, or else by the path to it, with dots between the steps. */
export interface ClaimRules {
  /** Each must have one of its values. Without values, it must only be there. */
  requiredClaims: { name: string; values?: string[] }[];
  /** A client's own are removed, also where the claim or the whole token is absent. */
  claimHeaders: { claim: string; header: string }[];
}

export interface TokenPlaces {
  headers: { name: string; prefix: string }[];
  cookies: string[];
  parameters: string[];
}

export interface JwtProvider extends ClaimRules {
  issuer: string;
  /** The token must name one of them, if there are any. */
  audiences: string[];
  /** `jwks` is a key set in JSON, and holds only public keys. */
  keys: { jwks: string } | (RemoteUrl & { cacheSeconds: number });
  from: TokenPlaces;
}

/** The request needs a token of one of the providers. */
export interface JwtAuth {
  providers: JwtProvider[];
  /** A request without any token passes too. */
  isOptional?: true;
  /** Otherwise its headers and cookies are kept from the backend. */
  forwardsToken?: true;
}

/** A path that the proxy answers itself, on each host that has the sign-in. */
export interface SignInPath {
  path: string;
  /** It is not taken from a route of another namespace. */
  yields?: true;
}

/** Sign-in at an OpenID provider. The session is kept in cookies. */
export interface Oidc {
  /** The key of its RoutePolicy, and of its `OidcSecrets`. */
  policy: string;
  issuer: string;
  clientId: string;
  authorizationUrl: string;
  tokenEndpoint: RemoteUrl;
  endSessionUrl?: string;
  sendsSecretInBody?: true;
  scopes: string[];
  resources: string[];
  /** The scheme and authority of the callback. Without it, they are the request's. */
  callbackOrigin?: string;
  callback: SignInPath;
  logout: SignInPath;
  /** Where the provider sends a client that has signed out. Without it, to `/` of the request's host. */
  afterLogoutUrl?: string;
  cookies: { domain?: string; sameSite: 'Lax' | 'None' };
  refreshes: boolean;
  forwardsAccessToken?: true;
  idTokenHeader?: string;
  /** Only where the ID token or its claims are used. */
  idToken?: ClaimRules & Pick<JwtProvider, 'keys'>;
}

/** They are no part of any route, so nothing that shows a route can show them. */
export interface OidcSecrets {
  clientSecret: string;
  /** Signs and encrypts the cookies. */
  cookieKey: string;
  /** It changes with them, and tells nothing about them to someone who cannot read their Secret. */
  version: string;
}

export interface IdentityChecks {
  oidc?: Oidc;
  /** From the widest policy to the nearest. Each must be passed. */
  jwt?: JwtAuth[];
}

/** What the names of the cookies of every sign-in begin with. */
export const SESSION_COOKIE_PREFIX = 'portico-oidc-';

/** Holds a session's ID token on its way to be verified, unless the policy names a header for it. */
export const ID_TOKEN_HEADER = 'x-portico-id-token';

/** Each policy has cookies of its own, so that two on one host do not sign each other's clients out. */
export const sessionCookiePrefixOf = ({ policy }: Oidc): string => `${SESSION_COOKIE_PREFIX}${shortHash(policy)}-`;

export function checksIdentity(identity: IdentityChecks | undefined): identity is IdentityChecks {
  return (identity?.oidc ?? identity?.jwt) !== undefined;
}

export function writesAuthorization({ forwardsAccessToken, idTokenHeader }: Oidc): boolean {
  return forwardsAccessToken === true || idTokenHeader === 'authorization';
}

function verifiersOf({ oidc, jwt = [] }: IdentityChecks): NonNullable<Oidc['idToken']>[] {
  return [...(oidc?.idToken ? [oidc.idToken] : []), ...jwt.flatMap(({ providers }) => providers)];
}

/** The request headers in which the guards say who the client is. */
export function identityHeadersOf(identity: IdentityChecks): string[] {
  const { forwardsAccessToken, idTokenHeader } = identity.oidc ?? {};
  const ofClaims = verifiersOf(identity).flatMap(({ claimHeaders }) => claimHeaders.map(({ header }) => header));
  return [...new Set([...ofClaims, ...(forwardsAccessToken ? ['authorization'] : []), idTokenHeader ?? []].flat())];
}

export function backendsOfIdentity(identity: IdentityChecks | undefined): Backend[] {
  if (!checksIdentity(identity)) return [];
  const ofKeys = verifiersOf(identity).flatMap(({ keys }) => ('backend' in keys ? keys.backend : []));
  return identity.oidc ? [identity.oidc.tokenEndpoint.backend, ...ofKeys] : ofKeys;
}
