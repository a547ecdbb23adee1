import { formatLabels, NGINX_PREFIX, type OwnLabels } from './labels.ts';

const SOURCES = [
  'server_total_connections',
  'server_memory_physical_size',
  'server_concurrency',
  'server_uptime',
  'listener_downstream_cx_total',
  'listener_downstream_pre_cx_active',
  'listener_downstream_global_cx_overflow',
  'listener_downstream_cx_overload_reject',
  'http_downstream_rq_total',
  'http_downstream_rq_active',
] as const;

type Source = (typeof SOURCES)[number];

const SOURCE_LINE = new RegExp(`^envoy_(${SOURCES.join('|')})\\{.*\\} (\\d+)$`, 'gm');

interface Metric {
  name: string;
  type: 'gauge' | 'counter';
  /** One value, or one for each `state`. */
  value: number | Record<string, number>;
}

function metricsFrom(sum: (source: Source) => number): Metric[] {
  const active = sum('server_total_connections');
  // An HTTP/2 connection may carry many requests.
  const writing = Math.min(active, sum('http_downstream_rq_active'));
  const reading = Math.min(active - writing, sum('listener_downstream_pre_cx_active'));
  const handled = sum('listener_downstream_cx_total');
  const refused = sum('listener_downstream_global_cx_overflow') + sum('listener_downstream_cx_overload_reject');
  return [
    { name: 'connections', type: 'gauge', value: { active, reading, writing, waiting: active - reading - writing } },
    { name: 'connections_total', type: 'counter', value: { accepted: handled + refused, handled } },
    { name: 'requests_total', type: 'counter', value: sum('http_downstream_rq_total') },
    { name: 'resident_memory_bytes', type: 'gauge', value: sum('server_memory_physical_size') },
    { name: 'num_procs', type: 'gauge', value: sum('server_concurrency') },
    { name: 'oldest_start_time_seconds', type: 'gauge', value: Math.floor(Date.now() / 1000) - sum('server_uptime') },
  ];
}

/** Works out ingress-nginx's `nginx_process_*` from one scrape of Envoy's own statistics. */
export class ProcessSeries {
  /** Each over all listeners. */
  readonly #sums = new Map<string, number>();

  read(lines: string): void {
    for (const [, source = '', digits] of lines.matchAll(SOURCE_LINE)) {
      this.#sums.set(source, (this.#sums.get(source) ?? 0) + Number(digits));
    }
  }

  text(own: OwnLabels): string {
    const lines = metricsFrom((source) => this.#sums.get(source) ?? 0).flatMap(({ name, type, value }) => {
      const fullName = `${NGINX_PREFIX}nginx_process_${name}`;
      const series = (labels: object, sample: number): string => `${fullName}{${formatLabels(labels)}} ${sample}\n`;
      const samples =
        typeof value === 'number'
          ? [series(own, value)]
          : Object.entries(value).map(([state, sample]) => series({ ...own, state }, sample));
      return [`# TYPE ${fullName} ${type}\n`, ...samples];
    });
    return lines.join('');
  }
}
