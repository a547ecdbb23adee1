// The fields of a policy that keep requests from sick or overloaded pods, as the model's parts.
import type { BackendSettings } from '../model/backend.ts';
import { type CircuitLimits, type HealthCheck, type PodProbe, USUAL_EJECTION } from '../model/pod-health.ts';
import { secondsOfDuration } from '../objects/gateway-api/durations.ts';
import { objectKey } from '../objects/keys.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { ValueError } from '../references/value-error.ts';
import { equal } from '../support/equal.ts';
import { fromField, type PolicyReading } from './reading.ts';

function secondsBetween(least: string, most: string): (duration: string) => number {
  return (duration) => {
    const seconds = secondsOfDuration(duration);
    if (seconds >= secondsOfDuration(least) && seconds <= secondsOfDuration(most)) return seconds;
    throw new ValueError(`is ${duration}, which is out of range`, `Write a duration from ${least} to ${most}.`);
  };
}

/** The usual ejection is left unsaid, so that routes with and without such a policy share a backend. */
function ejection(given: PolicyField<'ejection'>): Pick<BackendSettings, 'ejection'> {
  const own = {
    consecutiveFailures: given.consecutiveFailures ?? USUAL_EJECTION.consecutiveFailures,
    onServerErrors: given.onServerErrors ?? USUAL_EJECTION.onServerErrors,
    durationSeconds: fromField(given, 'duration', secondsBetween('1s', '1h')) ?? USUAL_EJECTION.durationSeconds,
    maxPercent: given.maxPercent ?? USUAL_EJECTION.maxPercent,
  };
  if (given.enabled === false) return { ejection: 'off' };
  return { ejection: equal(own, USUAL_EJECTION) ? undefined : own };
}

const FOREIGN_FIELDS = { HTTP: ['service'], GRPC: ['path'], TCP: ['path', 'service', 'host'] } as const;

function probeOf(given: PolicyField<'healthCheck'>): PodProbe {
  const { type, path = '/', service, host } = given;
  for (const name of FOREIGN_FIELDS[type]) {
    fromField(given, name, () => {
      throw new ValueError(`does not go with the type ${type}`, 'Remove it, or change the type.');
    });
  }
  if (type === 'TCP') return { kind: 'tcp' };
  return type === 'HTTP' ? { kind: 'http', path, host } : { kind: 'grpc', service, host };
}

function healthCheck(given: PolicyField<'healthCheck'>, { namespace, name }: PolicyReading): HealthCheck {
  return {
    policy: objectKey(namespace, name),
    probe: probeOf(given),
    intervalSeconds: fromField(given, 'interval', secondsBetween('1s', '5m')) ?? 10,
    // A new Envoy serves nobody until every pod has had its first check.
    timeoutSeconds: fromField(given, 'timeout', secondsBetween('100ms', '5s')) ?? 1,
    unhealthyThreshold: given.unhealthyThreshold ?? 2,
    healthyThreshold: given.healthyThreshold ?? 1,
  };
}

function circuitLimits({
  maxConnections,
  maxPendingRequests,
  maxRequests,
}: PolicyField<'circuitLimits'>): CircuitLimits {
  if (maxConnections && !maxPendingRequests) {
    throw new ValueError('has maxConnections, and no limit on the requests that then wait', 'Add maxPendingRequests.');
  }
  return { maxConnections, maxPendingRequests, maxRequests };
}

/** Envoy refuses a gRPC check for pods that it does not speak HTTP/2 to, and a policy may hold for both kinds. */
export function healthCheckFor(check: HealthCheck, protocol: BackendSettings['protocol']): HealthCheck {
  return check.probe.kind === 'grpc' && protocol !== 'http2' ? { ...check, probe: { kind: 'tcp' } } : check;
}

export const POD_HEALTH_BUILDERS = { ejection, healthCheck, circuitLimits };
