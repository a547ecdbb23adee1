import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import type { ResourceKind } from '../../../src/xds/resource.ts';
import { mockClock, Stream, World } from './fixture.ts';

const KINDS = ['clusters', 'endpoints', 'scopes'] as const;
const BAD = 'bad';

/** Applies responses as Envoy does, and checks that no route ever leads to a cluster that cannot serve. */
class ModelProxy {
  readonly held = { clusters: new Map(), endpoints: new Map(), scopes: new Map(), listeners: new Map() };
  readonly uses = new Map<string, string>();
  readonly world: World;
  stream: Stream;

  constructor(world: World) {
    this.world = world;
    this.reconnect();
  }

  reconnect(): void {
    this.stream?.close();
    this.stream = new Stream(this.world);
    const ask = (kind: ResourceKind, subscribe: string[] = []) =>
      this.stream.ask(kind, { subscribe, versions: Object.fromEntries(this.held[kind]) });
    ask('clusters');
    ask('endpoints', [...this.held.clusters.keys()]);
    ask('listeners');
    ask('scopes');
  }

  step(): void {
    const [response] = this.stream.unanswered;
    if (!response) return;
    const { kind, resources, removed } = response;
    if (resources.some(([, { version }]) => version.startsWith(BAD))) {
      this.stream.answer(kind, 'no');
      return;
    }
    for (const [name, { version, clusters }] of resources) {
      if (kind !== 'endpoints' || this.held.clusters.has(name)) this.held[kind].set(name, version);
      if (clusters) this.uses.set(name, clusters[0]);
    }
    for (const name of removed) {
      this.held[kind].delete(name);
      (kind === 'clusters' ? this.held.endpoints : this.uses).delete(name);
    }
    for (const [host, cluster] of this.uses) {
      assert.ok(this.held.endpoints.has(cluster), `${host} leads to ${cluster}, which cannot serve`);
    }
    this.stream.answer(kind);
  }

  catchUp(): void {
    this.stream.isFull = false;
    this.stream.session.drained();
    while (this.stream.unanswered.length > 0) this.step();
  }
}

const ACTIONS = ['route', 'route', 'break', 'remove', 'pods', 'tune', 'step', 'step', 'fill', 'drain', 'wait', 'cut'];
const steps = fc.array(fc.tuple(fc.constantFrom(...ACTIONS), fc.nat(3), fc.nat(3)), { maxLength: 80, size: 'max' });

it('after any series of edits, rejections, stalls and reconnections, a proxy has what it should', (t) => {
  const pass = mockClock(t);
  let proxy: ModelProxy;
  const property = fc.property(steps, (series) => {
    const world = new World().settle();
    proxy = new ModelProxy(world);
    const { scopes, clusters } = world.resources;
    let edits = 0;
    const keepBackends = () => {
      const used = new Set([...routes.values()]);
      for (const name of used) if (!clusters.get(name)) world.backend(name);
      for (const [name] of clusters.entries()) if (!used.has(name)) world.drop('clusters', name);
    };
    const routes = new Map<string, string>();
    for (const [action, hostNumber, backendNumber] of series) {
      const [host, backend] = [`host-${hostNumber}`, `backend-${backendNumber}`];
      if (action === 'route' || action === 'break') {
        routes.set(host, backend);
        world.host(host, backend, action === 'break' ? `${BAD}-${backend}` : backend);
      }
      if (action === 'remove' && routes.delete(host)) world.drop('scopes', host);
      if (action === 'pods' && clusters.get(backend)) world.put('endpoints', backend, String(++edits));
      if (action === 'tune' && clusters.get(backend)) world.put('clusters', backend, String(++edits));
      keepBackends();
      world.settle();
      if (action === 'step') proxy.step();
      if (action === 'fill') proxy.stream.isFull = true;
      if (action === 'drain') proxy.catchUp();
      if (action === 'wait') pass(22_000);
      if (action === 'cut') proxy.reconnect();
    }
    for (const [host, { version }] of scopes.entries()) {
      if (version.startsWith(BAD)) world.host(host, routes.get(host));
    }
    world.settle();
    for (let round = 0; round < 3; round++) {
      pass(22_000);
      proxy.catchUp();
    }
    for (const kind of KINDS) {
      const wanted = [...world.resources[kind].entries()].map(([name, { version }]) => [name, version] as const);
      assert.deepEqual(proxy.held[kind], new Map(wanted));
    }
    assert.equal(proxy.stream.session.state.isInSync, true);
  });
  property.afterEach(() => proxy.stream.close());
  fc.assert(property, { seed: 20, numRuns: 1000 });
});
