// Ejection and health checks: the parts of a cluster that keep requests from sick pods.
import { type Backend, ejectionOf } from '../../model/backend.ts';
import type { Ejection, HealthCheck, PodProbe } from '../../model/pod-health.ts';
import { constant } from '../../protobuf/encode.ts';
import { POD_UNREACHED } from '../../support/spool.ts';
import type { Cluster, HealthCheck as EnvoyHealthCheck, MatchPredicate } from '../api/generated.ts';
import { extension, seconds } from '../api/pack.ts';

/** Envoy's own time between two looks for pods whose ejection is over. */
const SWEEP_SECONDS = 10;

const HEEDING_HEALTH = constant({
  // Envoy ignores health once too few pods have it. By default that is below half; here, when hardly any is left.
  healthy_panic_threshold: { value: 1 },
  // By default its workers hear of a second ejection only a second after the first.
  update_merge_window: seconds(0),
});

/**
 * Envoy can count its own failures apart from a pod's 5xx, but then each accepted connection resets the count, and the
 * kernel accepts for a hung pod. So they are counted together, and the only answer that counts as a failure is the
 * sidecar's, when it could not reach the pod with a spooled body.
 */
const ONLY_UNREACHED = constant({
  error_matcher: {
    http_response_headers_match: {
      headers: [{ name: POD_UNREACHED.name, string_match: { exact: POD_UNREACHED.value } }],
    },
  },
});

/** Which answers count against a pod. Without it, every 5xx does. */
export function failingAnswersOf(backend: Backend): { error_matcher: MatchPredicate } | undefined {
  return ejectionOf(backend)?.onServerErrors === false ? ONLY_UNREACHED : undefined;
}

function outlierDetectionOf(ejection: Ejection, isChecked: boolean): Cluster['outlier_detection'] {
  const { consecutiveFailures, durationSeconds, maxPercent } = ejection;
  return {
    consecutive_5xx: consecutiveFailures,
    interval: durationSeconds < SWEEP_SECONDS ? seconds(durationSeconds) : undefined,
    base_ejection_time: seconds(durationSeconds),
    max_ejection_percent: maxPercent,
    enforcing_success_rate: 0,
    // A pod may pass its check and still fail real requests.
    successful_active_health_check_uneject_host: isChecked ? false : undefined,
  };
}

/** Envoy would send the cluster's name, which is no valid host. */
const PROBED_HOST = 'localhost';

/** As for the kubelet's probes. */
const PASSING_STATUSES = [{ start: 200, end: 400 }];

function checkerOf(probe: PodProbe, isHttp2: boolean): EnvoyHealthCheck {
  if (probe.kind === 'tcp') return { tcp_health_check: {} };
  const host = probe.host ?? PROBED_HOST;
  if (probe.kind === 'grpc') return { grpc_health_check: { service_name: probe.service, authority: host } };
  const codec_client_type = isHttp2 ? 'HTTP2' : undefined;
  return { http_health_check: { host, path: probe.path, expected_statuses: PASSING_STATUSES, codec_client_type } };
}

function healthCheckOf(check: HealthCheck, isHttp2: boolean): EnvoyHealthCheck {
  return {
    ...checkerOf(check.probe, isHttp2),
    timeout: seconds(check.timeoutSeconds),
    interval: seconds(check.intervalSeconds),
    // Envoy tells from a cluster's statistics whether it has had traffic, and those are turned off.
    no_traffic_interval: seconds(check.intervalSeconds),
    unhealthy_threshold: check.unhealthyThreshold,
    healthy_threshold: check.healthyThreshold,
    // A pod that closes an idle connection would otherwise seem to fail.
    reuse_connection: false,
  };
}

export function healthOf(backend: Backend): Cluster {
  const { healthCheck, protocol } = backend.settings;
  const ejection = ejectionOf(backend);
  if (!ejection && !healthCheck) return {};
  return {
    common_lb_config: HEEDING_HEALTH,
    outlier_detection: ejection && outlierDetectionOf(ejection, healthCheck !== undefined),
    health_checks: healthCheck && [healthCheckOf(healthCheck, protocol === 'http2')],
    // Envoy would keep a pod that has left the Service for as long as it passes.
    ignore_health_on_host_removal: healthCheck && true,
  };
}

const FILE_SINK = 'envoy.extensions.health_check.event_sinks.file.v3.HealthCheckEventFileSink';

/** The bootstrap names the file for ejections, but each health check must name its own. */
export function loggingChecksTo(event_log_path: string, cluster: Cluster): Cluster {
  const event_logger = [extension('file', FILE_SINK, { event_log_path })];
  return { ...cluster, health_checks: cluster.health_checks?.map((check) => ({ ...check, event_logger })) };
}
