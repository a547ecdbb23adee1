// The request metrics that a real Envoy makes, as `portico up` serves them.
import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { FilePortico } from '../rig/files.ts';
import { freePorts, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';

const PREFIX = 'nginx_ingress_controller_';

const app = await startEcho('app');
const gone = await startEcho('gone');
gone.close();
const objects = [
  ...gone.objects,
  ingressObject({ name: 'gone', host: 'gone.test', service: 'gone' }),
  ...app.objects,
  ingressObject({ name: 'shop', hosts: ['shop.test', '*.wild.test'], service: 'app' }),
  ingressObject({ name: 'moved', host: 'moved.test', service: 'app', annotations: { 'app-root': '/start' } }),
];

async function start(flags: string[]) {
  const { health } = await freePorts('health');
  const files = { 'all.yaml': objects };
  const portico = await FilePortico.start(files, [
    `--healthz-port=${health}`,
    '--configmap=default/settings',
    ...flags,
  ]);
  const get = (path: string) => fetch(`http://127.0.0.1:${health}${path}`);
  /** The series of that name that have all the labels. */
  async function series(name: string, ...labels: string[]): Promise<number[]> {
    const lines = (await (await get('/metrics')).text()).split('\n');
    const found = lines.filter((line) => line.startsWith(`${name}{`) && labels.every((label) => line.includes(label)));
    return found.map((line) => Number(line.split(' ').at(-1)));
  }
  const shows = (expected: number[], name: string, ...labels: string[]) =>
    until(20_000, async () => assert.deepEqual(await series(PREFIX + name, ...labels), expected, `${name} ${labels}`));
  return { portico, get, series, shows };
}

it('there are none until they are asked for', async (t) => {
  const { portico, get, series } = await start([]);
  t.after(() => portico.stop());
  await portico.send({ url: 'http://shop.test/' });
  assert.notDeepEqual(await series('envoy_http_downstream_rq_xx'), []);
  assert.equal((await get('/readyz')).status, 200);
  assert.deepEqual(await series(`${PREFIX}requests`), []);
  assert.deepEqual(await series('portico_ingresses'), [3]);
});

it("TLS handshakes are counted under the listener's names", async (t) => {
  const { portico, series } = await start([]);
  t.after(() => portico.stop());
  await portico.send({ url: 'https://shop.test/' });
  assert.deepEqual(await series('envoy_listener_ssl_handshake', 'envoy_listener_address="https"'), [1]);
  assert.deepEqual(await series('envoy_listener_ssl_versions', 'envoy_ssl_version="TLSv1.3"'), [1]);
  assert.deepEqual(await series('envoy_ssl_handshake'), []);
});

describe('request metrics', async () => {
  const { portico, series, shows } = await start(['--enable-metrics']);
  after(() => portico.stop());

  it('measure times in seconds and sizes in bytes, for each request', async () => {
    const request = {
      url: 'http://shop.test/',
      method: 'PUT',
      bodyBytes: 20_000,
      headers: { 'x-echo-delay-ms': 1100 },
    };
    await portico.send(request);
    await shows([1], 'requests', 'method="PUT"', 'status="200"', 'canary=""');
    for (const name of ['request', 'response', 'header']) {
      await shows([1], `${name}_duration_seconds_count`, 'PUT');
      await shows([0], `${name}_duration_seconds_bucket`, 'PUT', 'le="1"');
      const [sum] = await series(`${PREFIX}${name}_duration_seconds_sum`, 'PUT');
      assert.ok(sum > 1 && sum < 100, `${name}: ${sum} is not in seconds`);
    }
    await shows([1], 'connect_duration_seconds_count', 'PUT');
    await shows([0], 'request_size_bucket', 'PUT', 'le="10000"');
    await shows([1], 'request_size_bucket', 'PUT', 'le="100000"');
    await shows([1], 'response_size_bucket', 'PUT', 'le="10000"');
  });

  it("have ingress-nginx's bounds, and its series for the process", async () => {
    await portico.send({ url: 'http://shop.test/', method: 'PATCH' });
    await shows([1], 'request_duration_seconds_count', 'PATCH');
    for (const bound of ['0.005', '0.01', '0.025', '0.05', '0.1', '0.25', '2.5', '10']) {
      assert.equal(
        (await series(`${PREFIX}request_duration_seconds_bucket`, 'PATCH', `le="${bound}"`)).length,
        1,
        bound,
      );
    }
    const [requests = 0] = await series(`${PREFIX}nginx_process_requests_total`);
    const [handled = 0] = await series(`${PREFIX}nginx_process_connections_total`, 'state="handled"');
    await portico.send({ url: 'http://unknown.test/' });
    await shows([requests + 1], 'nginx_process_requests_total');
    await shows([handled + 1], 'nginx_process_connections_total', 'state="handled"');
    await shows([0], 'nginx_process_connections', 'state="writing"');
  });

  it("count Envoy's own answers and WebSockets, with no complaint from Envoy", async () => {
    await portico.send({ url: 'http://gone.test/' });
    await portico.send({ url: 'http://shop.test/', websocket: true });
    await shows([1], 'requests', 'ingress="gone"', 'status="502"');
    await shows([1], 'requests', 'status="101"');
    assert.equal((await portico.send({ url: 'http://moved.test/' })).status, 302);
    await shows([1], 'request_duration_seconds_count', 'ingress="moved"');
    assert.deepEqual((await series(`${PREFIX}response_duration_seconds_count`, 'ingress="moved"')).filter(Boolean), []);
    assert.deepEqual(
      portico.logs().filter(({ source, component }) => source === 'envoy' && component !== 'request'),
      [],
    );
  });

  it('take no label from what a client makes up', async () => {
    await portico.send({ url: 'http://unknown.test/' });
    for (const word of ['one', 'two']) {
      await portico.send({ url: `https://${word}.wild.test/${word}`, method: word.toUpperCase(), http2: true });
    }
    await shows([2], 'requests', 'host="*.wild.test"', 'method="OTHER"', 'path="/"');
    await shows([], 'requests', 'status="404"');
  });

  it('go on counting after the settings change', async () => {
    const metadata = { name: 'settings' };
    portico.write('settings.yaml', [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'keep-alive': '0' } }]);
    await until(20_000, async () => {
      assert.equal((await portico.send({ url: 'http://shop.test/' })).headers.connection, 'close');
    });
    await portico.send({ url: 'http://shop.test/', method: 'PUT' });
    await shows([2], 'requests', 'method="PUT"');
  });
});

it('they can be made coarser, and stop growing at the limit', async (t) => {
  const flags = ['--enable-metrics', '--metrics-per-host=false', '--report-status-classes', '--metrics-max-series=2'];
  const { portico, shows } = await start(flags);
  t.after(() => portico.stop());
  for (const status of [200, 404, 500, 201]) {
    assert.equal(
      (await portico.send({ url: 'http://shop.test/', headers: { 'x-echo-status': status } })).status,
      status,
    );
  }
  await shows([2], 'requests', 'status="2xx"');
  await shows([1], 'requests', 'status="4xx"');
  await shows([], 'requests', 'status="5xx"');
  await shows([], 'requests', 'host=');
});
