import type { RequestMetrics } from '../model/edge.ts';
import { onlyIf } from './access-log.ts';
import { celFormat } from './cel.ts';
import { escapeFormat } from './formats.ts';
import type { AccessLog, HistogramBucketSettings, StatsConfigHistogram, StatsConfigTag } from './generated/api.ts';
import { METADATA } from './names.ts';
import { extension } from './pack.ts';

const PREFIX = 'nginx_ingress_controller';

const TIME_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];
const SIZE_BUCKETS = [100, 1e3, 1e4, 1e5, 1e6, 1e7];

/** Only the bootstrap can set them. Envoy matches the name with the tags after it. */
export const REQUEST_METRIC_BUCKETS: HistogramBucketSettings[] = [
  { match: { prefix: `${PREFIX}.request_duration_seconds` }, buckets: TIME_BUCKETS },
  { match: { prefix: `${PREFIX}.response_duration_seconds` }, buckets: TIME_BUCKETS },
  { match: { prefix: `${PREFIX}.` }, buckets: SIZE_BUCKETS },
];

/** Over HTTP/2 a client can make up methods, and could use up the series with them. */
const METHOD = "request.method in ['GET','POST','PUT','PATCH','DELETE','HEAD','OPTIONS']?request.method:'OTHER'";

function tagsOf({ perHost, statusClasses, controllerClass }: RequestMetrics): StatsConfigTag[] {
  const fromRoute = ['namespace', 'ingress', 'service', 'path', ...(perHost ? ['host'] : [])];
  return [
    ...fromRoute.map((name) => ({ name, value_format: `%METADATA(ROUTE:${METADATA}:${name})%` })),
    { name: 'method', value_format: celFormat(METHOD) },
    { name: 'status', value_format: statusClasses ? `${celFormat('response.code/100')}xx` : '%RESPONSE_CODE%' },
    { name: 'canary', value_format: `%CLUSTER_METADATA(${METADATA}:canary)%` },
    { name: 'controller_class', value_format: escapeFormat(controllerClass) },
  ];
}

function inSeconds(duration: string): string {
  return celFormat(`double(${duration}.getSeconds())+double(${duration}.getMilliseconds())/1000.0`);
}

/** Envoy makes them from each finished request, as it makes a line of the log. */
export function requestMetricsOf(metrics: RequestMetrics | undefined): AccessLog[] {
  if (!metrics) return [];
  const tags = tagsOf(metrics);
  // Only the unit Percent keeps fractions.
  const histograms: StatsConfigHistogram[] = [
    { stat: { name: 'request_duration_seconds', tags }, unit: 'Percent', value_format: inSeconds('request.duration') },
    {
      stat: { name: 'response_duration_seconds', tags },
      unit: 'Percent',
      value_format: inSeconds('response.backend_latency'),
    },
    { stat: { name: 'request_size', tags }, unit: 'Bytes', value_format: '%DOWNSTREAM_WIRE_BYTES_RECEIVED%' },
    { stat: { name: 'response_size', tags }, unit: 'Bytes', value_format: '%BYTES_SENT%' },
  ];
  const logger = extension('metrics', 'envoy.extensions.access_loggers.stats.v3.Config', {
    stats_scope: {
      prefix: PREFIX,
      sharing_name: PREFIX,
      max_counters: metrics.maxSeries,
      max_histograms: metrics.maxSeries * histograms.length,
    },
    counters: [{ stat: { name: 'requests', tags }, value_fixed: 1 }],
    histograms,
  });
  return [{ ...logger, filter: onlyIf(`xds.route_metadata.filter_metadata.${METADATA}.ingress!=''`) }];
}
