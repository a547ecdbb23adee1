// Logs and counts the pods that an Envoy stops using. Its own statistics for each cluster would cost too much memory.
import * as z from 'zod';
import type { Logger } from '../support/log.ts';
import { formatLabels, type OwnLabels } from './labels.ts';

const METRIC = 'portico_pod_ejections_total';

/** Services beyond these are counted together, without a name. */
const MAX_SERIES = 2000;

const CAUSES = {
  failures: 'its requests fail',
  health_check: 'its health check fails',
} as const;

type Cause = keyof typeof CAUSES;

const outlierEvent = z.object({
  cluster_name: z.string(),
  upstream_url: z.string(),
  action: z.enum(['EJECT', 'UNEJECT']),
  enforced: z.boolean().optional(),
});

const firstCheck = z.object({ first_check: z.boolean().optional() }).optional();

const healthCheckEvent = z.object({
  cluster_name: z.string(),
  host: z.object({ socket_address: z.object({ address: z.string(), port_value: z.number() }) }),
  eject_unhealthy_event: z.object({}).optional(),
  health_check_failure_event: firstCheck,
  add_healthy_event: firstCheck,
});

interface HealthChange {
  cluster: string;
  /** Its address and port. */
  pod: string;
  cause: Cause;
  isEjected: boolean;
}

function changeByRequests({
  cluster_name,
  upstream_url,
  action,
  enforced,
}: z.infer<typeof outlierEvent>): HealthChange | undefined {
  // Envoy also tells what the detectors that are turned off would have done.
  if (action === 'EJECT' && !enforced) return undefined;
  return { cluster: cluster_name, pod: upstream_url, cause: 'failures', isEjected: action === 'EJECT' };
}

function changeByCheck(event: z.infer<typeof healthCheckEvent>): HealthChange | undefined {
  const isEjected = event.eject_unhealthy_event !== undefined || event.health_check_failure_event?.first_check === true;
  const isBack = event.add_healthy_event !== undefined && !event.add_healthy_event.first_check;
  if (!isEjected && !isBack) return undefined;
  const { address, port_value: port } = event.host.socket_address;
  const pod = address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
  return { cluster: event.cluster_name, pod, cause: 'health_check', isEjected };
}

function changeIn(line: string): HealthChange | undefined {
  let event: unknown;
  try {
    event = JSON.parse(line);
  } catch {
    // A sidecar that starts again may find half a line.
    return undefined;
  }
  const [outlier, check] = [outlierEvent.safeParse(event).data, healthCheckEvent.safeParse(event).data];
  return outlier ? changeByRequests(outlier) : check && changeByCheck(check);
}

const labelsOf = (cause: string, namespace = '', service = ''): string => formatLabels({ namespace, service, cause });

export class Ejections {
  readonly #log: Logger;
  /** By the series' labels. */
  readonly #counts = new Map(Object.keys(CAUSES).map((cause) => [labelsOf(cause), 0]));

  constructor(log: Logger) {
    this.#log = log;
  }

  /** Takes a line of Envoy's event log. */
  note(line: string): void {
    const change = changeIn(line);
    if (!change) return;
    const { cluster, pod, cause, isEjected } = change;
    const [key = cluster, namespace, name] = /^([^/:]+)\/([^/:]+)(?=:)/.exec(cluster) ?? [];
    const fields = { service: key, pod, cause };
    if (!isEjected) {
      this.#log.info(fields, `The pod ${pod} of ${key} is used again`);
      return;
    }
    this.#log.warn(fields, `The pod ${pod} of ${key} is ejected: ${CAUSES[cause]}`);
    const own = labelsOf(cause, namespace, name);
    const labels = this.#counts.has(own) || this.#counts.size < MAX_SERIES ? own : labelsOf(cause);
    this.#counts.set(labels, (this.#counts.get(labels) ?? 0) + 1);
  }

  /** In Prometheus's format. */
  text(own: OwnLabels): string {
    const series = [...this.#counts].map(([labels, count]) => `${METRIC}{${formatLabels(own)},${labels}} ${count}\n`);
    return `# TYPE ${METRIC} counter\n${series.join('')}`;
  }
}
