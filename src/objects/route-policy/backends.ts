// The fields of a RoutePolicy that decide how backends are chosen and spoken to.
import { closedObject } from '../schemas/validate.ts';
import {
  dnsName,
  duration,
  flag,
  headerName,
  itemsUpTo,
  matchingText,
  objectReference,
  oneOf,
  optional,
  requestHeaderChanges,
  serviceReference,
  size,
  status,
  template,
  wholeNumber,
} from './fields.ts';

function timeouts() {
  return closedObject({
    connect: optional(duration(), 'For each attempt to connect to a pod. By default 5s.'),
    readIdle: optional(duration(), 'The longest silence from the backend.'),
    sendIdle: optional(duration(), 'The longest stall while the request is sent.'),
  });
}

function retries() {
  return closedObject({
    attempts: wholeNumber(0, 100).describe('How often another pod is tried, after the first.'),
    onError: flag('After a connection has failed or broken.'),
    onTimeout: flag('After `timeouts.readIdle`.'),
    onStatuses: optional(itemsUpTo(16, status(400)), 'After an answer with one of these.'),
    repeatsAnyMethod: flag('Repeats POST, PATCH and LOCK too, even after a pod has received them.'),
  });
}

function loadBalancing() {
  return closedObject({
    algorithm: optional(
      oneOf('RoundRobin', 'LeastRequest'),
      'By default `RoundRobin`. `hashKey` and `sessionAffinity` come first.',
    ),
    hashKey: optional(template(), 'Requests with an equal value, such as `%{rawUri}`, go to one pod.'),
    podsPerKey: optional(wholeNumber(1, 1000), 'The hash picks a group of so many pods, in place of one.'),
    viaClusterIP: flag("Sends to the Service's cluster IP, and not to its pods."),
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
    cookie: headerName().describe("The cookie's name."),
    mode: optional(
      oneOf('Balanced', 'Persistent'),
      'By default `Balanced`, where new pods take over some clients. With `Persistent` they take none.',
    ),
    path: optional(attribute, "The cookie's Path. By default `/`."),
    domain: optional(attribute, 'Its Domain.'),
    maxAge: optional(duration(), 'Its Max-Age.'),
    expiresAfter: optional(duration(), 'Gives it an Expires.'),
    sameSite: optional(oneOf('None', 'Lax', 'Strict'), 'Its SameSite.'),
    sparesOldBrowsers: flag('Leaves out `SameSite=None` for the browsers that mishandle it.'),
    alwaysSecure: flag('Marks it Secure without TLS too.'),
    followsBackend: flag(
      'Issues it again when another backendRef than its own answers. It is always so where a rule has several.',
    ),
  });
}

function backendConnections() {
  return closedObject({
    protocol: optional(oneOf('HTTP1', 'HTTP2'), "By default as the Service's `appProtocol` says."),
    idleTimeout: optional(duration(), 'How long an idle connection is kept. By default 60s.'),
    maxRequests: optional(
      wholeNumber(0, 2 ** 31),
      'Requests on one connection. By default 10,000, and 0 is unlimited.',
    ),
    maxAge: optional(duration(), 'How long a connection takes new requests.'),
    maxResponseHeadersSize: optional(size(), "The most that a response's headers may take, from 60Ki to 8Mi."),
  });
}

function backendTls() {
  const version = oneOf('1.0', '1.1', '1.2', '1.3');
  return closedObject({
    serverName: optional(dnsName(), 'Sent as SNI.'),
    verifyName: optional(
      dnsName(),
      "The name that the pod's certificate must have. Without it, any certificate is accepted.",
    ),
    secretRef: optional(
      objectReference('Secret'),
      'Holds the CA for `verifyName` in `ca.crt`, a client certificate, or both.',
    ),
    minVersion: optional(version, 'By default 1.2.'),
    maxVersion: optional(version, 'By default 1.3.'),
    ciphers: optional(itemsUpTo(32, dnsName()), "For TLS 1.2 and below, by OpenSSL's names."),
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
    url: template().describe('Such as `https://test.example.com%{rawUri}`. Its scheme and host must be fixed.'),
    host: optional(
      matchingText(/^[-\w.:[\]]+$/, 260, 'a host', 'Write it like app.example.com.'),
      "The copy's Host. By default the URL's.",
    ),
    withoutBody: flag('Leaves the body out of the copy.'),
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
    backendTLS: optional(backendTls(), 'Speaks TLS to the pods of a Service that has no BackendTLSPolicy.'),
    fallback: optional(fallback(), 'Stands in for a backendRef whose Service is missing or has no ready pod.'),
    mirror: optional(mirror(), 'Sends a copy of each admitted request to a URL. Its answer is discarded.'),
  };
}
