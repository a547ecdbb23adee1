// A change costs what it touches. These tests count runs of derivations, which no machine's speed affects.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { renderResources } from '../../../src/envoy/resources.ts';
import { encodeResource } from '../../../src/xds/resource.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { World } from '../ingress/fixture.ts';

const range = (count: number) => Array.from({ length: count }, (_, at) => at);
const pods = (count: number, from = 0) => range(count).map((at) => `10.1.${(from + at) >> 8}.${(from + at) & 255}`);

/** How often each derivation ran because of the change. */
function costOf(world: World, change: () => unknown): Record<string, number> {
  world.graph.settle();
  const before = world.graph.statistics();
  change();
  world.graph.settle();
  const rows = Object.entries(world.graph.statistics());
  const runs = rows.map(
    ([name, { computations }]) => [name, computations - (before[name]?.computations ?? 0)] as const,
  );
  return Object.fromEntries(runs.filter(([, count]) => count > 0));
}

function addSite(world: World, at: number, annotations = {}): World {
  return world
    .service(`app${at}`)
    .ingress({ name: `web${at}`, host: `h${at}.a.test`, service: `app${at}`, annotations });
}

/** A world that is also rendered for Envoy. */
function rendered(): World {
  const world = new World();
  renderResources(world.graph, world.translation.model, { sidecarPort: 9902 }, encodeResource);
  return world;
}

const sites = (count: number) => range(count).reduce((world, at) => addSite(world, at), rendered());

const oneHost = (parsed: number) => ({
  served: parsed,
  canaryPairs: parsed,
  hostsWithProblems: 1,
  handshakes: 1,
  hostScopes: 1,
  wildcardHosts: 1,
});

function issueWildcard(world: World): World {
  const { cert, key } = selfSigned(['*.a.test']);
  return world.secret('default/wildcard', { 'tls.crt': cert, 'tls.key': key });
}

it('a new host, a route change and a deletion cost the same among 500 hosts as among 2', () => {
  const costs = (world: World) => [
    costOf(world, () => addSite(world, 9999)),
    costOf(world, () => world.ingress({ name: 'web1', host: 'h1.a.test', service: 'app1', paths: ['/new'] })),
    costOf(world, () => world.objects.ingresses.set('default/web0', undefined)),
  ];
  const among500 = costs(sites(500));
  assert.deepEqual(among500, costs(sites(2)));
  assert.deepEqual(among500[1], oneHost(1));
});

it('rolling 5,000 pods touches no host, even a guarded one', () => {
  const world = addSite(sites(2), 1, { 'allowlist-source-range': '10.0.0.0/8' }).service('app1', pods(5000));
  assert.deepEqual(
    costOf(world, () => world.service('app1', pods(5000, 100))),
    { hasEndpoints: 1, endpoints: 1, loadAssignments: 1 },
  );
});

it('one more Ingress on a Service that 1,000 share touches only its own host', () => {
  const world = rendered().service('app');
  const add = (at: number) => world.ingress({ name: `web${at}`, host: `h${at}.test` });
  range(1000).forEach(add);
  assert.equal(costOf(world, () => add(1000)).hostsWithProblems, 1);
  assert.deepEqual(
    costOf(world, () => world.service('app', pods(2))),
    { endpoints: 1, loadAssignments: 1 },
  );
});

it('a host of 2,000 Ingresses is built once for a batch of changes, and only they are parsed', () => {
  const world = rendered().service('app');
  const put = (at: number, path: string) => world.ingress({ name: `web${at}`, paths: [path] });
  for (const at of range(2000)) put(at, `/old${at}`);
  const cost = costOf(world, () => range(10).map((at) => put(at, `/new${at}`)));
  assert.deepEqual(cost, { ...oneHost(10), renderedShards: 1 });
});

it("a canary's step pairs none of the host's other canaries again", () => {
  const world = rendered();
  const canary = (at: number, weight: number) => {
    const annotations = { canary: true, 'canary-weight': weight };
    return world.ingress({ name: `canary${at}`, paths: [`/${at}`], service: `next${at}`, annotations });
  };
  for (const at of range(50)) canary(at, 0).ingress({ name: `web${at}`, paths: [`/${at}`], service: `app${at}` });
  assert.equal(costOf(world, () => canary(7, 20)).canaryPairs, 1);
});

