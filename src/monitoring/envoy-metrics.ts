import { setTimeout as sleep } from 'node:timers/promises';
import type { Ejections } from './ejections.ts';
import { openAdminPage, readAdminPage } from './envoy-admin.ts';
import { formatLabels, NGINX_PREFIX, type OwnLabels, withLabels } from './labels.ts';
import { ProcessSeries } from './process-series.ts';
import { TlsSeries } from './tls-series.ts';

/** How the names of request metrics begin: an Ingress's, or a Gateway's. */
const REQUEST_METRIC = `(?:${NGINX_PREFIX}|portico_gateway_)`;

/** Envoy puts `envoy_` before every name. */
const PREFIXED = new RegExp(`^(# TYPE |)envoy_(?=${REQUEST_METRIC})`, 'gm');
const IN_MICROSECONDS = new RegExp(`^(# TYPE )?${REQUEST_METRIC}\\w+_microseconds.*$`, 'gm');

const LONG_BOUND = new RegExp(`^(${REQUEST_METRIC}\\w+_bucket\\{.*,le=")([\\d.]{7,})(?="\\} \\d+$)`, 'gm');

/** Envoy's threads hand over their histograms well within this. If one is late, the next scrape has its values. */
const MERGE_MS = 50;

/** Envoy writes 0.1 with 32 digits. Queries compare the text, so it must be Go's: `0.1`, `100000`, `1e+06`. */
function asGoSpells(bound: number): string {
  return bound < 1e6 ? String(bound) : bound.toExponential().replace(/\+(\d)$/, '+0$1');
}

/** Each page of statistics makes Envoy gather its threads' histograms, but is written before they have come. */
async function mergeHistograms(adminPort: number): Promise<void> {
  await readAdminPage(adminPort, '/stats?type=TextReadouts&filter=^$');
  await sleep(MERGE_MS);
}

function inSeconds(line: string): string {
  const scaled = (microseconds: string): string => String(Number(microseconds) / 1e6);
  const renamed = line.replace('_microseconds', '_seconds');
  const isSum = /^\w+_sum\{/.test(line);
  return renamed.replace(isSum ? /[\d.e+]+$/ : /(?<=,le=")[\d.e+]+(?="\} \d+$)/, scaled);
}

/** Envoy's metrics, as they arrive, with ingress-nginx's names for the request metrics and with the pod's labels. */
export async function* envoyMetrics(
  adminPort: number,
  labels: OwnLabels,
  ejections?: Ejections,
): AsyncGenerator<string> {
  await mergeHistograms(adminPort);
  const page = await openAdminPage(adminPort, '/stats/prometheus');
  if (page.statusCode !== 200) throw new Error(`Envoy answered ${page.resume().statusCode} for its metrics`);
  // The request metrics come with a controller_class.
  const { controller_class: _, ...podLabels } = labels;
  const added = formatLabels(podLabels);
  const labelled = (lines: string): string => withLabels(lines, added);
  const tls = new TlsSeries();
  const processSeries = new ProcessSeries();
  let unfinished = '';
  for await (const chunk of page.setEncoding('utf8') as AsyncIterable<string>) {
    const text = unfinished + chunk;
    const end = text.lastIndexOf('\n') + 1;
    const lines = tls.take(text.slice(0, end));
    unfinished = text.slice(end);
    processSeries.read(lines);
    const renamed = lines.replace(PREFIXED, '$1').replace(IN_MICROSECONDS, inSeconds);
    yield labelled(renamed.replace(LONG_BOUND, (_, lead, bound) => lead + asGoSpells(Number(bound))));
  }
  yield labelled(tls.text()) + processSeries.text(labels);
  if (ejections) yield ejections.text(labels);
}
