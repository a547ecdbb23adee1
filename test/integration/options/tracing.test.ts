import assert from 'node:assert/strict';
import http2 from 'node:http2';
import { after, before, it } from 'node:test';
import type { Manifest } from '../../rig/api.ts';
import type { FilePortico } from '../../rig/files.ts';
import { LOOPBACK, startEcho } from '../../rig/loopback.ts';
import { until } from '../../rig/wait.ts';
import { listen, settings, site, start } from './fixture.ts';

const EMPTY_GRPC_MESSAGE = Buffer.alloc(5);

let portico: FilePortico;
let tracing: Record<string, string>;
let objects: Manifest[];
/** All that the collector has received. Names stand in protobuf as plain text. */
let exported = '';

before(async () => {
  const collector = http2.createServer((request, response) => {
    request.setEncoding('latin1').on('data', (chunk) => {
      exported += chunk;
    });
    request.on('end', () => {
      response.setHeader('content-type', 'application/grpc');
      response.addTrailers({ 'grpc-status': 0 });
      response.end(EMPTY_GRPC_MESSAGE);
    });
  });
  objects = [
    ...(await startEcho('app')).objects,
    site('traced', 'app', { 'opentelemetry-operation-name': 'checkout-span' }),
    site('untraced', 'app', { 'enable-opentelemetry': false }),
  ];
  tracing = {
    'enable-opentelemetry': 'true',
    'otlp-collector-host': LOOPBACK,
    'otlp-collector-port': String(await listen(collector)),
    'otel-service-name': 'shop-edge',
    'otel-sampler': 'TraceIdRatioBased',
    'otel-sampler-ratio': '1',
  };
  portico = await start([...objects, settings(tracing)]);
});
after(() => portico.stop());

const TRACE = '0af7651916cd43dd8448eb211c80319c';
const CLIENTS_SPAN = `00-${TRACE}-b7ad6b7169203331-01`;

async function spanAtBackend(host: string, traceparent?: string): Promise<string> {
  const { seen } = await portico.send({ url: `http://${host}.test/`, headers: traceparent ? { traceparent } : {} });
  return String(seen?.headers?.traceparent);
}

it("a client's trace is continued, unless it is not trusted", async () => {
  assert.match(await spanAtBackend('traced', CLIENTS_SPAN), new RegExp(`^00-${TRACE}-(?!b7ad6b7169203331)`));
  portico.write('objects.yaml', [...objects, settings({ ...tracing, 'opentelemetry-trust-incoming-span': 'false' })]);
  await until(10_000, async () =>
    assert.match(await spanAtBackend('traced', CLIENTS_SPAN), new RegExp(`^00-(?!${TRACE})`)),
  );
});

it('spans reach the collector under their names, for the routes that are traced', async () => {
  await spanAtBackend('untraced');
  await until(20_000, async () => {
    await spanAtBackend('traced');
    assert.match(exported, /shop-edge.*checkout-span/s);
  });
  assert.doesNotMatch(exported, /untraced\.test/);
});
