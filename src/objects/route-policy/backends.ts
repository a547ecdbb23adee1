// The fields of a RoutePolicy that decide how backends are chosen and spoken to.

import { closedObject } from '../schemas/validate.ts';
import {
  choiceOf,
  dnsNameText,
  durationText,
  headerNameText,
  itemsUpTo,
  matchingText,
  numberBetween,
  objectReference,
  optional,
  optionalFlag,
  requestHeaderChanges,
  serviceReference,
  sizeText,
  statusFrom,
  templateText,
} from './fields.ts';
import { podHealthFields } from './pod-health.ts';

function timeouts() {
  return closedObject({
    connect: optional(durationText(), 'For each attempt to connect to a pod. By default 5s.'),
    readIdle: optional(durationText(), 'The longest silence from the backend.'),
    sendIdle: optional(
      durationText(),
      'The longest stall while the request is sent. It is never less than `readIdle`.',
    ),
  });
}

function retries() {
  return closedObject({
    attempts: numberBetween(0, 100).describe('How often another pod is tried, after the first.'),
    onError: optionalFlag('After a connection has failed or broken.'),
    onTimeout: optionalFlag('After `timeouts.readIdle`.'),
    onStatuses: optional(itemsUpTo(16, statusFrom(400)), 'After an answer with one of these.'),
    repeatsAnyMethod: optionalFlag('Repeats POST, PATCH and LOCK too, even after a pod has received them.'),
  });
}

function loadBalancing() {
  return closedObject({
    algorithm: optional(
      choiceOf('RoundRobin', 'LeastRequest'),
      'By default `RoundRobin`. `hashKey` and `sessionAffinity` come first.',
    ),
    hashKey: optional(templateText(), 'Requests with an equal value, such as `%{rawUri}`, go to one pod.'),
    podsPerKey: optional(numberBetween(1, 1000), 'The hash picks a group of so many pods, in place of one.'),
    viaClusterIP: optionalFlag("Sends to the Service's cluster IP, and not to its pods."),
  });
}

function sessionAffinity() {
  const attribute = matchingText(
    /^[!-:<-~]+$/,
    4096,
    "a cookie's attribute",
    'Use printable ASCII without spaces or ";".',
  );
  return closedObject({
    cookie: headerNameText().describe("The cookie's name."),
    mode: optional(
      choiceOf('Balanced', 'Persistent'),
      'By default `Balanced`, where new pods take over some clients. With `Persistent` they take none.',
    ),
    path: optional(attribute, "The cookie's Path. By default `/`."),
    domain: optional(attribute, 'Its Domain.'),
    maxAge: optional(durationText(), 'Its Max-Age.'),
    expiresAfter: optional(durationText(), 'Gives it an Expires.'),
    sameSite: optional(choiceOf('None', 'Lax', 'Strict'), 'Its SameSite.'),
    sparesOldBrowsers: optionalFlag('Leaves out `SameSite=None` for the browsers that mishandle it.'),
    alwaysSecure: optionalFlag('Marks it Secure without TLS too.'),
    followsBackend: optionalFlag(
      'Issues it again when another backendRef than its own answers. It is always so where a rule has several.',
    ),
  });
}

function backendConnections() {
  return closedObject({
    protocol: optional(choiceOf('HTTP1', 'HTTP2'), "By default as the Service's `appProtocol` says."),
    idleTimeout: optional(durationText(), 'How long an idle connection is kept. By default 60s.'),
    maxRequests: optional(
      numberBetween(0, 2 ** 31),
      'Requests on one connection. By default 10,000, and 0 is unlimited.',
    ),
    maxAge: optional(durationText(), 'How long a connection takes new requests.'),
    maxResponseHeadersSize: optional(sizeText(), "The most that a response's headers may take, from 60Ki to 8Mi."),
  });
}

function backendTls() {
  const version = choiceOf('1.0', '1.1', '1.2', '1.3');
  return closedObject({
    serverName: optional(dnsNameText(), 'Sent as SNI.'),
    verifyName: optional(
      dnsNameText(),
      "The name that the pod's certificate must have. Without it, any certificate is accepted.",
    ),
    secretRef: optional(
      objectReference('Secret'),
      'Holds the CA for `verifyName` in `ca.crt`, a client certificate, or both.',
    ),
    minVersion: optional(version, 'By default 1.2.'),
    maxVersion: optional(version, 'By default 1.3.'),
    ciphers: optional(itemsUpTo(32, dnsNameText()), "For TLS 1.2 and below, by OpenSSL's names."),
  });
}

function fallback() {
  return closedObject({
    backendRef: optional(serviceReference(), 'Takes the requests. Without it, or its pods, they get 503.'),
    requestHeaders: optional(requestHeaderChanges(), 'Changes to the requests that it takes.'),
  });
}

function mirror() {
  return closedObject({
    url: templateText().describe('Such as `https://test.example.com%{rawUri}`. Its scheme and host must be fixed.'),
    host: optional(
      matchingText(/^[-\w.:[\]]+$/, 260, 'a host', 'Write it like app.example.com.'),
      "The copy's Host. By default the URL's.",
    ),
    withoutBody: optionalFlag('Leaves the body out of the copy.'),
  });
}

export function backendFields() {
  return {
    timeouts: optional(
      timeouts(),
      "Limits on silence. A rule's own `timeouts` limit the whole request, and hold as well.",
    ),
    retries: optional(retries(), "When a request is tried on another pod. A rule's own `retry` comes first."),
    loadBalancing: optional(loadBalancing(), 'How a pod is picked.'),
    sessionAffinity: optional(sessionAffinity(), 'Keeps a client with one backendRef and one pod, by a cookie.'),
    backendConnections: optional(backendConnections(), 'How connections to pods are used.'),
    ...podHealthFields(),
    backendTLS: optional(backendTls(), 'Speaks TLS to the pods of a Service that has no BackendTLSPolicy.'),
    fallback: optional(fallback(), 'Stands in for a backendRef whose Service is missing or has no pod that serves.'),
    mirror: optional(mirror(), 'Sends a copy of each admitted request to a URL. Its answer is discarded.'),
  };
}
