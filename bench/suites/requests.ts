// Envoy's CPU for one request, against that of bare-envoy.yaml. Each Envoy has one worker, and rounds alternate.
import { fileURLToPath } from 'node:url';
import { FilePortico } from '../../test/rig/files.ts';
import { gateway, gatewayClass, listener, routeObject, ruleTo } from '../../test/rig/gateway-objects.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../../test/rig/objects.ts';
import { Program } from '../../test/rig/process.ts';
import { envoyPath } from '../../test/rig/tools.ts';
import { until } from '../../test/rig/wait.ts';
import { REQUESTS_PER_ROUND, sendRound, startQuickBackend } from '../lib/load.ts';
import { median, report, upTo } from '../lib/report.ts';
import { cpuMsOf, envoyIn } from '../lib/usage.ts';

const ROUNDS = 31;
const [BARE_PORT, BACKEND_PORT, GATEWAY_PORT] = [19000, 19001, 19002];
const PATHS = 2000;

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
    ...upTo(PATHS).map((index) => ({ name: `path-${index}`, host: 'paths.test', paths: [`/p${index}`] })),
  ].map((short) => ingressObject({ service: 'app', ...short })),
  gatewayClass(),
  gateway('edge', [listener('http', 'HTTP', GATEWAY_PORT)]),
  routeObject('HTTPRoute', 'route', {
    parents: 'edge',
    hostnames: ['route.test', '*.route.test'],
    rules: [ruleTo('app')],
  }),
];

interface Target {
  pid: number;
  port: number;
  host: string;
  path?: string;
}

function startPortico(data: Record<string, string>, ...flags: string[]): Promise<FilePortico> {
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data };
  const files = { 'all.yaml': [...OBJECTS, settings] };
  return FilePortico.start(files, ['--concurrency=1', '--configmap=default/settings', ...flags]);
}

async function startBare(): Promise<Target> {
  const config = fileURLToPath(new URL('../bare-envoy.yaml', import.meta.url));
  const envoy = new Program('envoy', envoyPath(), [
    '--config-path',
    config,
    '--concurrency',
    '1',
    '--disable-hot-restart',
  ]);
  await until(10_000, () => sendRound(BARE_PORT, 'plain.test', '/'));
  return { pid: envoyIn(envoy), port: BARE_PORT, host: 'plain.test' };
}

async function microsecondsEach({ pid, port, host, path = '/shop/cart' }: Target): Promise<number> {
  const before = cpuMsOf(pid);
  await sendRound(port, host, `${path}?item=7`);
  return ((cpuMsOf(pid) - before) * 1000) / REQUESTS_PER_ROUND;
}

async function compare(name: string, target: Target, baseline: Target): Promise<void> {
  const rounds: { base: number; cost: number }[] = [];
  for (const _round of upTo(ROUNDS)) {
    rounds.push({ base: await microsecondsEach(baseline), cost: await microsecondsEach(target) });
  }
  report(`requests ${name}`, {
    microseconds: median(rounds.map(({ cost }) => cost)),
    baseMicroseconds: median(rounds.map(({ base }) => base)),
    ratio: median(rounds.map(({ base, cost }) => cost / base)),
  });
}

function plainOn({ program, target }: FilePortico): Target {
  return { pid: envoyIn(program), port: target.http, host: 'plain.test' };
}

await startQuickBackend(BACKEND_PORT);
const UNLOGGED = { 'disable-access-log': 'true' };
const [bare, portico] = [await startBare(), await startPortico(UNLOGGED)];
const plain = plainOn(portico);
await compare('plain', plain, bare);
await compare('HTTPRoute', { ...plain, port: GATEWAY_PORT, host: 'route.test' }, bare);
await compare('wildcard host', { ...plain, host: 'a.wild.test' }, bare);
await compare('wildcard HTTPRoute', { ...plain, port: GATEWAY_PORT, host: 'a.route.test' }, bare);
await compare('rewrite', { ...plain, host: 'rewrite.test' }, bare);
await compare('external auth', { ...plain, host: 'auth.test' }, bare);
// Longer paths are tried first, so this one is the last.
await compare('last of many paths', { ...plain, host: 'paths.test', path: '/p9' }, plain);
await portico.stop();

const logging = await startPortico({});
await compare('access log', plainOn(logging), bare);
await logging.stop();
await compare('request metrics', plainOn(await startPortico(UNLOGGED, '--enable-metrics')), bare);
process.exit(0);
