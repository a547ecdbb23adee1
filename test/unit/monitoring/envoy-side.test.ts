// The cases that a real Envoy cannot be brought into on demand. e2e/helm has it with the real one.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { after, it } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { envoyMetrics } from '../../../src/monitoring/envoy-metrics.ts';
import { EnvoyProbes } from '../../../src/monitoring/envoy-probes.ts';
import { startHealthServer } from '../../../src/monitoring/health-server.ts';
import { listen, shut } from '../../../src/support/listen.ts';
import { until } from '../../rig/wait.ts';

const LOOPBACK = { host: '127.0.0.1', port: 0 };
const LABELS = { controller_class: 'c', controller_namespace: 'n', controller_pod: '$&"', ingress_class: 'i' };
const OWN = 'controller_namespace="n",controller_pod="$&\\"",ingress_class="i"';

const pages = {};
const admin = createServer(async (request, response) => {
  const page = pages[request.url.split('?')[0]];
  if (page === undefined) response.statusCode = 500;
  for (const piece of page?.match(/.{1,7}/gs) ?? []) {
    response.write(piece);
    await nextTurn();
  }
  response.end();
});
const adminPort = await listen(admin, LOOPBACK, '');
const health = await startHealthServer({
  address: LOOPBACK,
  probes: {},
  metrics: () => envoyMetrics(adminPort, LABELS),
});
const scrape = () => fetch(`http://127.0.0.1:${health.port}/metrics`);
after(() => Promise.all([shut(admin), health.close()]));

it("a scrape fails when Envoy's does", async () => {
  assert.equal((await scrape()).status, 503);
});

it('metrics are renamed and labelled wherever the stream is cut', async () => {
  pages['/stats/prometheus'] = [
    '# TYPE envoy_nginx_ingress_controller_requests counter',
    'envoy_nginx_ingress_controller_requests{path="/envoy_nginx_ingress_controller_{}"} 3',
    'envoy_nginx_ingress_controller_a_bucket{path="/",le="0.10000000000000000555111512312578"} 1',
    'envoy_nginx_ingress_controller_a_bucket{path="/",le="10000000"} 2',
    'envoy_server_total_connections{} 7\n',
  ].join('\n');
  assert.deepEqual((await (await scrape()).text()).split('\n').slice(0, 7), [
    '# TYPE nginx_ingress_controller_requests counter',
    `nginx_ingress_controller_requests{${OWN},path="/envoy_nginx_ingress_controller_{}"} 3`,
    `nginx_ingress_controller_a_bucket{${OWN},path="/",le="0.1"} 1`,
    `nginx_ingress_controller_a_bucket{${OWN},path="/",le="1e+07"} 2`,
    `envoy_server_total_connections{${OWN}} 7`,
    '# TYPE nginx_ingress_controller_nginx_process_connections gauge',
    `nginx_ingress_controller_nginx_process_connections{controller_class="c",${OWN},state="active"} 7`,
  ]);
});

it('an Envoy that refuses its first routes is ready only once the refusals have ended', async () => {
  const probes = new EnvoyProbes(adminPort, 50);
  const stats = [
    'http.http.scoped_rds.hosts.update_rejected: 1',
    'http.http.scoped_rds.hosts.all_scopes: 2',
    'extension_config_discovery.network_filter.http.config_reload: 1',
    'extension_config_discovery.network_filter.https.config_reload: 1',
  ].join('\n');
  Object.assign(pages, { '/ready': 'LIVE\n', '/stats': stats, '/listeners': 'http::[::]:80\nhttps::[::]:443\n' });
  assert.match(await probes.whyNotReady(), /refused/);
  await until(5000, async () => assert.equal(await probes.whyNotReady(), undefined));

  pages['/stats'] = 'http.h.scoped_rds.s.update_rejected: 2\n';
  assert.equal(await probes.whyNotReady(), undefined, 'a later refusal must not take it out of service');
  pages['/ready'] = 'DRAINING\n';
  assert.equal(await probes.whyNotReady(), 'Envoy is DRAINING');
});
