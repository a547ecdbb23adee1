// A policy's `oidc`.
import { createHmac } from 'node:crypto';
import type { Oidc, OidcSecrets, SignInPath } from '../model/identity.ts';
import { objectKey } from '../objects/keys.ts';
import type { ProviderEndpoints } from '../objects/route-policy/discovery.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { ValueError } from '../references/value-error.ts';
import { shortHash } from '../support/hash.ts';
import { claimRulesOf, identityHeader, KEY_CACHE_SECONDS } from './jwt-field.ts';
import { providerOf } from './oidc-provider.ts';
import { checkedUrl } from './provider-urls.ts';
import { fromField, namedSecret, type PolicyReading } from './reading.ts';

type Written = PolicyField<'oidc'>;

export interface SignIn {
  guard: Oidc;
  secrets: OidcSecrets;
  discovered?: ProviderEndpoints;
}

const MAX_SECRET_LENGTH = 4096;
const MIN_COOKIE_SECRET_LENGTH = 32;

function secretsOf({ provider, clientID, clientSecret: reference }: Written, reading: PolicyReading): OidcSecrets {
  const { key, data } = namedSecret(reading, reference);
  // A Secret made from a file often ends in a line break.
  const [clientSecret, cookieSecret] = [data['client-secret']?.trim(), data['cookie-secret']?.trim()];
  if (!clientSecret || clientSecret.length > MAX_SECRET_LENGTH) {
    const fix = `Store the client's secret under that key, in up to ${MAX_SECRET_LENGTH} characters.`;
    throw new ValueError(`names the Secret ${key}, which has no usable client-secret`, fix);
  }
  if (cookieSecret !== undefined && cookieSecret.length < MIN_COOKIE_SECRET_LENGTH) {
    const fix = `Store at least ${MIN_COOKIE_SECRET_LENGTH} random characters.`;
    throw new ValueError(`names the Secret ${key}, whose cookie-secret is too short`, fix);
  }
  // Every replica comes to the same key, and no two policies do, though they share a Secret.
  const cookieKey = createHmac('sha256', cookieSecret ?? clientSecret)
    .update(JSON.stringify([reading.namespace, reading.name, provider.issuer, clientID]))
    .digest('base64');
  const uid = reading.read.get(reading.objects.secrets, key)?.uid;
  return { clientSecret, cookieKey, version: shortHash(JSON.stringify([uid, clientSecret, cookieKey])) };
}

function pathsOf(written: Written, reading: PolicyReading): Pick<Oidc, 'callbackOrigin' | 'callback' | 'logout'> {
  const pathOf = (chosen: string | undefined, purpose: string): SignInPath => {
    if (chosen === undefined) return { path: `/oauth2/${reading.namespace}/${reading.name}/${purpose}` };
    // A Gateway's policy guards every route there, and so has the say on their paths.
    return reading.hasTargets ? { path: chosen } : { path: chosen, yields: true };
  };
  const url = fromField(written, 'redirectURL', (text) => (text.startsWith('/') ? undefined : checkedUrl(text)));
  const callback = pathOf(url?.pathname ?? written.redirectURL, 'callback');
  const logout = pathOf(written.logoutPath, 'logout');
  if (callback.path === logout.path) throw new ValueError('has one path for redirectURL and logoutPath', 'Use two.');
  return { callbackOrigin: url?.origin, callback, logout };
}

export function signInOf(written: Written, reading: PolicyReading): SignIn {
  const claimRules = claimRulesOf(written);
  const idTokenHeader = fromField(written, 'forwardIDToken', (to) => fromField(to, 'header', identityHeader));
  if (written.forwardAccessToken && idTokenHeader === 'authorization') {
    throw new ValueError('puts both tokens into Authorization', 'Name another header in forwardIDToken.');
  }
  const paths = pathsOf(written, reading);
  const afterLogoutUrl = fromField(written, 'postLogoutRedirectURL', (url) => checkedUrl(url).href);
  const secrets = fromField(written, 'clientSecret', () => secretsOf(written, reading));
  const usesIdToken = Boolean(written.requiredClaims ?? written.claimToHeaders ?? written.forwardIDToken);
  const { keys, discovered, ...endpoints } = fromField(written, 'provider', (one) =>
    providerOf(one, reading, usesIdToken),
  );
  const guard: Oidc = {
    policy: objectKey(reading.namespace, reading.name),
    clientId: written.clientID,
    ...endpoints,
    sendsSecretInBody: written.clientAuthentication === 'Post' || undefined,
    scopes: [...new Set(['openid', ...(written.scopes ?? [])])],
    resources: written.resources ?? [],
    ...paths,
    afterLogoutUrl,
    cookies: {
      domain: written.cookieDomain?.toLowerCase().replace(/^\.+/, '') || undefined,
      sameSite: written.cookieConfig?.sameSite ?? 'Lax',
    },
    refreshes: written.refreshToken ?? true,
    forwardsAccessToken: written.forwardAccessToken || undefined,
    idTokenHeader,
    idToken: keys && { ...claimRules, keys: { ...keys, cacheSeconds: KEY_CACHE_SECONDS } },
  };
  return { guard, secrets, discovered };
}
