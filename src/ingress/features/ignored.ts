import { annotation, type Option, type Risk, setting } from '../options/option.ts';
import { anything } from '../options/parsers.ts';

/** Writing ingress-nginx's default asks for nothing, so it is not reported. */
const DEFAULTS: Readonly<Record<string, string>> = {
  'access-log-path': '/var/log/nginx/access.log',
  'client-body-timeout': '60',
  'enable-auth-access-log': 'false',
  'enable-ocsp': 'false',
  'enable-syslog': 'false',
  'error-log-path': '/var/log/nginx/error.log',
  'forwarded-for-proxy-protocol-header': 'X-Forwarded-For-Proxy-Protocol',
  'limit-connections': '0',
  'limit-rate-after': '0',
  'proxy-stream-next-upstream-timeout': '600s',
  'ssl-early-data': 'false',
  'use-geoip2': 'false',
};

function needless(help: string, annotations: string[], settings: string[] = []): Option<unknown>[] {
  const declaration = { parse: anything, ignored: 'no effect', help } as const;
  return [
    ...annotations.map((name) => annotation(name, declaration)),
    ...settings.map((name) => setting(name, declaration)),
  ];
}

function unsupported(help: string, annotations: string[], settings: string[] = [], risk?: Risk): Option<unknown>[] {
  const declaration = { parse: anything, ignored: 'unsupported', help } as const;
  return [
    ...annotations.map((name) => annotation(name, { ...declaration, risk, default: DEFAULTS[name] })),
    ...settings.map((name) => setting(name, { ...declaration, default: DEFAULTS[name] })),
  ];
}

const words = (text: string): string[] => text.trim().split(/\s+/);

const BUFFERS = words('client-body-buffer-size proxy-buffers-number proxy-busy-buffers-size proxy-max-temp-file-size');

/** What ingress-nginx reads and Portico only recognises. */
export const ignoredOptions: Option<unknown>[] = [
  ...needless('Envoy manages its own buffers.', BUFFERS, [
    ...BUFFERS,
    ...words(`client-header-buffer-size grpc-buffer-size-kb ssl-buffer-size http2-max-field-size http2-max-header-size
      enable-aio-write`),
  ]),
  ...needless(
    'Connections to an auth service are always pooled.',
    words('auth-keepalive auth-keepalive-requests auth-keepalive-share-vars auth-keepalive-timeout'),
  ),
  ...needless('Browsers no longer accept HTTP/2 push.', ['http2-push-preload']),
  ...needless('`portico explain` shows how a path is rewritten.', ['enable-rewrite-log']),
  ...needless(
    "It tunes nginx's own workings.",
    [],
    words(`worker-cpu-affinity max-worker-connections max-worker-open-files reuse-port
      enable-multi-accept enable-serial-reloads map-hash-bucket-size proxy-headers-hash-bucket-size
      proxy-headers-hash-max-size server-name-hash-bucket-size server-name-hash-max-size variables-hash-bucket-size
      variables-hash-max-size lua-shared-dicts ssl-session-cache-size disable-ipv6-dns opentelemetry-config
      otel-max-export-batch-size otel-max-queuesize otel-schedule-delay-millis`),
  ),
  ...needless('ingress-nginx ignores it too.', [], ['app-root', 'http2-max-requests']),
  ...needless(
    "The Helm chart sets Envoy's threads from it. Elsewhere, use Envoy's `--concurrency`.",
    [],
    ['worker-processes'],
  ),
  ...unsupported("The route's send and read timeouts limit a stalled upload.", [], ['client-body-timeout']),
  ...needless("The pod's termination grace period limits draining.", [], ['worker-shutdown-timeout']),
  ...unsupported(
    'Stock Envoy cannot limit concurrency for each client.',
    ['limit-connections'],
    ['limit-conn-status-code', 'limit-conn-zone-variable'],
  ),
  ...unsupported('Envoy has no DHE ciphers.', [], ['ssl-dh-param']),
  ...unsupported('Errors go to standard error, for all clients alike.', [], ['error-log-path', 'debug-connections']),
  ...unsupported('A PROXY header and a TLS greeting have 15 seconds to arrive.', [], ['proxy-protocol-header-timeout']),
  ...unsupported(
    'Every UDP reply is passed on, until `proxy-stream-timeout` ends the session.',
    [],
    ['proxy-stream-responses'],
  ),
  ...unsupported('Only the number of attempts is limited.', [], ['proxy-stream-next-upstream-timeout']),
  ...unsupported('`limit-rate` applies from the first byte.', ['limit-rate-after'], ['limit-rate-after']),
  ...unsupported('Stock Envoy does not speak FastCGI.', ['fastcgi-index', 'fastcgi-params-configmap'], [], 'Medium'),
  ...unsupported('Open ports with `--tcp-services-configmap`.', ['stream-snippet'], ['stream-snippet'], 'Critical'),
  ...unsupported(
    'The access log holds HTTP requests, and goes to standard output.',
    [],
    words(`access-log-path http-access-log-path stream-access-log-path access-log-params log-format-stream
      disable-stream-access-log enable-auth-access-log enable-syslog syslog-host syslog-port`),
  ),
  ...unsupported(
    'Portico has no counterpart.',
    [],
    words(`enable-ocsp ssl-early-data ssl-session-ticket-key use-geoip2 geoip2-autoreload-in-minutes
      bind-address nginx-status-ipv4-whitelist nginx-status-ipv6-whitelist`),
  ),
  ...needless('nginx needs this header only for its own workings.', [], ['forwarded-for-proxy-protocol-header']),
];

/** Annotations that ingress-nginx itself no longer reads. */
export const REMOVED_UPSTREAM =
  /^(global-rate-limit.*|(enable-)?(opentracing|influxdb).*|secure-(backends|verify-ca-secret)|grpc-backend|add-base-url|session-cookie-hash)$/;
