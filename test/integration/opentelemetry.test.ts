import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { after, before, it } from 'node:test';
import { FilePortico } from '../rig/files.ts';
import { gateway, listener, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { LOOPBACK, type LoopbackBackend, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';
import { CONFIG_FLAG, settings } from './guards/objects.ts';
import { type Collector, type Span, startCollector } from './opentelemetry/collector.ts';

const CLIENTS_SPAN = 'b7ad6b7169203331';
const TRACED = { 'enable-opentelemetry': true };
/** Enough to have a host divided into shards. */
const MANY_PATHS = Array.from({ length: 100 }, (_, at) => `/p${at}`);

let portico: FilePortico;
let backend: LoopbackBackend;
let collector: Collector;

function settingsOf(service: string, more: Record<string, string> = {}): object[] {
  const place = { 'otlp-collector-host': LOOPBACK, 'otlp-collector-port': String(collector.port) };
  return [settings({ 'enable-opentelemetry': 'true', 'otel-service-name': service, ...place, ...more })];
}

before(async () => {
  [backend, collector] = await Promise.all([startEcho('app'), startCollector()]);
  const UNTRACED = { 'enable-opentelemetry': false };
  const ingresses = [
    { name: 'traced', annotations: { ...TRACED, 'opentelemetry-operation-name': '100% checkout' } },
    { name: 'untraced', annotations: UNTRACED },
    { name: 'sharded', paths: ['/', ...MANY_PATHS], annotations: UNTRACED },
    { name: 'wildcard', host: '*.wildcard.test' },
  ].map((short) => ingressObject({ host: `${short.name}.test`, ...short, service: 'app' }));
  const gatewayApi = [
    gateway('edge', [listener('http', 'HTTP', 80)]),
    routeObject('HTTPRoute', 'route', { parents: 'edge', hostnames: ['route.test'], rules: [ruleTo('app')] }),
    ...['/', ...MANY_PATHS].map((path, at) =>
      routeObject('HTTPRoute', `path-${at}`, {
        parents: 'edge',
        hostnames: ['routes.test'],
        rules: [ruleTo('app', path)],
      }),
    ),
  ];
  const files = {
    'objects.yaml': [...backend.objects, ...ingresses, ...gatewayApi],
    'settings.yaml': settingsOf('shop'),
  };
  portico = await FilePortico.start(files, [CONFIG_FLAG, '--concurrency=1', '--shared-gateway=default/edge']);
});

after(async () => {
  await portico.stop().finally(() => {
    backend.close();
    collector.close();
  });
});

const newTrace = (): string => randomBytes(16).toString('hex');
const parentIn = (trace: string, flags = '01'): string => `00-${trace}-${CLIENTS_SPAN}-${flags}`;

/** The parts of the traceparent header that the backend gets. */
async function request(site: string, traceparent?: string) {
  const { status, seen } = await portico.send({
    url: `http://${site}.test/`,
    headers: traceparent ? { traceparent } : {},
  });
  assert.equal(status, 200);
  const [, trace, span, flags] = String(seen?.headers?.traceparent ?? '').split('-');
  return { trace, span, isSampled: flags === '01' };
}

/** Envoy exports when it has five spans, so further requests hasten it. */
function exported(isWanted: (span: Span) => boolean): Promise<Span> {
  const attempt = async (): Promise<Span> => {
    const span = collector.spans.find(isWanted);
    if (span) return span;
    await request('traced', parentIn(newTrace()));
    throw new Error('no such span has reached the collector');
  };
  return until(30_000, attempt, 20);
}

/** A span under the new service name shows that the settings are in force. */
async function configure(service: string, more: Record<string, string>): Promise<void> {
  portico.write('settings.yaml', settingsOf(service, more));
  await exported((span) => span.service === service);
}

/** Spans are exported in order by the only worker, so a later span shows that none is still to come. */
async function exportedAmong(traces: string[]): Promise<string[]> {
  const last = await request('traced', parentIn(newTrace()));
  await exported((span) => span.trace === last.trace);
  return traces.filter((trace) => collector.spans.some((span) => span.trace === trace));
}

it('a span arrives under its service and operation name, and the backend is told of it', async () => {
  const { trace, span, isSampled } = await request('traced');
  assert.equal(isSampled, true);
  const expected = { service: 'shop', name: '100% checkout', trace, id: span, parent: '' };
  assert.deepEqual(await exported((other) => other.trace === trace), expected);
});

it("a client's trace is continued", async () => {
  const trace = newTrace();
  const seen = await request('traced', parentIn(trace));
  const { id, parent } = await exported((span) => span.trace === trace);
  assert.deepEqual([seen.trace, seen.span, parent], [trace, id, CLIENTS_SPAN]);
});

it('an Ingress with enable-opentelemetry: "false" gives no span, and leaves the trace headers alone', async () => {
  const trace = newTrace();
  const earlier = collector.spans.length;
  for (const headers of [{}, { traceparent: parentIn(trace), tracestate: 'shop=1' }]) {
    for (const host of ['untraced.test', 'sharded.test']) {
      const { seen } = await portico.send({ url: `http://${host}/`, headers });
      assert.deepEqual([seen.headers.traceparent, seen.headers.tracestate], [headers.traceparent, headers.tracestate]);
    }
  }
  assert.deepEqual(await exportedAmong([trace]), []);
  assert.deepEqual(new Set(collector.spans.slice(earlier).map(({ name }) => name)), new Set(['100% checkout']));
});

it('AlwaysOff begins no trace, but follows a parent that is sampled', async () => {
  await configure('off', { 'otel-sampler': 'AlwaysOff' });
  const seen = [
    await request('traced'),
    await request('traced', parentIn(newTrace(), '00')),
    await request('traced', parentIn(newTrace())),
  ];
  assert.deepEqual(
    seen.map(({ isSampled }) => isSampled),
    [false, false, true],
  );
  assert.deepEqual(await exportedAmong(seen.map(({ trace }) => trace)), [seen[2].trace]);
});

it('TraceIdRatioBased samples its share, and without parent-based ignores the parent', async () => {
  const sampler = { 'otel-sampler': 'TraceIdRatioBased', 'otel-sampler-ratio': '0.25' };
  await configure('ratio', { ...sampler, 'otel-sampler-parent-based': 'false' });
  // The decision depends on the id alone, and these are spread evenly whichever bytes are read.
  const traces = Array.from({ length: 16 }, (_, at) => `${at.toString(16)}8`.repeat(16));
  const sampled: string[] = [];
  for (const trace of traces) if ((await request('traced', parentIn(trace))).isSampled) sampled.push(trace);
  assert.equal(sampled.length, 4);
  await exported((span) => span.trace === sampled.at(-1));
  assert.deepEqual(
    traces.filter((trace) => collector.spans.some((span) => span.trace === trace)),
    sampled,
  );
});

it('with opentelemetry-trust-incoming-span: "false", a new trace begins', async () => {
  await configure('wary', { 'opentelemetry-trust-incoming-span': 'false' });
  const clients = newTrace();
  const { trace } = await request('traced', parentIn(clients));
  assert.notEqual(trace, clients);
  assert.equal((await exported((span) => span.trace === trace)).parent, '');
});

/** The sites whose requests give a span. All must pass the trace on as sampled. */
async function tracedAmong(sites: string[]): Promise<string[]> {
  const traces = sites.map(newTrace);
  for (const [at, site] of sites.entries()) assert.equal((await request(site, parentIn(traces[at]))).isSampled, true);
  const found = await exportedAmong(traces);
  return sites.filter((_, at) => found.includes(traces[at]));
}

it("wildcard hosts and the shared Gateway's routes go by the ConfigMap", async () => {
  const sites = ['traced', 'a.wildcard', 'route', 'routes'];
  await configure('opt-out', {});
  assert.deepEqual(await tracedAmong(sites), sites);
  await configure('opt-in', { 'enable-opentelemetry': 'false' });
  await until(20_000, async () => assert.deepEqual(await tracedAmong(sites), ['traced']));
});

it('a wildcard host can ask to be traced, which leaves the exact ones alone', async () => {
  portico.write('more.yaml', [
    ingressObject({ name: 'asks', host: '*.asks.test', annotations: TRACED, service: 'app' }),
  ]);
  await until(20_000, async () =>
    assert.deepEqual(await tracedAmong(['a.asks', 'untraced', 'route', 'routes']), ['a.asks']),
  );
});
