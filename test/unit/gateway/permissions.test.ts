// Whatever the objects are, and in whatever order they came, nothing crosses a namespace without leave. The rules are
// written out again here, from the specification.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { isStreamPort } from '../../../src/model/port.ts';
import { backendsOf } from '../../../src/model/route.ts';
import { streamOf } from '../../../src/model/server-name.ts';
import { AT_FIRST, Controller } from '../incremental/controller.ts';
import { anyEditBesideGateways } from '../incremental/gateway-edits.ts';

const namespaceOf = (key: string): string => key.split('/')[0];
const serviceOf = ({ target }): string => /^\w+\/\w+/.exec(target.key)[0];
const keyOf = ({ namespace, name }, home: string): string => `${namespace ?? home}/${name}`;

function mayRefer({ objects }, fromKind: string, fromNamespace: string, toKind: string, toKey: string): boolean {
  const [namespace, name] = toKey.split('/');
  if (namespace === fromNamespace) return true;
  return [...objects.referenceGrants.values()].some(
    (grant) =>
      grant.namespace === namespace &&
      grant.spec.from.some((from) => from.kind === fromKind && from.namespace === fromNamespace) &&
      grant.spec.to.some((to) => to.kind === toKind && (to.name ?? name) === name),
  );
}

function allows({ objects }, rule, home: string, namespace: string): boolean {
  if (rule?.from === 'Selector') return objects.namespaces.get(namespace)?.labels.team === 'web';
  return rule?.from === 'All' || (rule?.from === 'Same' && home === namespace);
}

/** A Gateway's own listeners, and those of the ListenerSets that it lets in. */
function listenersOf(world, fleet: string) {
  const gateway = world.objects.gateways.get(fleet);
  const sets = [...world.objects.listenerSets.values()].filter(
    ({ namespace, spec }) =>
      keyOf(spec.parentRef, namespace) === fleet &&
      allows(world, gateway.spec.allowedListeners?.namespaces, gateway.namespace, namespace),
  );
  return [gateway, ...sets].flatMap((owner) =>
    owner.spec.listeners.map((listener) => ({
      ...listener,
      home: owner.namespace,
      ownerKind: owner === gateway ? 'Gateway' : 'ListenerSet',
    })),
  );
}

/** Each of these returns how many references across namespaces it has found allowed. */
function checkRequestRoutes(world): number {
  let crossings = 0;
  for (const { fleet, table, routes } of world.model.hosts.values()) {
    for (const route of routes.filter(({ origin }) => origin?.object.kind.endsWith('Route'))) {
      const { kind, key } = route.origin.object;
      const namespace = namespaceOf(key);
      const onPort = listenersOf(world, fleet).filter(({ port }) => table.endsWith(`-${port}`));
      const isLetIn = onPort.some(({ allowedRoutes, home }) =>
        allows(world, allowedRoutes.namespaces, home, namespace),
      );
      assert.ok(isLetIn, `${key} is served on ${table} of ${fleet}`);
      for (const service of backendsOf(route).map(serviceOf)) {
        assert.ok(mayRefer(world, kind, namespace, 'Service', service), `${key} reaches ${service}`);
        if (namespaceOf(service) !== namespace) crossings++;
      }
    }
  }
  return crossings;
}

function checkStreams(world): void {
  const { model, objects } = world;
  const streams = [
    ...[...model.ports.values()].filter(isStreamPort),
    ...[...model.serverNames.values()].map(({ fleet, handshake }) => ({ fleet, shares: streamOf(handshake) ?? [] })),
  ];
  const kinds = { TLSRoute: objects.tlsRoutes, TCPRoute: objects.tcpRoutes, UDPRoute: objects.udpRoutes };
  const reachable = Object.entries(kinds).flatMap(([kind, routes]) =>
    [...routes.values()].flatMap(({ namespace, spec }) => {
      const service = keyOf(spec.rules[0].backendRefs[0], namespace);
      return mayRefer(world, kind, namespace, 'Service', service) ? [service] : [];
    }),
  );
  for (const { fleet, shares } of streams.filter(({ fleet }) => fleet !== 'main')) {
    for (const { backend } of shares.filter(({ backend }) => backend)) {
      assert.ok(reachable.includes(serviceOf(backend)), `${fleet} reaches ${serviceOf(backend)}`);
    }
  }
}

function checkKeys(world): number {
  let crossings = 0;
  for (const [id, fleets] of world.model.certificateFleets.entries()) {
    const secret = /\w+\/\w+$/.exec(id)?.[0];
    for (const fleet of fleets.filter((fleet) => fleet !== 'main')) {
      const isAllowed = listenersOf(world, fleet).some(
        ({ tls, home, ownerKind }) =>
          tls?.certificateRefs?.some((reference) => keyOf(reference, home) === secret) &&
          mayRefer(world, ownerKind, home, 'Secret', secret),
      );
      assert.ok(isAllowed, `${fleet} has the key of ${id}`);
      if (namespaceOf(secret) !== namespaceOf(fleet)) crossings++;
    }
  }
  return crossings;
}

it('no Gateway has a Service, a key or a route that it has not been allowed, as soon as a batch has settled', () => {
  const crossings = { services: 0, keys: 0 };
  const batches = fc.array(fc.array(anyEditBesideGateways, { minLength: 2, maxLength: 6 }), { minLength: 30 });
  const property = fc.property(batches, (all) => {
    const controller = new Controller();
    for (const edits of [AT_FIRST, ...all]) {
      controller.write(edits);
      do controller.deliver();
      while (controller.world.graph.isLoading);
      crossings.services += checkRequestRoutes(controller.world);
      crossings.keys += checkKeys(controller.world);
      checkStreams(controller.world);
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 40, unbiased: true });
  assert.ok(crossings.services > 0 && crossings.keys > 0, `too few grants were used: ${JSON.stringify(crossings)}`);
});
