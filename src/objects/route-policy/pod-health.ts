// The fields of a RoutePolicy that keep requests from sick or overloaded pods.
import { closedObject } from '../schemas/validate.ts';
import { choiceOf, dnsNameText, durationText, matchingText, numberBetween, optional, optionalFlag } from './fields.ts';

function ejection() {
  return closedObject({
    enabled: optionalFlag('By default true.'),
    consecutiveFailures: optional(numberBetween(1, 1000), 'So many in a row eject a pod. By default 3.'),
    onServerErrors: optionalFlag("Counts the pod's own 5xx as a failure too."),
    duration: optional(durationText(), 'How long the first ejection lasts, from 1s to 1h. By default 30s.'),
    maxPercent: optional(numberBetween(1, 99), 'The most pods that are ejected at once, rounded down. By default 50.'),
  });
}

function healthCheck() {
  const path = matchingText(/^\/[!"$-~]*$/, 1024, 'a path', 'Write it like /healthz, in ASCII and without spaces.');
  return closedObject({
    type: choiceOf('HTTP', 'GRPC', 'TCP').describe(
      '`HTTP` wants a status from 200 to 399, and `TCP` a connection. `GRPC` asks `grpc.health.v1.Health`, and counts as `TCP` for pods that are not spoken to in HTTP/2.',
    ),
    path: optional(path, 'For `HTTP`. By default `/`.'),
    service: optional(dnsNameText(), 'For `GRPC`: the service that is asked about. By default the whole server.'),
    host: optional(dnsNameText(), 'For both: the Host. By default `localhost`.'),
    interval: optional(durationText(), 'Between two checks of a pod, from 1s to 5m. By default 10s.'),
    timeout: optional(durationText(), 'For one check, from 100ms to 5s. By default 1s.'),
    unhealthyThreshold: optional(
      numberBetween(1, 100),
      'So many timeouts or failed connections in a row take a pod out. A bad answer does at once. By default 2.',
    ),
    healthyThreshold: optional(numberBetween(1, 100), 'So many passes in a row bring it back. By default 1.'),
  });
}

function circuitLimits() {
  const limit = numberBetween(1, 1_000_000);
  return closedObject({
    maxRequests: optional(limit, 'Requests under way. One more gets 503.'),
    maxConnections: optional(limit, 'Open connections. A request that finds none free waits.'),
    maxPendingRequests: optional(limit, 'Requests that wait for a connection. One more gets 503.'),
  });
}

export function podHealthFields() {
  return {
    ejection: optional(
      ejection(),
      'When a pod that refuses, resets or times out is spared. It is on without a policy.',
    ),
    healthCheck: optional(
      healthCheck(),
      'Each Envoy checks each pod, and spares those that fail, unless nearly all do.',
    ),
    circuitLimits: optional(circuitLimits(), "What one Envoy may ask of a Service's pods together."),
  };
}
