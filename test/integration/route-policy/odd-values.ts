// Policies at the edges of what the schema allows.

import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { it } from 'node:test';
import { VARIABLES } from '../../../src/policy/variables.ts';
import { ruleTo } from '../../rig/gateway-objects.ts';
import { inParallel } from '../../rig/wait.ts';
import { auth, BASIC, byRegex, other, outcomeOf, PAGES, type Site, secretWith, setting, urlOf } from './site.ts';

const LONGEST = '99999999h'.repeat(4);
const LARGEST = '999999999999999Gi';
const NAME = "!#$%&'*+.^`|~";
const many = <T>(length: number, item: (at: number) => T) => Array.from({ length }, (_, at) => item(at));
const EVERY_VARIABLE = VARIABLES.map(({ name }) => `%{${name.replace('NAME', 'a.~')}}`).filter(
  (variable) => !/response|\{1/.test(variable),
);
const everywhere = (text: string) => [
  {
    requestHeaders: [setting('x-a', text)],
    responseHeaders: [setting('x-a', text), setting('x-b', text, { onlyOnSuccess: true })],
  },
  { respond: { status: 302, location: text, body: text } },
  {
    externalAuth: {
      url: urlOf(auth),
      signInURL: text,
      requestHeaders: [setting('host', text)],
      cache: { key: text, lifetimes: [{ duration: LONGEST }] },
    },
  },
  { rewrite: { path: `/${text}`, host: text } },
  { mirror: { url: urlOf(other, `/${text}`) } },
  { loadBalancing: { hashKey: text }, responseRewrites: { location: { from: 'a', to: text } } },
  {
    errorPages: { statuses: [401, 404], backendRef: PAGES, requestHeaders: [setting('x-a', text)] },
    responseHeaders: [setting('x-long-name'.repeat(20), text)],
  },
  { strictTransportSecurity: text },
];
const TEXTS = [
  '',
  ' ',
  '%',
  '%'.repeat(7950),
  '\\'.repeat(7900),
  '%{path}'.repeat(63),
  '%{1}'.repeat(63),
  '%{publicHost}'.repeat(63),
  '%{trimmedUri}'.repeat(63),
  EVERY_VARIABLE.join(''),
];
const ODD_URL = urlOf(other, "/%zz/../a;b=[c]?d=%REQ(e)%&&'");
const KEYS = (['rsa', 'ed25519', 'P-384', 'P-521'] as const).map((kind) => {
  const options = { modulusLength: 2048, namedCurve: kind };
  const { privateKey } = generateKeyPairSync((kind.startsWith('P') ? 'ec' : kind) as 'rsa', options);
  return JSON.stringify({ keys: [{ ...privateKey.export({ format: 'jwk' }), kid: '\0☃' }] });
});
const TOKEN_RULES = {
  requiredClaims: [{ name: '.\0%', values: ['\0☃'] }],
  claimToHeaders: [{ claim: '%', header: NAME }],
};
const IDENTITY_SPECS = [
  ...[
    ...KEYS.map((inline) => ({ localJWKS: { inline } })),
    ...['1ms', LONGEST].map((cacheDuration) => ({ remoteJWKS: { uri: ODD_URL, cacheDuration } })),
    { remoteJWKS: { uri: 'https://[::1]:1' } },
  ].map((keys) => {
    const extractFrom = { headers: [{ name: NAME, valuePrefix: '% ' }], cookies: [NAME], params: ['&=%'] };
    return { jwt: { providers: [{ issuer: '\0☃ :', audiences: ['%', '/'], extractFrom, ...TOKEN_RULES, ...keys }] } };
  }),
  ...[ODD_URL, 'https://[::1]:1', 'http://127.0.0.1:1?'].map((url) => ({
    oidc: {
      provider: {
        issuer: urlOf(other),
        authorizationEndpoint: url,
        tokenEndpoint: url,
        endSessionEndpoint: url,
        jwksURI: url,
      },
      clientID: '%&:',
      clientSecret: { name: 'odd-client' },
      scopes: ['%&'],
      resources: [url],
      redirectURL: 'http://1.test:65535/~',
      postLogoutRedirectURL: url,
      forwardIDToken: { header: "!'" },
      cookieDomain: '._',
      ...TOKEN_RULES,
    },
  })),
];
const SPECS = [
  ...IDENTITY_SPECS,
  ...TEXTS.flatMap(everywhere),
  ...['0s', '1ms', LONGEST].flatMap((time) => [
    { timeouts: { connect: time, readIdle: time, sendIdle: time }, retries: { attempts: 100, onTimeout: true } },
    { backendConnections: { idleTimeout: time, maxAge: time } },
    { sessionAffinity: { cookie: NAME, path: '%"\\', maxAge: time, expiresAfter: time } },
  ]),
  ...['0', '1', '16Mi', '4Gi', LARGEST].flatMap((size) => [
    { requestBody: { maxSize: size, buffering: 'WithoutLength' }, responseRate: size },
    { requestBody: { maxSize: size }, backendConnections: { maxResponseHeadersSize: size } },
    { backendConnections: { protocol: 'HTTP2', maxResponseHeadersSize: size } },
  ]),
  ...[0, 2 ** 31].map((maxRequests) => ({ backendConnections: { maxRequests } })),
  ...['Second', 'Hour'].map((per) => ({
    rateLimit: { limits: many(8, () => ({ requests: 60_000_000, per, burst: 2 ** 31 })) },
  })),
  { rateLimit: { limits: [{ requests: 60_000_000, per: 'Second', burst: 1 }], exempt: ['::/0', '0.0.0.0/0'] } },
  { addresses: { allow: ['::ffff:1.2.3.4/100', '127.0.0.1/8', '127.0.0.1/8', '::/0'] } },
  { retries: { attempts: 0 } },
  { retries: { attempts: 1 } },
  { loadBalancing: { algorithm: 'LeastRequest', viaClusterIP: true } },
  { loadBalancing: { hashKey: 'a', podsPerKey: 1000 } },
  { requestHeaders: many(256, (at) => setting(`x-${at}`, 'a')) },
  { responseHeaders: many(256, (at) => setting(`x-${at}`, 'a', { onlyOnSuccess: true })) },
  { requestHeaders: [setting(NAME, 'a')], responseHeaders: [setting(NAME, 'a', { onlyOnSuccess: true })] },
  { externalAuth: { url: urlOf(auth), copiedHeaders: [NAME, ...many(499, (at) => `x-${at}`)] } },
  { clientAddress: { trustedProxies: ['::/0'], header: NAME }, headerNames: 'AllowAny' },
  { errorPages: { statuses: many(200, (at) => 400 + at), backendRef: PAGES } },
  { errorPages: { statuses: [404], backendRef: PAGES }, responseHeaders: [setting(NAME, '%{responseHeader.a}')] },
  ...[200, 204, 304, 599].map((status) => ({ respond: { status, body: '\0%'.repeat(32_768) } })),
  { respond: { status: 200, body: `%{path}${'☃\0%'.repeat(20_000)}` } },
  { mirror: { url: urlOf(other), host: '[::]:' } },
  { backendTLS: {} },
  { backendTLS: { serverName: '_', minVersion: '1.0', maxVersion: '1.0' } },
  { backendTLS: { minVersion: '1.3', secretRef: { name: 'tls' } } },
  { basicAuth: { ...BASIC.basicAuth, realm: '%{a} %{' } },
  { observability: { tracing: true, spanName: '%REQ(' } },
  ...['', '\0\n', '%\\', '\\'.repeat(4096)].flatMap((equals) =>
    ['path', 'cookie.a', 'header.a'].map((name) => ({ conditions: [{ value: `%{${name}}`, equals }] })),
  ),
  ...EVERY_VARIABLE.map((value) => ({ conditions: [{ value, matches: '(a|b){1,50}$' }] })),
];

/** Envoy serves a host only if it accepts all its routes. A refused cluster or a Lua error fails the site as it stops. */
export function oddValueCases(site: Site): void {
  site.objects.push(secretWith('odd-client', { 'client-secret': '%\0☃' }));
  const hosts = SPECS.map((spec) => ({ spec, ask: site.route(site.rule(spec, byRegex('/odd(.*)')), ruleTo('other')) }));
  it('has Envoy accept odd and extreme values, or closes only their rule', async () => {
    const unserved = [];
    await inParallel(8, hosts, async ({ spec, ask }) => {
      await ask({ path: '/odd' });
      if (outcomeOf(await ask({ path: '/even' })) !== 'other') unserved.push(JSON.stringify(spec).slice(0, 200));
    });
    assert.deepEqual(unserved, []);
  });
}
