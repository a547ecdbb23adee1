// The fields of a RoutePolicy that admit a client by a token: `jwt` and `oidc`.
import * as z from 'zod';
import { closedObject } from '../schemas/validate.ts';
import {
  choiceOf,
  dnsNameText,
  durationText,
  headerNameText,
  itemsUpTo,
  matchingText,
  objectReference,
  optional,
  optionalFlag,
} from './fields.ts';

export const MAX_JWKS_LENGTH = 65_536;

const lineText = (): z.ZodString => matchingText(/^[^\r\n]+$/, 1000, 'text on one line', 'Write it on one line.');

const wordText = (): z.ZodString => matchingText(/^[!#-[\]-~]+$/, 256, 'one word', 'Give each an item of its own.');

export const urlText = (): z.ZodString =>
  matchingText(/^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$/, 2000, 'a URL', 'Write it like https://id.example.com/path.');

function contentsReference(key: string) {
  return closedObject({
    kind: choiceOf('Secret', 'ConfigMap').describe(`What holds it, under the key \`${key}\`.`),
    ...objectReference('object').shape,
  });
}

const caCertificateRef = () =>
  optional(contentsReference('ca.crt'), "The CAs of the server's certificate. By default the public ones.");

function claimFields() {
  const name = 'The name of the claim, or the path to it, such as `realm_access.roles`.';
  const required = closedObject({
    name: lineText().describe(name),
    values: optional(
      itemsUpTo(64, lineText()),
      'It must be one of these, or a list with one. `scope` and `scp` are lists of words. By default any value will do.',
    ),
  });
  const copied = closedObject({
    claim: lineText().describe(name),
    header: headerNameText().describe('Gets its value, or those of a list with commas between them.'),
  });
  return {
    requiredClaims: optional(itemsUpTo(16, required), 'A token that lacks one of these gets 403.'),
    claimToHeaders: optional(
      itemsUpTo(32, copied),
      "For the backend and `externalAuth`. A client's own are removed, also if the claim is absent.",
    ),
  };
}

function extractFrom() {
  const header = closedObject({
    name: headerNameText().describe("The header's name."),
    valuePrefix: optional(
      matchingText(/^[ -~]*$/, 64, 'plain text', 'Write it like "Bearer ".'),
      'What comes before the token, such as `Bearer` and a space.',
    ),
  });
  return closedObject({
    headers: optional(itemsUpTo(4, header), 'Request headers.'),
    cookies: optional(itemsUpTo(4, headerNameText()), 'The names of cookies.'),
    params: optional(itemsUpTo(4, wordText()), 'Query parameters. They stay in the URL, and so in the access log.'),
  });
}

function jwtProvider() {
  const remoteJWKS = closedObject({
    uri: urlText().describe(
      'Asked by the proxy. It must be https, unless it names a Service, as `NAME.NAMESPACE.svc`.',
    ),
    cacheDuration: optional(durationText(), 'How long the keys are kept. By default 5m, and at least 1s.'),
    caCertificateRef: caCertificateRef(),
  });
  const localJWKS = closedObject({
    inline: optional(z.string().max(MAX_JWKS_LENGTH), 'The key set, in JSON.'),
    valueRef: optional(contentsReference('jwks'), 'In place of `inline`.'),
  });
  return closedObject({
    name: optional(lineText(), 'For the reader.'),
    issuer: lineText().describe("The token's `iss`."),
    audiences: optional(itemsUpTo(8, lineText()), "The token's `aud` must have one of these. By default any will do."),
    remoteJWKS: optional(remoteJWKS, "Where the issuer's keys are published."),
    localJWKS: optional(localJWKS, 'Its public keys, in place of `remoteJWKS`.'),
    extractFrom: optional(extractFrom(), 'Where the token is. By default in `Authorization`, after `Bearer`.'),
    ...claimFields(),
  });
}

function jwt() {
  return closedObject({
    providers: itemsUpTo(4, jwtProvider()).describe('A valid token of one of them is enough.'),
    optional: optionalFlag('Admits a request without a token too. It cannot go with `requiredClaims`.'),
    forwardToken: optionalFlag(
      'Leaves the header or cookie of a valid token for the backend, unless the request has another too.',
    ),
  });
}

function oidcProvider() {
  return closedObject({
    issuer: urlText().describe('Exactly as the provider spells it. Its endpoints are discovered from there.'),
    authorizationEndpoint: optional(
      urlText(),
      'In place of the discovered one. With `tokenEndpoint` as well, nothing is discovered.',
    ),
    tokenEndpoint: optional(urlText(), 'In place of the discovered one.'),
    endSessionEndpoint: optional(urlText(), 'In place of the discovered one.'),
    jwksURI: optional(
      urlText(),
      'In place of the discovered one. It is asked only if the ID token or its claims are used.',
    ),
    caCertificateRef: caCertificateRef(),
  });
}

function oidc() {
  const path = String.raw`(/[-\w~][-\w.~]*)+/?`;
  return closedObject({
    provider: oidcProvider().describe('The OpenID provider.'),
    clientID: wordText().describe('As it is registered there.'),
    clientSecret: objectReference('Secret').describe(
      'Holds `client-secret`. With a `cookie-secret` beside it, sessions outlast a change of the former.',
    ),
    clientAuthentication: optional(
      choiceOf('Basic', 'Post'),
      'How the secret is sent to the token endpoint. By default `Basic`.',
    ),
    scopes: optional(itemsUpTo(32, wordText()), 'Asked for besides `openid`.'),
    resources: optional(itemsUpTo(8, urlText()), 'Sent as `resource`.'),
    redirectURL: optional(
      matchingText(
        new RegExp(`^(https?://[-a-z0-9.]+(:[0-9]{1,5})?)?${path}$`),
        500,
        'a path or a URL without a query',
        'Write it like /oauth2/callback.',
      ),
      "The callback: a path on the request's host, or a whole URL. By default `/oauth2/NAMESPACE/NAME/callback`.",
    ),
    logoutPath: optional(
      matchingText(new RegExp(`^${path}$`), 500, 'a plain path', 'Write it like /logout.'),
      'Signs the client out, also at the provider. By default `/oauth2/NAMESPACE/NAME/logout`.',
    ),
    postLogoutRedirectURL: optional(
      urlText(),
      "Where the provider sends it then. By default `/` of the request's host.",
    ),
    refreshToken: optionalFlag('`false` signs in anew when the access token expires, in place of refreshing it.'),
    forwardAccessToken: optionalFlag('Gives the backend the access token in `Authorization`.'),
    forwardIDToken: optional(
      closedObject({ header: headerNameText().describe('In `Authorization` it comes after `Bearer`.') }),
      'Gives the backend the ID token.',
    ),
    ...claimFields(),
    cookieDomain: optional(dnsNameText(), 'Shares the session between the hosts under it that have this policy.'),
    cookieConfig: optional(
      closedObject({ sameSite: choiceOf('Lax', 'None').describe('By default `Lax`.') }),
      "The attributes of the session's cookies, which are always Secure and HttpOnly.",
    ),
  });
}

export function identityFields() {
  return {
    jwt: optional(jwt(), 'Asks for a signed token. A request without a valid one gets 401.'),
    oidc: optional(oidc(), 'Has browsers sign in at an OpenID provider, by the code flow with PKCE.'),
  };
}
