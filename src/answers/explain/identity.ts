// What `jwt` and `oidc` make of a request. No token is verified: a remote issuer's keys are not at hand.
import { type JwtAuth, type JwtProvider, type Oidc, sessionCookiePrefixOf } from '../../model/identity.ts';
import { withoutTokens } from '../../support/tokens.ts';
import type { Check } from './explanation.ts';
import type { TracedRequest } from './traced-request.ts';

function withClaims(subject: string, { requiredClaims }: Pick<JwtProvider, 'requiredClaims'>): string {
  const claims = requiredClaims.map(({ name, values }) => (values ? `${name} ${values.join(' or ')}` : name));
  return claims.length > 0 ? `${subject} with ${claims.join(' and ')}` : subject;
}

function placesOf({ from }: JwtProvider): string[] {
  return [
    ...from.headers.map(({ name }) => `the header ${name}`),
    ...from.cookies.map((name) => `the cookie ${name}`),
    ...from.parameters.map((name) => `the parameter ${name}`),
  ];
}

function bringsToken({ from }: JwtProvider, request: TracedRequest, oidc?: Oidc): boolean {
  const forwarded = [oidc?.idTokenHeader, oidc?.forwardsAccessToken && 'authorization'];
  return (
    from.headers.some(({ name, prefix }) => forwarded.includes(name) || request.header(name)?.includes(prefix)) ||
    from.cookies.some((name) => request.cookie(name)) ||
    from.parameters.some((name) => request.parameter(name))
  );
}

export function jwtCheck({ providers, isOptional }: JwtAuth, request: TracedRequest, oidc?: Oidc): Check {
  const kind = 'jwt';
  const tokensOf = (some: JwtProvider[]): string =>
    some.map((provider) => withClaims(`a token of ${provider.issuer}`, provider)).join(', or ');
  const brought = providers.filter((provider) => bringsToken(provider, request, oidc));
  if (brought.length > 0) return { kind, result: 'assumed', detail: `it is ${tokensOf(brought)}; else 401 or 403` };
  if (isOptional) return { kind, result: 'passed', detail: 'the request has no token, and needs none' };
  const places = [...new Set(providers.flatMap(placesOf))].join(' or ');
  return { kind, result: 'failed', detail: `it needs ${tokensOf(providers)}, and has none in ${places}` };
}

function isNavigation(request: TracedRequest): boolean {
  const isStream =
    request.header('content-type')?.startsWith('application/grpc') ||
    /websocket/i.test(request.header('upgrade') ?? '');
  return !isStream && /^(document|i?frame)$/.test(request.header('sec-fetch-dest') ?? 'document');
}

export interface SignInResult {
  check: Check;
  /** How the sign-in answers, if the request ends there. */
  reply?: { status: number; location?: string };
}

export function signInResult(oidc: Oidc, request: TracedRequest): SignInResult {
  const kind = 'oidc';
  const { issuer, callback, logout, endSessionUrl, afterLogoutUrl, authorizationUrl } = oidc;
  const origin = `${request.fact('scheme')}://${request.fact('publicAuthority')}`;
  const path = request.fact('path');
  if (path === logout.path) {
    const location = withoutTokens(endSessionUrl ?? afterLogoutUrl ?? `${origin}/`);
    return {
      check: { kind, result: 'passed', detail: 'this path ends the session' },
      reply: { status: 302, location },
    };
  }
  if (path === callback.path) {
    const detail = `this is the callback, which takes a code of ${issuer} and redirects to where the sign-in began`;
    if (!request.parameter('code')) {
      return { check: { kind, result: 'failed', detail: `${detail}; it has no code` }, reply: { status: 401 } };
    }
    return { check: { kind, result: 'assumed', detail: `${detail}; else 401` }, reply: { status: 302 } };
  }
  const session = withClaims(`a session of ${issuer}`, oidc.idToken ?? { requiredClaims: [] });
  if (request.header('cookie')?.includes(sessionCookiePrefixOf(oidc))) {
    return { check: { kind, result: 'assumed', detail: `the cookies are ${session}; else a redirect, 401 or 403` } };
  }
  const detail = `it needs ${session}, and has none. The callback is ${oidc.callbackOrigin ?? origin}${callback.path}`;
  const reply = isNavigation(request) ? { status: 302, location: withoutTokens(authorizationUrl) } : { status: 401 };
  return { check: { kind, result: 'failed', detail }, reply };
}
