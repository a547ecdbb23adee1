// Envoy's CPU for one request, against that of bare-envoy.yaml. Each Envoy has one worker, and rounds alternate.
import { fileURLToPath } from 'node:url';
import { FilePortico } from '../../test/rig/files.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../../test/rig/objects.ts';
import { Program } from '../../test/rig/process.ts';
import { envoyPath } from '../../test/rig/tools.ts';
import { until } from '../../test/rig/wait.ts';
import { REQUESTS_PER_ROUND, sendRound, startQuickBackend } from '../lib/load.ts';
import { median, report, upTo } from '../lib/report.ts';
import { cpuMsOf, envoyIn } from '../lib/usage.ts';

const ROUNDS = 21;
const [BARE_PORT, BACKEND_PORT] = [19000, 19001];

const service = { namespace: 'default', name: 'app', portName: 'http', port: 80, targetPort: BACKEND_PORT };
const OBJECTS = [
  serviceObject(service),
  endpointSliceObject(service, ['127.0.0.1']),
  ...[
    { name: 'plain', host: 'plain.test' },
    { name: 'wildcard', host: '*.wild.test' },
    {
      name: 'rewrite',
      host: 'rewrite.test',
      paths: [{ path: '/shop(/|$)(.*)', type: 'ImplementationSpecific' }],
      annotations: { 'rewrite-target': '/$2' },
    },
    { name: 'auth', host: 'auth.test', annotations: { 'auth-url': `http://127.0.0.1:${BACKEND_PORT}/check` } },
  ].map((short) => ingressObject({ service: 'app', ...short })),
];

interface Proxy {
  pid: number;
  port: number;
}

async function startPortico(data: Record<string, string>, ...flags: string[]): Promise<Proxy> {
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data };
  const files = { 'all.yaml': [...OBJECTS, settings] };
  const portico = await FilePortico.start(files, ['--concurrency=1', '--configmap=default/settings', ...flags]);
  return { pid: envoyIn(portico.program), port: portico.target.http };
}

async function startBare(): Promise<Proxy> {
  const config = fileURLToPath(new URL('../bare-envoy.yaml', import.meta.url));
  const envoy = new Program('envoy', envoyPath(), [
    '--config-path',
    config,
    '--concurrency',
    '1',
    '--disable-hot-restart',
  ]);
  await until(10_000, () => sendRound(BARE_PORT, 'plain.test', '/'));
  return { pid: envoyIn(envoy), port: BARE_PORT };
}

async function microsecondsEach({ pid, port }: Proxy, host: string): Promise<number> {
  const before = cpuMsOf(pid);
  await sendRound(port, host, '/shop/cart?item=7');
  return ((cpuMsOf(pid) - before) * 1000) / REQUESTS_PER_ROUND;
}

await startQuickBackend(BACKEND_PORT);
const unlogged = { 'disable-access-log': 'true' };
const [bare, portico] = [await startBare(), await startPortico(unlogged)];
const variants: Record<string, [Proxy, string]> = {
  plain: [portico, 'plain.test'],
  'wildcard host': [portico, 'a.wild.test'],
  rewrite: [portico, 'rewrite.test'],
  'external auth': [portico, 'auth.test'],
  'access log': [await startPortico({}), 'plain.test'],
  'request metrics': [await startPortico(unlogged, '--enable-metrics'), 'plain.test'],
};

for (const [name, [proxy, host]] of Object.entries(variants)) {
  const rounds: { base: number; cost: number }[] = [];
  for (const _round of upTo(ROUNDS)) {
    rounds.push({ base: await microsecondsEach(bare, host), cost: await microsecondsEach(proxy, host) });
  }
  report(`requests ${name}`, {
    microseconds: median(rounds.map(({ cost }) => cost)),
    bareMicroseconds: median(rounds.map(({ base }) => base)),
    ratio: median(rounds.map(({ base, cost }) => cost / base)),
  });
}
process.exit(0);