it('a confined canary touches its own host, and no other of its main backend', () => {
  const world = rendered().service('app').service('next').ingress({ name: 'lab', host: 'lab.test', service: 'next' });
  for (const at of range(50)) world.ingress({ name: `web${at}`, host: `h${at}.test` });
  for (const weight of [10, 20]) {
    const annotations = { canary: true, 'canary-weight': weight };
    const cost = costOf(world, () => world.ingress({ name: 'canary', host: 'h7.test', service: 'next', annotations }));
    assert.equal(cost.hostsWithProblems, 1);
  }
});

it('a wildcard certificate is parsed once for 500 hosts, and its renewal touches none of them', () => {
  const world = issueWildcard(rendered().service('app'));
  const add = (at: number) => world.ingress({ name: `web${at}`, host: `h${at}.a.test`, tls: 'wildcard' });
  assert.equal(costOf(world, () => range(500).map(add)).keyPairs, 1);
  assert.deepEqual(
    costOf(world, () => issueWildcard(world)),
    {
      existingSecrets: 1,
      keyPairs: 1,
      coverage: 1,
      certificates: 1,
      certificateSecrets: 1,
      wildcardStandIns: 1,
    },
  );
});

it('one more host on a wildcard certificate that 500 share leaves the listener alone', () => {
  const world = issueWildcard(rendered().service('app'));
  const add = (at: number) => world.ingress({ name: `web${at}`, host: `h${at}.a.test`, tls: 'wildcard' });
  assert.equal(costOf(world, () => range(500).map(add)).listeners, 1);
  assert.equal(costOf(world, () => add(500)).listeners, undefined);
});

it('Secrets, ConfigMaps and Services that nothing refers to cost nothing', () => {
  const world = sites(2);
  const add = (at: number) =>
    world.service(`idle${at}`).secret(`default/idle${at}`, {}).configMap(`default/idle${at}`, {});
  assert.deepEqual(
    costOf(world, () => range(1000).map(add)),
    {},
  );
});

it('only the Secrets that are referred to are loaded, and they are let go again', () => {
  const world = new World();
  const held = new Set<string>();
  world.objects.secrets.loadOnDemand({
    want(key) {
      held.add(key);
      world.secret(key, {});
    },
    release: (key) => held.delete(key),
  });
  world
    .ingress({ tls: 'cert', annotations: { 'auth-secret': 'users', 'proxy-ssl-secret': 'team/foreign' } })
    .graph.settle();
  assert.deepEqual([...held], ['default/cert', 'default/users']);
  world.ingress().graph.settle();
  assert.deepEqual([...held], []);
});

it('a setting that no route reads changes no host', () => {
  const world = sites(20);
  const { hostScopes, clusters, connectionManagers } = costOf(world, () => world.settings({ 'use-gzip': 'true' }));
  assert.deepEqual([hostScopes, clusters, connectionManagers], [undefined, undefined, 2]);
});

it('every collection returns to its size after creations and deletions', () => {
  const world = sites(2);
  const footprint = () => {
    world.graph.settle();
    return Object.entries(world.graph.statistics()).map(([name, { keys }]) => `${name} ${keys}`);
  };
  const before = footprint();
  for (const at of range(100).map((offset) => offset + 10)) {
    const annotations = { 'server-alias': `alias${at}.test, *.w${at}.test`, 'default-backend': `absent${at}` };
    addSite(world, at, annotations).ingress({ name: `tls${at}`, host: `*.t${at}.test`, tls: `cert${at}` });
    world.ingress({ name: `canary${at}`, host: `h${at}.a.test`, service: `next${at}`, annotations: { canary: true } });
    world.graph.settle();
    for (const name of ['web', 'tls', 'canary']) world.objects.ingresses.set(`default/${name}${at}`, undefined);
    world.objects.services.set(`default/app${at}`, undefined);
    world.objects.endpointSlices.set(`default/app${at}-pods`, undefined);
  }
  assert.deepEqual(footprint(), before);
});
