import type { BackendSettings } from '../../model/backend.ts';
import { ValueError } from '../../references/value-error.ts';
import { annotation, setting } from '../options/option.ts';
import { duration, integer, oneOf, size } from '../options/parsers.ts';
import { Closed, type Context } from '../routes/context.ts';
import { template } from '../variables/template.ts';
import { withEjectionSetting } from './ejection.ts';

const protocol = oneOf('HTTP', 'HTTPS', 'GRPC', 'GRPCS', 'AUTO_HTTP', 'FCGI');
export type Protocol = Exclude<ReturnType<typeof protocol>, 'AUTO_HTTP' | 'FCGI'>;

export const upstreamOptions = {
  protocol: annotation('backend-protocol', {
    parse: protocol,
    default: 'HTTP',
    help: 'What the pods speak: HTTP, HTTPS, GRPC, GRPCS, or AUTO_HTTP to follow the client.',
    differs: 'FCGI cannot be done: its routes answer 503.',
  }),
  vhost: annotation('upstream-vhost', { parse: template, help: 'The Host that the backend gets.' }),
  connectTimeout: annotation('proxy-connect-timeout', {
    parse: integer(1),
    default: '5',
    setting: true,
    help: 'Seconds for each attempt to connect to a pod.',
  }),
  bufferSize: annotation('proxy-buffer-size', {
    parse: size,
    default: '4k',
    setting: true,
    help: "The most that a response's headers may take.",
    differs: 'At least 60 KiB is always allowed, and at most 8 MiB.',
  }),
  httpVersion: annotation('proxy-http-version', {
    parse: (text) => {
      if (oneOf('1.0', '1.1')(text) === '1.1') return text;
      throw new ValueError('asks for HTTP/1.0, which Envoy does not send', 'Remove it.', 'Unsupported');
    },
    default: '1.1',
    setting: true,
    help: 'The HTTP version spoken to the pods.',
    differs: 'It is always 1.1.',
  }),
  connection: annotation('connection-proxy-header', {
    parse: oneOf('close', 'keep-alive'),
    help: '`close` gives each request a connection of its own.',
    differs: '`keep-alive` is not spelt out to the backend, and neither value breaks WebSockets.',
  }),
  idleTimeout: setting('upstream-keepalive-timeout', {
    parse: integer(1),
    default: '60',
    help: 'Seconds that an idle connection to a pod is kept.',
  }),
  maxRequests: setting('upstream-keepalive-requests', {
    parse: integer(),
    default: '10000',
    help: 'Requests on one connection to a pod.',
  }),
  maxAge: setting('upstream-keepalive-time', {
    parse: duration,
    help: 'How long a connection to a pod takes new requests. Without it there is no limit.',
  }),
  poolSize: setting('upstream-keepalive-connections', {
    parse: integer(),
    default: '320',
    help: '0 gives each request a connection of its own.',
    differs: 'A number other than 0 sets no limit on idle connections.',
  }),
};

export function chooseProtocol(context: Context): Protocol | 'AUTO_HTTP' {
  const spoken = context.value(upstreamOptions.protocol);
  if (spoken !== 'FCGI') return spoken;
  const message = 'Stock Envoy does not speak FastCGI. Its routes are closed.';
  context.reportClosing(upstreamOptions.protocol, 'Unsupported', message, 'Put an HTTP server in the pod.');
  if (context.env.isFaultSearch) return 'HTTP';
  throw new Closed('stock Envoy does not speak FastCGI');
}

const ENVOYS_HEADER_KB = 60;
const MAX_HEADER_KB = 8192;

export function connectionSettings(
  context: Context,
  spoken: Protocol,
  balancing: BackendSettings['balancing'],
): BackendSettings {
  const reuses = context.value(upstreamOptions.connection) !== 'close' && context.value(upstreamOptions.poolSize) > 0;
  const settings: BackendSettings = {
    protocol: spoken.startsWith('GRPC') ? 'http2' : 'http1',
    balancing,
    connectTimeoutSeconds: context.value(upstreamOptions.connectTimeout),
    idleTimeoutSeconds: context.value(upstreamOptions.idleTimeout),
    maxRequestsPerConnection: reuses ? context.value(upstreamOptions.maxRequests) : 1,
  };
  const maxAge = context.value(upstreamOptions.maxAge);
  if (maxAge) settings.maxConnectionSeconds = maxAge;
  const headerKb = Math.ceil(context.value(upstreamOptions.bufferSize) / 1024);
  if (headerKb > ENVOYS_HEADER_KB) settings.maxResponseHeaderKb = Math.min(headerKb, MAX_HEADER_KB);
  return withEjectionSetting(settings, context.env.settings);
}
