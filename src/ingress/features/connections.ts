import { ValueError } from '../../references/value-error.ts';
import { setting } from '../options/option.ts';
import { boolean, duration, headerValue, integer, size } from '../options/parsers.ts';
import { type Values, valueIn } from '../options/values.ts';

function totalKb(text: string): number {
  const [count, each, ...extra] = text.split(/\s+/);
  if (!count || !each || extra.length > 0) {
    throw new ValueError('is not a number and a size', 'Write something like "4 16k".');
  }
  return Math.ceil((integer(1)(count) * size(each)) / 1024);
}

export const connectionOptions = {
  http2: setting('use-http2', { parse: boolean, default: 'true', help: 'Offers HTTP/2 over TLS.' }),
  streams: setting('http2-max-concurrent-streams', {
    parse: integer(1),
    default: '128',
    help: 'Requests at once on an HTTP/2 connection.',
  }),
  keepAlive: setting('keep-alive', {
    parse: integer(),
    default: '75',
    help: "Seconds that a client's idle connection is kept; 0 closes it after each request.",
  }),
  keepAliveRequests: setting('keep-alive-requests', {
    parse: integer(),
    default: '1000',
    help: "Requests on one client's connection.",
  }),
  headerTimeout: setting('client-header-timeout', {
    parse: integer(1),
    default: '60',
    help: "Seconds for a request's headers to arrive.",
  }),
  headerBuffers: setting('large-client-header-buffers', {
    parse: totalKb,
    default: '4 8k',
    help: "A number and a size, whose product limits a request's headers.",
    differs: 'One header may take it all, and at least 60 KiB is always allowed.',
  }),
  underscores: setting('enable-underscores-in-headers', {
    parse: boolean,
    default: 'false',
    help: 'Passes on request headers with an underscore in their name.',
  }),
  ignoreInvalid: setting('ignore-invalid-headers', {
    parse: boolean,
    default: 'true',
    help: '`false` passes on request headers with a dot or an underscore in their name.',
  }),
  requestId: setting('generate-request-id', {
    parse: boolean,
    default: 'true',
    help: 'Makes up an X-Request-ID where the client sent none.',
    differs: 'It is a UUID, with dashes.',
  }),
  serverTokens: setting('server-tokens', {
    parse: boolean,
    default: 'false',
    help: 'Sends a Server header.',
    differs: 'It says `envoy`, with no version.',
  }),
  defaultType: setting('default-type', {
    parse: headerValue,
    default: 'text/html',
    help: "The Content-Type of a snippet's `return`, where the path's extension gives none.",
  }),
  disableIpv6: setting('disable-ipv6', { parse: boolean, default: 'false', help: 'Listens on IPv4 only.' }),
  streamTimeout: setting('proxy-stream-timeout', {
    parse: duration,
    default: '600s',
    help: 'How long a TCP, UDP or passthrough connection may be idle.',
  }),
  streamRetries: setting('proxy-stream-next-upstream', {
    parse: boolean,
    default: 'true',
    help: 'A TCP service tries another pod when it cannot connect to one.',
  }),
  streamTries: setting('proxy-stream-next-upstream-tries', {
    parse: integer(),
    default: '3',
    help: 'Its attempts in all. There are at most 10, which is also what 0 means.',
  }),
};

const MAX_STREAM_ATTEMPTS = 10;

export function streamAttemptsOf(settings: Values): number {
  if (!valueIn(settings, connectionOptions.streamRetries)) return 1;
  return Math.min(valueIn(settings, connectionOptions.streamTries) || MAX_STREAM_ATTEMPTS, MAX_STREAM_ATTEMPTS);
}

export function allowsUnderscores(settings: Values): boolean {
  return valueIn(settings, connectionOptions.underscores) || !valueIn(settings, connectionOptions.ignoreInvalid);
}
