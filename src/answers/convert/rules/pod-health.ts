// How sick pods are spared, as a policy's fields.
import type { BackendSettings } from '../../../model/backend.ts';
import type { HealthCheck } from '../../../model/pod-health.ts';
import type { PolicyField, RoutePolicySpec } from '../../../objects/route-policy/schema.ts';
import { asDuration } from './values.ts';

const PROBE_TYPES = { http: 'HTTP', grpc: 'GRPC', tcp: 'TCP' } as const;

function ejectionFieldOf(ejection: NonNullable<BackendSettings['ejection']>): PolicyField<'ejection'> {
  if (ejection === 'off') return { enabled: false };
  const { durationSeconds, ...others } = ejection;
  return { ...others, duration: asDuration(durationSeconds) };
}

function healthCheckFieldOf(check: HealthCheck): PolicyField<'healthCheck'> {
  const { kind, ...asked } = check.probe;
  return {
    type: PROBE_TYPES[kind],
    ...asked,
    interval: asDuration(check.intervalSeconds),
    timeout: asDuration(check.timeoutSeconds),
    unhealthyThreshold: check.unhealthyThreshold,
    healthyThreshold: check.healthyThreshold,
  };
}

export function podHealthFieldsOf({ ejection, healthCheck, circuitLimits }: BackendSettings): RoutePolicySpec {
  return {
    ejection: ejection && ejectionFieldOf(ejection),
    healthCheck: healthCheck && healthCheckFieldOf(healthCheck),
    circuitLimits,
  };
}
