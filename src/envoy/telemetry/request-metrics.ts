import type { RequestMetrics } from '../../model/telemetry.ts';
import type {
  AccessLog,
  HistogramBucketSettings,
  StatsConfigCounter,
  StatsConfigHistogram,
  StatsConfigTag,
} from '../api/generated.ts';
import { extension } from '../api/pack.ts';
import { celFormat } from '../formats/cel.ts';
import { escapeFormat } from '../formats/formats.ts';
import { METADATA } from '../names.ts';
import { onlyIf } from './access-log.ts';

const TIME_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];
const SIZE_BUCKETS = [100, 1e3, 1e4, 1e5, 1e6, 1e7];

interface Measure extends Pick<StatsConfigHistogram, 'unit' | 'value_format'> {
  buckets: number[];
}

/** Only the unit Percent keeps fractions. */
function time(duration: string): Measure {
  const inSeconds = `double(${duration}.getSeconds())+double(${duration}.getMilliseconds())/1000.0`;
  return { unit: 'Percent', value_format: celFormat(inSeconds), buckets: TIME_BUCKETS };
}

const size = (value_format: string): Measure => ({ unit: 'Bytes', value_format, buckets: SIZE_BUCKETS });

const OF_EVERY_REQUEST: Record<string, Measure> = {
  request_duration_seconds: time('request.duration'),
  request_size: size('%DOWNSTREAM_WIRE_BYTES_RECEIVED%'),
  response_size: size('%DOWNSTREAM_WIRE_BYTES_SENT%'),
};

const OF_BACKENDS: Record<string, Measure> = {
  response_duration_seconds: time('response.backend_latency'),
  connect_duration_seconds: time('upstream.cx_pool_ready_duration'),
  // CEL does not know this time, and a format has only whole numbers. The sidecar turns it into seconds.
  header_duration_microseconds: {
    unit: 'Microseconds',
    value_format: '%COMMON_DURATION(US_TX_BEG:US_RX_BEG:us)%',
    buckets: TIME_BUCKETS.map((bound) => Math.round(bound * 1e6)),
  },
};

const HISTOGRAMS = { ...OF_EVERY_REQUEST, ...OF_BACKENDS };

/** Over HTTP/2 a client can make up methods, and could use up the series with them. */
const METHOD = "request.method in ['GET','POST','PUT','PATCH','DELETE','HEAD','OPTIONS']?request.method:'OTHER'";

/** Only the bootstrap can set them. */
export function requestMetricBuckets(prefix: string): HistogramBucketSettings[] {
  return Object.entries(HISTOGRAMS).map(([name, { buckets }]) => ({ match: { prefix: `${prefix}.${name}` }, buckets }));
}

function tagsOf({ routeLabels, backendLabels, fixedLabels, statusClasses }: RequestMetrics): StatsConfigTag[] {
  return [
    ...routeLabels.map((name) => ({ name, value_format: `%METADATA(ROUTE:${METADATA}:${name})%` })),
    { name: 'method', value_format: celFormat(METHOD) },
    { name: 'status', value_format: statusClasses ? `${celFormat('response.code/100')}xx` : '%RESPONSE_CODE%' },
    ...backendLabels.map((name) => ({ name, value_format: `%CLUSTER_METADATA(${METADATA}:${name})%` })),
    ...Object.entries(fixedLabels).map(([name, value]) => ({ name, value_format: escapeFormat(value) })),
  ];
}

/** Envoy logs an error for a histogram that has no value. */
const BACKEND_ANSWERED = "response.backend_latency>=duration('0s')";

/** Envoy makes them from each finished request, as it makes a line of the log. */
export function requestMetricsOf(metrics: RequestMetrics | undefined): AccessLog[] {
  if (!metrics) return [];
  const tags = tagsOf(metrics);
  const isCounted = `xds.route_metadata.filter_metadata.${METADATA}.${metrics.countedIfLabelled}!=''`;
  const stats_scope = {
    prefix: metrics.prefix,
    sharing_name: metrics.prefix,
    max_counters: metrics.maxSeries,
    max_histograms: metrics.maxSeries * Object.keys(HISTOGRAMS).length,
  };
  const logger = (condition: string, measures: Record<string, Measure>, counters?: StatsConfigCounter[]): AccessLog => {
    const histograms = Object.entries(measures).map(([name, { unit, value_format }]) => ({
      stat: { name, tags },
      unit,
      value_format,
    }));
    const config = { stats_scope, counters, histograms };
    return {
      ...extension('metrics', 'envoy.extensions.access_loggers.stats.v3.Config', config),
      filter: onlyIf(condition),
    };
  };
  return [
    logger(isCounted, OF_EVERY_REQUEST, [{ stat: { name: 'requests', tags }, value_fixed: 1 }]),
    logger(`${isCounted}&&${BACKEND_ANSWERED}`, OF_BACKENDS),
  ];
}
