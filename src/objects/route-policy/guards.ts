// The fields of a RoutePolicy that decide who is let in.
import { closedObject } from '../schemas/validate.ts';
import {
  choiceOf,
  durationText,
  headerNameText,
  itemsUpTo,
  matchingText,
  numberBetween,
  objectNameText,
  objectReference,
  optional,
  optionalFlag,
  rangeList,
  regexText,
  requestHeaderChanges,
  statusFrom,
  templateText,
} from './fields.ts';

function addresses() {
  return closedObject({
    block: optional(rangeList(), 'Clients that get 403, even with `admit: AnyGuard`.'),
    deny: optional(rangeList(), 'Clients that get 403, even if `allow` has them.'),
    allow: optional(rangeList(), 'All other clients get 403.'),
  });
}

function clientAddress() {
  return closedObject({
    trustedProxies: rangeList().describe('The peers whose header is believed.'),
    header: optional(headerNameText(), 'The header that lists the client. By default X-Forwarded-For.'),
    onlyLastEntry: optionalFlag('Takes the last entry, even if that is a trusted proxy too.'),
  });
}

function clientCertificate() {
  return closedObject({
    caSecretRef: objectReference('Secret').describe(
      'Holds the issuers in `ca.crt`, and may hold revocations in `ca.crl`.',
    ),
    mode: optional(
      choiceOf('Required', 'Optional', 'Unverified'),
      'By default `Required`. `Optional` admits a client without a certificate, and `Unverified` also one with a foreign one.',
    ),
    maxIntermediates: optional(numberBetween(1, 100), "The most intermediate CAs in a client's chain. By default 1."),
    subjectMatches: optional(regexText(), 'A regex that is sought in the subject. Any other client gets 403.'),
    sendsCertificate: optionalFlag('Gives the backend the whole certificate, as `ssl-client-cert`.'),
    failureRedirect: optional(
      matchingText(/^https?:\/\/[!-~]+$/, 2000, 'a URL', 'Write it like https://example.com/help.'),
      'Where a client is sent in place of the 400.',
    ),
    admitsPlainHTTP: optionalFlag(
      'Lets requests without TLS pass unchecked. Otherwise they count as having no certificate.',
    ),
  });
}

function basicAuth() {
  return closedObject({
    secretRef: objectReference('Secret').describe('Holds the users and the hashes of their passwords.'),
    format: optional(choiceOf('Htpasswd', 'KeyPerUser'), 'By default `Htpasswd`: such a file under the key `auth`.'),
    realm: optional(
      matchingText(/^[^"\\]*$/, 500, 'text without quotes', 'Remove them.'),
      'The realm in the challenge.',
    ),
  });
}

function answerCache() {
  const lifetime = closedObject({
    status: optional(statusFrom(100), 'Without it, the entry is for every other status.'),
    duration: durationText().describe('How long such an answer is kept.'),
  });
  return closedObject({
    key: templateText().describe(
      'Requests for one host with an equal key share an answer, such as `%{header.authorization}`.',
    ),
    lifetimes: itemsUpTo(64, lifetime).describe('An answer with another status is not kept.'),
  });
}

function externalAuth() {
  const method = choiceOf('GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'TRACE');
  return closedObject({
    url: templateText().describe(
      'Asked before each request: 2xx admits it, 401 and 403 are passed on, and all else gives 500.',
    ),
    method: optional(method, 'By default GET. The request never has a body.'),
    requestHeaders: optional(
      requestHeaderChanges(),
      "Changes to what the service gets: the client's headers, X-Original-URL, X-Original-Method and X-Auth-Request-Redirect.",
    ),
    copiedHeaders: optional(
      itemsUpTo(500, headerNameText()),
      "Copied from the answer to the backend. A client's own are removed.",
    ),
    setsCookiesOnErrors: optionalFlag("Passes the answer's cookies on whatever the response's status."),
    signInURL: optional(templateText(), 'Where a 401 is redirected to. Put the way back into it with `%{escapedUri}`.'),
    cache: optional(answerCache(), 'Keeps answers, in each worker thread.'),
  });
}

function rateLimit() {
  const limit = closedObject({
    requests: numberBetween(1, 60_000_000).describe('How many requests a client may make.'),
    per: choiceOf('Second', 'Minute', 'Hour').describe('In how long.'),
    burst: optional(numberBetween(1, 2 ** 31), 'How many it may make at once. By default `requests`.'),
  });
  return closedObject({
    limits: itemsUpTo(8, limit).describe('All of them hold, for each client address, host and proxy.'),
    exempt: optional(rangeList(), 'Clients that are not limited.'),
    group: optional(
      objectNameText(),
      "Policies of a namespace with the same group and limits count together. By default the policy's name.",
    ),
  });
}

export function guardFields() {
  return {
    addresses: optional(addresses(), 'Refuses clients by their address.'),
    basicAuth: optional(basicAuth(), 'Asks for a password, and keeps it from the backend.'),
    externalAuth: optional(externalAuth(), 'Asks another service whether to admit each request.'),
    admit: optional(
      choiceOf('AllGuards', 'AnyGuard'),
      "With `AnyGuard`, it is enough to pass one of this policy's `addresses.allow`, `basicAuth` and `externalAuth`.",
    ),
    clientCertificate: optional(
      clientCertificate(),
      'Asks for a certificate on the hostnames of the route, and tells the backend in `ssl-client-*` headers.',
    ),
    rateLimit: optional(rateLimit(), 'Refuses clients that ask too often.'),
    clientAddress: optional(clientAddress(), 'Takes the address of the client from a proxy in front.'),
    headerNames: optional(
      choiceOf('AllowUnderscores', 'AllowAny'),
      'On a shared Gateway, accepts names of request headers that the ConfigMap would have dropped.',
    ),
  };
}
