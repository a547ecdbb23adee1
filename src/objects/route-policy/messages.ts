// The fields of a RoutePolicy that choose, change or answer requests, and that change responses.
import * as z from 'zod';
import { closedObject } from '../schemas/validate.ts';
import {
  choiceOf,
  itemsUpTo,
  optional,
  optionalFlag,
  regexText,
  requestHeaderChanges,
  responseHeaderChanges,
  serviceReference,
  sizeText,
  statusFrom,
  templateText,
} from './fields.ts';

function condition() {
  return closedObject({
    value: templateText().describe('One variable, such as `%{cookie.beta}`.'),
    equals: optional(z.string().max(4096), 'The value is this text.'),
    matches: optional(regexText(), 'This regex is found in the value. With neither, the value must be there.'),
    ignoresCase: optionalFlag('For `matches`.'),
    negate: optionalFlag('The condition holds where the test fails. Not for a cookie or a query parameter.'),
  });
}

function requestBody() {
  return closedObject({
    maxSize: optional(sizeText(), 'A larger body gets 413. 0 is unlimited.'),
    buffering: optional(
      choiceOf('Never', 'WithoutLength', 'Always'),
      'Which bodies are read to their end first, so that the backend gets a Content-Length. By default `Never`. `Always` needs a `maxSize` of at most 16Mi, as does `WithoutLength` unless the Gateway is shared.',
    ),
  });
}

function rewrite() {
  return closedObject({
    path: optional(templateText(), "The new path. `%{1}` to `%{9}` are the groups of the rule's RegularExpression."),
    dropsQuery: optionalFlag("The request's query is not appended, so `path` may give one of its own."),
    host: optional(templateText(), 'The Host that the backend gets.'),
  });
}

function respond() {
  return closedObject({
    status: statusFrom(200).describe('The status.'),
    location: optional(templateText(), 'For a redirect.'),
    body: optional(z.string().max(65_536), 'It may hold variables.'),
  });
}

function errorPages() {
  return closedObject({
    statuses: itemsUpTo(200, statusFrom(400)).describe(
      "Responses with these are replaced by the Service's answer to `GET /`.",
    ),
    backendRef: optional(
      serviceReference(),
      'It is told the status in X-Code. Without it, or its pods, the page is a plain 404.',
    ),
    onlyOwnErrors: optionalFlag("Leaves the backend's own errors alone."),
    requestHeaders: optional(requestHeaderChanges(), 'What else the Service is told.'),
  });
}

function responseRewrites() {
  const replacement = () =>
    closedObject({
      from: templateText().min(1).describe('What is replaced.'),
      to: templateText().describe('What replaces it.'),
    });
  return closedObject({
    location: optional(replacement(), 'A prefix of Location and Refresh. `to` may hold variables.'),
    cookieDomain: optional(replacement(), "The Domain of the backend's cookies."),
    cookiePath: optional(replacement(), "A prefix of the Path of the backend's cookies."),
  });
}

function cors() {
  return closedObject({
    onEveryResponse: optionalFlag(
      'Every OPTIONS request is a preflight, and every response gets all the headers. `*` is answered as `*`, and `*.` is one label.',
    ),
    methodsHeader: optional(templateText(), 'With `onEveryResponse`, how Access-Control-Allow-Methods is spelt.'),
    headersHeader: optional(templateText(), 'The same for Access-Control-Allow-Headers.'),
    exposedHeader: optional(templateText(), 'The same for Access-Control-Expose-Headers.'),
  });
}

function observability() {
  return closedObject({
    accessLog: optionalFlag('`false` leaves the requests out of the access log.'),
    tracing: optionalFlag('Whether the requests are traced, where the ConfigMap names a collector.'),
    spanName: optional(z.string().max(1000), 'The name of their spans.'),
  });
}

export function messageFields() {
  return {
    conditions: optional(
      itemsUpTo(32, condition()),
      'The rule takes only the requests that meet all of these. Put it before the rule that has the same match and takes the rest.',
    ),
    wildcardDepth: optional(
      choiceOf('OneLabel', 'Any'),
      "How many labels the `*` of the route's hostnames stands for. By default `Any`.",
    ),
    requestBody: optional(requestBody(), "The size of a request's body, and whether it is held back."),
    rewrite: optional(rewrite(), 'Changes the path or the Host, with variables.'),
    requestHeaders: optional(
      requestHeaderChanges(),
      "Changes to a request's headers, made after those of the rule's filters.",
    ),
    respond: optional(respond(), "Answers the request, in place of the rule's backendRefs."),
    redirectsDropFinalSlash: optionalFlag('A RequestRedirect filter that keeps the path leaves out its final slash.'),
    cors: optional(cors(), "Changes how the rule's CORS filter answers."),
    responseHeaders: optional(
      responseHeaderChanges(),
      "Changes to a response's headers, made after those of the rule's filters.",
    ),
    strictTransportSecurity: optional(templateText(), 'The value of that header, which is sent over TLS only.'),
    responseRewrites: optional(responseRewrites(), "Changes what a backend's response refers to."),
    responseRate: optional(sizeText(), 'The most that one response may send in a second, at least 1Ki.'),
    errorPages: optional(errorPages(), 'Replaces error responses. A 401 or a 403 keeps its status.'),
    observability: optional(observability(), 'Logs and traces.'),
  };
}
