// A policy's `jwt`, and the parts of it that `oidc` has too.
import {
  type ClaimRules,
  type JwtAuth,
  type JwtProvider,
  SESSION_COOKIE_PREFIX,
  type TokenPlaces,
} from '../model/identity.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { readKeySet } from '../references/key-sets.ts';
import { ValueError } from '../references/value-error.ts';
import { dashed, editableRequestHeader } from '../route-parts/header-names.ts';
import { authoritiesIn, remoteUrlOf } from './provider-urls.ts';
import { fromContents, fromField, fromItems, type PolicyReading } from './reading.ts';
import { positiveSeconds } from './values.ts';

type WrittenProvider = PolicyField<'jwt'>['providers'][number];

export const KEY_CACHE_SECONDS = 300;

const AS_BEARER: TokenPlaces = { headers: [{ name: 'authorization', prefix: 'Bearer ' }], cookies: [], parameters: [] };

/** Other guards believe these. */
const BELIEVED_HEADERS =
  /^(cookie|x-real-ip|x-request-id|x-scheme|x-forwarded-(for|host|port|proto|scheme|client-cert)|(x-original|ssl-client)-.*)$/;

/** For a header that a guard reads a token from, or writes. */
export function identityHeader(written: string): string {
  const name = written.toLowerCase();
  if (!BELIEVED_HEADERS.test(editableRequestHeader(dashed(name)))) return name;
  throw new ValueError(`names the header ${name}, which the proxy keeps for itself`, 'Name another.');
}

function claimHeader(written: string): string {
  const name = identityHeader(written);
  if (name !== 'authorization') return name;
  throw new ValueError('names the header that holds credentials', 'Name another.');
}

export function claimRulesOf(written: Pick<WrittenProvider, 'requiredClaims' | 'claimToHeaders'>): ClaimRules {
  const claimHeaders = fromField(written, 'claimToHeaders', (list) =>
    fromItems(list, (item) => ({ claim: item.claim, header: fromField(item, 'header', claimHeader) })),
  );
  return { requiredClaims: written.requiredClaims ?? [], claimHeaders: claimHeaders ?? [] };
}

function tokenCookie(name: string): string {
  if (!name.startsWith(SESSION_COOKIE_PREFIX)) return name;
  throw new ValueError("names a cookie of a sign-in's session", 'Use oidc.forwardIDToken or oidc.forwardAccessToken.');
}

function placesOf(from: NonNullable<WrittenProvider['extractFrom']>): TokenPlaces {
  if (Object.keys(from).length === 0) throw new ValueError('names no place', 'Add headers, cookies or params.');
  const headers = fromField(from, 'headers', (list) =>
    fromItems(list, (item) => ({ name: fromField(item, 'name', identityHeader), prefix: item.valuePrefix ?? '' })),
  );
  const cookies = fromField(from, 'cookies', (names) => fromItems(names, tokenCookie));
  return { headers: headers ?? [], cookies: cookies ?? [], parameters: from.params ?? [] };
}

function localKeys(local: NonNullable<WrittenProvider['localJWKS']>, reading: PolicyReading): JwtProvider['keys'] {
  if (local.inline !== undefined && local.valueRef) throw new ValueError('has both inline and valueRef', 'Keep one.');
  const jwks =
    fromField(local, 'inline', readKeySet) ??
    fromField(local, 'valueRef', (reference) =>
      fromContents(reading, reference, ({ jwks: text }) => {
        if (text === undefined) throw new ValueError('has no key jwks', 'Store the key set under that key.');
        return readKeySet(text);
      }),
    );
  if (jwks === undefined) throw new ValueError('has no keys', 'Add inline or valueRef.');
  return { jwks };
}

function remoteKeys(remote: NonNullable<WrittenProvider['remoteJWKS']>, reading: PolicyReading): JwtProvider['keys'] {
  const authorities = fromField(remote, 'caCertificateRef', (reference) => authoritiesIn(reading, reference));
  const cacheSeconds = Math.max(1, fromField(remote, 'cacheDuration', positiveSeconds) ?? KEY_CACHE_SECONDS);
  return { ...fromField(remote, 'uri', (uri) => remoteUrlOf(reading, uri, authorities)), cacheSeconds };
}

function providerOf(provider: WrittenProvider, reading: PolicyReading): JwtProvider {
  if (provider.localJWKS && provider.remoteJWKS) throw new ValueError('has both localJWKS and remoteJWKS', 'Keep one.');
  const keys =
    fromField(provider, 'localJWKS', (local) => localKeys(local, reading)) ??
    fromField(provider, 'remoteJWKS', (remote) => remoteKeys(remote, reading));
  if (!keys) throw new ValueError('has no keys', 'Add remoteJWKS or localJWKS.');
  const { issuer, audiences = [] } = provider;
  return {
    issuer,
    audiences,
    keys,
    from: fromField(provider, 'extractFrom', placesOf) ?? AS_BEARER,
    ...claimRulesOf(provider),
  };
}

export function jwtAuthOf(auth: PolicyField<'jwt'>, reading: PolicyReading): JwtAuth {
  if (auth.optional && auth.providers.some(({ requiredClaims }) => requiredClaims)) {
    throw new ValueError('is optional, so anyone could get round its requiredClaims', 'Remove one of the two.');
  }
  return {
    providers: fromField(auth, 'providers', (list) => fromItems(list, (provider) => providerOf(provider, reading))),
    isOptional: auth.optional || undefined,
    forwardsToken: auth.forwardToken || undefined,
  };
}
