import type { Tracing } from '../../model/route.ts';
import type { TraceExport } from '../../model/telemetry.ts';
import type { HttpConnectionManagerTracing, Tracing as RouteTracing, TypedExtensionConfig } from '../api/generated.ts';
import { extension } from '../api/pack.ts';

const SAMPLERS = 'envoy.extensions.tracers.opentelemetry.samplers.v3';

function samplerOf({ ratio, followParent }: TraceExport): TypedExtensionConfig {
  const sampling_percentage = { numerator: Math.round(ratio * 1e6), denominator: 'MILLION' } as const;
  const byRatio = extension('ratio', `${SAMPLERS}.TraceIdRatioBasedSamplerConfig`, { sampling_percentage });
  return followParent
    ? extension('parent', `${SAMPLERS}.ParentBasedSamplerConfig`, { wrapped_sampler: byRatio })
    : byRatio;
}

export function traceExport(settings: TraceExport): HttpConnectionManagerTracing {
  return {
    overall_sampling: settings.byDefault ? undefined : { value: 0 },
    provider: extension('opentelemetry', 'envoy.config.trace.v3.OpenTelemetryConfig', {
      grpc_service: { envoy_grpc: { cluster_name: settings.collector.id, authority: 'collector' } },
      service_name: settings.serviceName,
      sampler: samplerOf(settings),
    }),
  };
}

export function routeTracing({ enabled, operation }: Tracing): RouteTracing {
  return { overall_sampling: { numerator: enabled ? 100 : 0 }, operation: operation?.replaceAll('%', '%%') };
}
