// What sets a backend's use of its pods apart from the usual, in words.

import { type Backend, type Endpoint, ejectionOf } from '../../model/backend.ts';
import type { CircuitLimits, HealthCheck } from '../../model/pod-health.ts';
import { isPreferredIn, zonePreferenceOf, zonesWithPreference } from '../../model/zones.ts';

function ejectionNote(backend: Backend): string | undefined {
  const { ejection } = backend.settings;
  if (ejection === 'off') return 'failing pods are not ejected';
  if (!ejection || !ejectionOf(backend)) return undefined;
  const { consecutiveFailures, onServerErrors, durationSeconds, maxPercent } = ejection;
  const failures = `${consecutiveFailures} in a row fail${onServerErrors ? ' or get a 5xx' : ''}`;
  return `up to ${maxPercent}% of the pods are ejected for ${durationSeconds} s when ${failures}`;
}

function healthCheckNote({ probe, intervalSeconds }: HealthCheck): string {
  const how = probe.kind === 'http' ? `GET ${probe.path.split('?')[0]}` : { grpc: 'gRPC', tcp: 'TCP' }[probe.kind];
  return `each pod is checked every ${intervalSeconds} s, by ${how}`;
}

function limitsNote({ maxRequests, maxConnections, maxPendingRequests }: CircuitLimits): string | undefined {
  const limits = [
    maxRequests && `${maxRequests} requests`,
    maxConnections && `${maxConnections} connections`,
    maxPendingRequests && `${maxPendingRequests} waiting requests`,
  ].filter(Boolean);
  return limits.length > 0 ? `each Envoy allows ${limits.join(', ')} at once` : undefined;
}

function zonesNote(backend: Backend, endpoints: readonly Endpoint[]): string | undefined {
  const { target } = backend;
  if (target.kind === 'pods' && target.prefersZone === 'own' && !zonePreferenceOf(backend)) {
    return 'its trafficDistribution does not hold, since a hash picks the pod';
  }
  const shares = zonesWithPreference(endpoints).map(
    (zone) => `${endpoints.filter((pod) => isPreferredIn(zone, pod)).length} in ${zone}`,
  );
  return shares.length > 0 ? `an Envoy prefers its zone's pods: ${shares.join(', ')}` : undefined;
}

export function backendNotes(backend: Backend, endpoints: readonly Endpoint[]): string[] {
  const { healthCheck, circuitLimits } = backend.settings;
  return [
    endpoints[0]?.terminating && 'no pod is ready, so these terminating ones serve',
    zonesNote(backend, endpoints),
    ejectionNote(backend),
    healthCheck && healthCheckNote(healthCheck),
    circuitLimits && limitsNote(circuitLimits),
  ].filter((note) => note !== undefined);
}
