// The labels of logs and metrics, under ingress-nginx's names, so that its dashboards and log formats go on working.
import type { RequestMetrics } from '../../model/telemetry.ts';

export const METRICS_PREFIX = 'nginx_ingress_controller';

/** A canary's backend has its own name under this label. */
export const CANARY_LABEL = 'canary';

/** Each is empty where the route has no such thing. */
export type RouteLabels = Readonly<Record<'namespace' | 'ingress' | 'path' | 'service' | 'port', string>>;

export const NO_LABELS: RouteLabels = { namespace: '', ingress: '', path: '', service: '', port: '' };

/** What `--enable-metrics` and the flags beside it ask for. */
export interface MetricsOptions extends Pick<RequestMetrics, 'statusClasses' | 'maxSeries'> {
  perHost: boolean;
  controllerClass: string;
}

export function requestMetricsFor({
  perHost,
  controllerClass,
  statusClasses,
  maxSeries,
}: MetricsOptions): RequestMetrics {
  return {
    prefix: METRICS_PREFIX,
    routeLabels: ['namespace', 'ingress', 'service', 'path', ...(perHost ? ['host'] : [])],
    countedIfLabelled: 'ingress',
    backendLabels: [CANARY_LABEL],
    fixedLabels: { controller_class: controllerClass },
    statusClasses,
    maxSeries,
  };
}
