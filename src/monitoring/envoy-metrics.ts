import { openAdminPage } from './envoy-admin.ts';
import { NGINX_PREFIX, type OwnLabels } from './labels.ts';
import { TlsSeries } from './tls-series.ts';

/** Envoy puts `envoy_` before every name. */
const PREFIXED = new RegExp(`^(# TYPE |)envoy_(?=${NGINX_PREFIX})`, 'gm');
const IN_MICROSECONDS = new RegExp(`^(# TYPE )?${NGINX_PREFIX}\\w+_microseconds.*$`, 'gm');
const SERIES = /^(\w+)\{(\}?)/gm;

/** ingress-nginx's process gauges that Envoy has under another name. */
const TWINS = [
  { envoy: 'envoy_server_total_connections', name: 'nginx_process_connections', labels: { state: 'active' } },
  { envoy: 'envoy_server_memory_physical_size', name: 'nginx_process_resident_memory_bytes', labels: {} },
].map((twin) => ({ ...twin, pattern: new RegExp(`^${twin.envoy}\\{\\} (\\d+)$`, 'm') }));

function formatLabels(labels: object): string {
  const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join(',');
}

function inSeconds(line: string): string {
  const scaled = (microseconds: string): string => String(Number(microseconds) / 1e6);
  const renamed = line.replace('_microseconds', '_seconds');
  const isSum = /^\w+_sum\{/.test(line);
  return renamed.replace(isSum ? /[\d.e+]+$/ : /(?<=,le=")[\d.e+]+(?="\} \d+$)/, scaled);
}

/** Envoy's metrics, as they arrive, with ingress-nginx's names for the request metrics and with the pod's labels. */
export async function* envoyMetrics(adminPort: number, labels: OwnLabels): AsyncGenerator<string> {
  const page = await openAdminPage(adminPort, '/stats/prometheus');
  if (page.statusCode !== 200) throw new Error(`Envoy answered ${page.resume().statusCode} for its metrics`);
  // The request metrics come with a controller_class.
  const { controller_class: _, ...podLabels } = labels;
  const added = formatLabels(podLabels);
  const labelled = (lines: string): string =>
    lines.replace(SERIES, (_, name, close) => `${name}{${added}${close || ','}`);
  const tls = new TlsSeries();
  let twins = '';
  let unfinished = '';
  for await (const chunk of page.setEncoding('utf8') as AsyncIterable<string>) {
    const text = unfinished + chunk;
    const end = text.lastIndexOf('\n') + 1;
    const lines = tls.take(text.slice(0, end));
    unfinished = text.slice(end);
    twins += twinsIn(lines, labels);
    yield labelled(lines.replace(PREFIXED, '$1').replace(IN_MICROSECONDS, inSeconds));
  }
  yield labelled(tls.text()) + twins;
}

function twinsIn(lines: string, own: OwnLabels): string {
  const found = TWINS.flatMap(({ pattern, name, labels }) => {
    const value = pattern.exec(lines)?.[1];
    const series = `${NGINX_PREFIX}${name}{${formatLabels({ ...own, ...labels })}}`;
    return value === undefined ? [] : [`# TYPE ${NGINX_PREFIX}${name} gauge\n${series} ${value}\n`];
  });
  return found.join('');
}
