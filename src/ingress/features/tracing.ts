import type { Tracing } from '../../model/route.ts';
import type { TraceExport } from '../../model/telemetry.ts';
import { makeBackend, PLAIN_SETTINGS } from '../../references/targets.ts';
import { annotation, setting } from '../options/option.ts';
import { boolean, fraction, headerValue, integer, matching, oneOf } from '../options/parsers.ts';
import { type Values, valueIn } from '../options/values.ts';
import type { Context } from '../routes/context.ts';

export const tracingOptions = {
  enable: annotation('enable-opentelemetry', {
    parse: boolean,
    default: 'false',
    setting: true,
    help: 'Sends a span for each request to the collector, and passes the trace on.',
    differs:
      "Envoy begins a span before it has found a wildcard host, a rule without a host, or a WebSocket's host. So those requests are traced all or none: all if this is `true` in the ConfigMap, on any wildcard host, or on any rule without a host.",
  }),
  operation: annotation('opentelemetry-operation-name', {
    parse: headerValue,
    setting: true,
    risk: 'Medium',
    help: "The span's name.",
    differs: 'Variables are not expanded.',
  }),
  trust: setting('opentelemetry-trust-incoming-span', {
    parse: boolean,
    default: 'true',
    help: "`false` does not continue the client's trace.",
  }),
  routeTrust: annotation('opentelemetry-trust-incoming-span', {
    parse: boolean,
    default: 'true',
    ignored: 'unsupported',
    help: "Envoy begins a span before it knows the route, so only the ConfigMap's key of this name works.",
  }),
  host: setting('otlp-collector-host', {
    parse: matching(/^[\w.:-]{1,253}$/, 'a host name or address', 'otel.monitoring.svc'),
    help: 'The OTLP collector, spoken to in gRPC.',
  }),
  port: setting('otlp-collector-port', { parse: integer(1, 65_535), default: '4317', help: 'Its port.' }),
  serviceName: setting('otel-service-name', { parse: headerValue, default: 'nginx', help: "The spans' service name." }),
  sampler: setting('otel-sampler', {
    parse: oneOf('AlwaysOn', 'AlwaysOff', 'TraceIdRatioBased'),
    default: 'AlwaysOn',
    help: 'Which requests are traced.',
  }),
  ratio: setting('otel-sampler-ratio', {
    parse: fraction,
    default: '0.01',
    help: 'The share for `TraceIdRatioBased`.',
  }),
  parentBased: setting('otel-sampler-parent-based', {
    parse: boolean,
    default: 'true',
    help: "Follows the sampling decision of the client's span.",
  }),
};

const options = tracingOptions;

export function traceExportOf(settings: Values): TraceExport | undefined {
  const address = valueIn(settings, options.host);
  if (address === undefined) return undefined;
  const port = valueIn(settings, options.port);
  const place = `${address}:${port}`;
  const target = { kind: 'servers' as const, servers: [{ address, port }] };
  const ratios = { AlwaysOn: 1, AlwaysOff: 0, TraceIdRatioBased: valueIn(settings, options.ratio) };
  return {
    collector: makeBackend(place, place, target, { ...PLAIN_SETTINGS, protocol: 'http2' }),
    serviceName: valueIn(settings, options.serviceName),
    byDefault: valueIn(settings, options.enable),
    ratio: ratios[valueIn(settings, options.sampler)],
    followParent: valueIn(settings, options.parentBased),
    trustClient: valueIn(settings, options.trust),
  };
}

export function tracingOf(context: Context): Tracing | undefined {
  if (context.value(options.host) === undefined) return undefined;
  if (!context.value(options.enable)) return { enabled: false };

  return { enabled: true, operation: context.value(options.operation) };
}
