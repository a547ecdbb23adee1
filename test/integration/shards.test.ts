// Hosts with so many paths that they are divided into shards: guards hold on them, and their changes drop nothing.
import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { send } from '../rig/client.ts';
import { startControlPlane, startEnvoyFor } from '../rig/control-plane.ts';
import { FilePortico } from '../rig/files.ts';
import { gateway, gatewayClass, listener, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { NO_LOSSES, underTraffic } from '../rig/traffic.ts';
import { until } from '../rig/wait.ts';
import { CONFIG_FLAG, configMap, guardSecrets, LOGIN, settings } from './guards/objects.ts';
import { ALL_WAYS } from './guards/ways.ts';
import { withReleasedFilters } from './released/as-released.ts';

const [app, other] = await Promise.all([startEcho('app'), startEcho('other')]);
after(() => Promise.all([app.close(), other.close()]));

const upTo = (count: number): number[] => Array.from({ length: count }, (_, at) => at);
const PATHS = upTo(120).map((at) => `/p${at}`);
const BASIC = { 'auth-type': 'basic', 'auth-secret': 'users' };
const QUERY_TEST = { 'configuration-snippet': 'if ($args ~ deny) { return 403; }' };

const NAMES = { 'many.test': 'many.test', '*.wild.test': 'a.wild.test', 'query.test': 'query.test' };
const hosts = Object.keys(NAMES);
const OBJECTS = [
  ...app.objects,
  ...other.objects,
  ...guardSecrets(),
  settings(),
  ingressObject({ name: 'many', hosts, paths: PATHS, service: 'app' }),
  ingressObject({ name: 'rest', hosts, paths: ['/'], service: 'other' }),
  ingressObject({ name: 'admin', hosts, paths: ['/admin'], service: 'app', annotations: BASIC }),
  ingressObject({ name: 'query', host: 'query.test', paths: ['/query'], service: 'app', annotations: QUERY_TEST }),
];

async function shardsIn(adminPort: number): Promise<string[]> {
  const page = await fetch(`http://${LOOPBACK}:${adminPort}/config_dump?resource=dynamic_scoped_route_configs`);
  return [...new Set((await page.text()).match(/shard \w+ of [^"]+/g))];
}

async function assertRouted(ask, host: string): Promise<void> {
  const backendOf = async (path: string) => (await ask({ url: `http://${host}${path}` })).seen?.backend;
  for (const path of ['/p0', '/p7/', '/p11?x', '/p119/a', '/p1/../p99'])
    assert.equal(await backendOf(path), 'app', path);
  for (const path of ['/', '/p', '/p7x', '/p120', '/p1/../x']) assert.equal(await backendOf(path), 'other', path);
}

describe('under portico up', async () => {
  const { gatewayPort } = await freePorts('gatewayPort');
  const onGateway = (at: number, rules: object[]) =>
    routeObject('HTTPRoute', `route-${at}`, { parents: 'edge', hostnames: ['many.test'], rules });
  const routes = [...PATHS.map((path) => ruleTo('app', path)), ruleTo('other')].map((rule, at) =>
    onGateway(at, [rule]),
  );
  const edge = [gatewayClass(), gateway('edge', [listener('http', 'HTTP', gatewayPort)]), ...routes];
  const portico = await FilePortico.start({ 'all.yaml': [...OBJECTS, ...edge] }, [CONFIG_FLAG]);
  after(() => portico.stop());

  it('each of these hosts has shards', async () => {
    const indexes = (await shardsIn(portico.target.admin)).map((name) => name.replace(/^.* of (table \S+)?/, ''));
    assert.deepEqual([...new Set(indexes)].sort(), [' many.test', ...hosts].sort());
  });

  for (const host of Object.values(NAMES)) {
    it(`${host} has all its paths, and its guard holds in every way`, async () => {
      await assertRouted((request) => portico.send(request), host);
      for (const [name, way] of Object.entries(ALL_WAYS)) {
        const request = way(host, '/admin');
        assert.equal((await portico.send(request)).status, 401, name);
        const { status } = await portico.send({ ...request, login: LOGIN });
        assert.equal(status, request.websocket ? 101 : 200, name);
      }
    });
  }

  it('a test of the query still holds', async () => {
    assert.equal((await portico.send({ url: 'http://query.test/query?deny' })).status, 403);
  });

  it("a Gateway's host has all its paths, however it is spelt", async () => {
    const ask = (request) => send(request, { ...portico.target, http: gatewayPort });
    for (const host of ['many.test', 'MANY.test.']) await assertRouted(ask, host);
    assert.equal((await ask({ url: 'http://many.test/p5', websocket: true })).status, 101);
  });

  it('paths come, get a guard and go without a loss, and old shards are removed', async () => {
    const before = await shardsIn(portico.target.admin);
    const statusIs = (status: number, backend?: string) =>
      until(30_000, async () => {
        const answer = await portico.send({ url: 'http://many.test/p10/0' });
        assert.deepEqual([answer.status, answer.seen?.backend], [status, backend]);
      });
    const change = async (): Promise<void> => {
      const added = { name: 'added', host: 'many.test', paths: upTo(40).map((at) => `/p10/${at}`), service: 'other' };
      portico.write('added.yaml', [ingressObject(added)]);
      await statusIs(200, 'other');
      portico.write('added.yaml', [ingressObject({ ...added, annotations: { 'denylist-source-range': '0.0.0.0/0' } })]);
      await statusIs(403);
      portico.write('added.yaml', [configMap('unused', {})]);
      await statusIs(200, 'app');
    };
    const { losses } = await underTraffic(['http://many.test/p10', 'http://many.test/p101'], change, portico.target);
    assert.deepEqual(losses, NO_LOSSES);
    await until(30_000, async () => assert.deepEqual((await shardsIn(portico.target.admin)).sort(), before.sort()));
  });
});

it('a connection of Portico 0.1.0 finds the shards too', async (t) => {
  const edit = (_, draft) => {
    const manager = draft.message.typed_config;
    if (manager?.http_filters) withReleasedFilters(manager, ['shard']);
    return draft;
  };
  const ports = await freePorts('ads', 'admin', 'http', 'https');
  const { ads } = await startControlPlane(OBJECTS, ports, { flags: [CONFIG_FLAG], edit });
  const envoy = startEnvoyFor(ports);
  t.after(() => Promise.all([envoy.stop(), ads.close()]));
  const ask = (request) => send(request, { address: LOOPBACK, ...ports });
  await until(60_000, () => assertRouted(ask, 'many.test'));
  await assertRouted(ask, 'a.wild.test');
  assert.equal((await ask({ url: 'http://many.test/p1/../admin' })).status, 401);
});
