// A real Prometheus that scrapes pods, and loads the chart's alert rules.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Program } from '../../rig/process.ts';
import { scratch } from '../../rig/scratch.ts';
import { toolPath } from '../../rig/tools.ts';
import { CHART, fileOf } from './release.ts';
import type { WorkloadPod } from './workload-pod.ts';

const ADDRESS = '127.0.0.1:9090';

export function startPrometheus(pods: WorkloadPod[]): Program {
  const targets = pods.map(({ address }) => `${address}:10254`);
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [join(CHART, 'files/alerts.yaml')],
    scrape_configs: [
      { job_name: 'plain', static_configs: [{ targets }] },
      // As the Prometheus operator does, which turns the Ingress's `namespace` into `exported_namespace`.
      { job_name: 'operator', static_configs: [{ targets, labels: { namespace: 'portico' } }] },
    ],
  };
  return new Program('prometheus', toolPath('prometheus'), [
    `--config.file=${fileOf(config)}`,
    `--storage.tsdb.path=${join(scratch, 'prometheus')}`,
    `--web.listen-address=${ADDRESS}`,
  ]);
}

export async function ask(path: string) {
  const answer = await (await fetch(`http://${ADDRESS}/api/v1/${path}`)).json();
  assert.equal(answer.status, 'success', `${decodeURIComponent(path)}: ${answer.error}`);
  return answer.data;
}

/** The series that have a number. It throws if there are none. */
export async function query(expression: string): Promise<{ labels: Record<string, string>; value: number }[]> {
  const { result } = await ask(`query?query=${encodeURIComponent(expression)}`);
  const series = result.map(({ metric, value }) => ({ labels: metric, value: Number(value[1]) }));
  const numbers = series.filter(({ value }) => Number.isFinite(value));
  assert.ok(numbers.length > 0, `no data for ${expression}`);
  return numbers;
}

/** With every variable set to all. */
export function dashboardQueries(): { ofGateways: string[]; others: string[] } {
  const dashboard = JSON.parse(readFileSync(join(CHART, 'files/dashboard.json'), 'utf8'));
  const all: string[] = dashboard.panels
    .flatMap(({ targets = [] }) => targets)
    .map(({ expr }) => expr.replaceAll('$__rate_interval', '1m').replace(/\$(namespace|class|ingress)/g, '.*'));
  const ofGateways = all.filter((expression) => expression.includes('portico_gateway_'));
  return { ofGateways, others: all.filter((expression) => !ofGateways.includes(expression)) };
}
