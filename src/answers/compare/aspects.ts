import type { X509Certificate } from 'node:crypto';
import type { ProxyAnswer } from './proxy-client.ts';

/** What is compared of one answer: `status`, `redirect`, `certificate`, and `header NAME` for each header. */
export type Aspects = Map<string, string>;

export const HEADER = 'header ';
export const NO_ANSWER = 'no answer';

/** Headers that describe one message or one connection, and say nothing about the routing. */
const ALWAYS_VARYING = new Set([
  ...['connection', 'keep-alive', 'transfer-encoding', 'content-length'],
  ...['date', 'age', 'expires', 'server-timing', 'x-runtime', 'x-response-time'],
  ...['x-request-id', 'x-correlation-id', 'traceparent', 'tracestate', 'x-trace-id', 'x-amzn-trace-id'],
]);

/** Each proxy has its own stock body for redirects and errors, and bodies are not compared. */
function isStockBody(status: number, contentType = ''): boolean {
  return status === 204 || (status >= 300 && ['text/html', 'text/plain'].includes(contentType));
}

function describeCertificate(certificate: X509Certificate, host: string): string {
  const { subject = '', issuer, validTo, fingerprint256 } = certificate;
  // Each controller makes up its own certificate for the hosts that have none.
  if (subject === issuer && !certificate.checkHost(host)) return 'self-signed, for another name';
  return `${subject.replaceAll('\n', ', ')}, until ${validTo}, SHA-256 ${fingerprint256}`;
}

/** A cookie's value is a secret and differs each time, and so does its date. */
function describeCookie(cookie: string): string {
  const [pair = '', ...attributes] = cookie.split(';').map((part) => part.trim());
  const steady = attributes.map((attribute) =>
    attribute.replace(/^[^=]+/, (name) => name.toLowerCase()).replace(/^expires=.*/, 'expires=…'),
  );
  return [pair.replace(/=.*/, '=…'), ...steady.filter(Boolean).sort()].join('; ');
}

/** `ignored` holds more header names, in lower case. */
export function aspectsOf(answer: ProxyAnswer, host: string, ignored: ReadonlySet<string>): Aspects {
  if ('failure' in answer) return new Map([['status', `${NO_ANSWER} (${answer.failure})`]]);
  const { location, ...headers } = answer.headers;
  const aspects: Aspects = new Map([['status', String(answer.status)]]);
  if (location !== undefined) aspects.set('redirect', location);
  if (answer.certificate) aspects.set('certificate', describeCertificate(answer.certificate, host));
  for (const [name, value = ''] of Object.entries(headers)) {
    if (ALWAYS_VARYING.has(name) || ignored.has(name)) continue;
    aspects.set(HEADER + name, Array.isArray(value) ? value.map(describeCookie).sort().join(', ') : value);
  }
  if (isStockBody(answer.status, headers['content-type'])) aspects.delete(`${HEADER}content-type`);
  return aspects;
}
