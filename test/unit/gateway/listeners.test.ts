import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { selfSigned } from '../../rig/certificates.ts';
import {
  coreRef,
  FROM_ALL,
  gateway,
  gatewayClass,
  listener,
  listenerSet,
  parentRef,
  referenceGrant,
  routeObject,
  ruleTo,
  terminating,
} from '../../rig/gateway-objects.ts';
import { tlsSecretObject } from '../../rig/objects.ts';
import { GatewayWorld, spellConditions } from './fixture.ts';

const EDGE = 'default/edge';
const web = listener('web', 'HTTP', 80);
const pair = selfSigned(['a.test']);
const portsOf = (world: GatewayWorld, fleet = EDGE) =>
  [...world.model.ports.values()]
    .filter((port) => port.fleet === fleet)
    .map(({ name }) => name)
    .sort();
const conflict = (reason: string) => [`!Accepted:${reason}`, `!Programmed:${reason}`, `Conflicted:${reason}`];

it("only the Gateways of this controller's classes are served, whatever those are called", () => {
  const world = new GatewayWorld().apply(
    gatewayClass('second'),
    gatewayClass('foreign', 'example.com/other'),
    ...['second', 'foreign', 'absent'].map((name) => gateway(name, [web], { gatewayClassName: name })),
  );
  assert.deepEqual([...world.model.fleets.values()].map(({ id }) => id).sort(), ['default/second', 'main']);
  assert.equal(world.status('gatewayClasses', 'foreign'), undefined);
  const features = world.status('gatewayClasses', 'second').supportedFeatures.map(({ name }) => name);
  assert.deepEqual(features, features.toSorted());
});

it('listeners that cannot be told apart are all refused, and the others are served', () => {
  const named = { hostname: 'a.test' };
  const world = new GatewayWorld().apply(
    gateway('edge', [
      web,
      listener('twin', 'HTTP', 80, named),
      listener('other-twin', 'HTTP', 80, named),
      listener('http', 'HTTP', 81),
      listener('tcp', 'TCP', 81),
      listener('udp', 'UDP', 80),
      listener('odd', 'example.com/sctp', 82),
      listener('admin', 'HTTP', 9901),
    ]),
  );
  assert.deepEqual(world.listenerFaults(EDGE), {
    web: [],
    twin: conflict('HostnameConflict'),
    'other-twin': conflict('HostnameConflict'),
    http: conflict('ProtocolConflict'),
    tcp: conflict('ProtocolConflict'),
    udp: [],
    odd: ['!Accepted:UnsupportedProtocol', '!Programmed:Invalid'],
    admin: ['!Accepted:PortUnavailable', '!Programmed:Invalid'],
  });
  assert.equal(spellConditions(world.status('gateways', EDGE).conditions)[0], 'Accepted:ListenersNotValid');
  assert.deepEqual(portsOf(world), ['http-80']);
});

describe('a ListenerSet', () => {
  const allowing = (from: string) => gateway('edge', [web], { allowedListeners: { namespaces: { from } } });
  const shop = listener('shop', 'HTTP', 80, { hostname: 'shop.test' });
  const made = (day: number) => ({ creationTimestamp: `2026-01-0${day}T00:00:00Z` });
  const routeOn = (set: string, service: string) =>
    routeObject('HTTPRoute', set, { parents: [parentRef(set, { kind: 'ListenerSet' })], rules: [ruleTo(service)] });

  it('attaches only where the Gateway allows it', () => {
    const world = new GatewayWorld().apply(
      allowing('Same'),
      listenerSet('team/set', EDGE, [listener('more', 'HTTP', 81)]),
    );
    const state = () => [spellConditions(world.status('listenerSets', 'team/set').conditions)[0], portsOf(world)];
    assert.deepEqual(state(), ['!Accepted:NotAllowed', ['http-80']]);
    world.apply(allowing('All'));
    assert.deepEqual(state(), ['Accepted', ['http-80', 'http-81']]);
    assert.equal(world.status('gateways', EDGE).attachedListenerSets, 1);
  });

  it("loses a hostname to an older one, and its routes get none of that one's traffic", () => {
    const older = listenerSet('z-older', 'edge', [shop], made(1));
    const world = new GatewayWorld()
      .service('thief')
      .apply(allowing('Same'), older, listenerSet('newer', 'edge', [shop], made(2)))
      .apply(routeOn('z-older', 'app'), routeOn('newer', 'thief'));
    assert.deepEqual(world.listenerFaults('default/newer', 'listenerSets'), { shop: conflict('HostnameConflict') });
    assert.deepEqual(world.backendsOf(EDGE), ['default-app-80']);
    assert.deepEqual(world.remove(older).backendsOf(EDGE), ['default-thief-80']);
  });
});

it("another namespace's Secret needs a grant, and goes with it", () => {
  const grant = referenceGrant('vault/keys', 'Gateway', 'default', { kind: 'Secret', name: 'site' });
  const world = new GatewayWorld().apply(
    tlsSecretObject('vault', 'site', pair),
    referenceGrant('vault/for-routes', 'HTTPRoute', 'default', { kind: 'Secret' }),
    gateway('edge', [listener('tls', 'HTTPS', 443, terminating('vault/site'))]),
  );
  const refused = { tls: ['!Programmed:Invalid', '!ResolvedRefs:RefNotPermitted'] };
  const state = () => [world.listenerFaults(EDGE), world.model.certificateFleets.get('gateway/vault/site')];
  assert.deepEqual(state(), [refused, undefined]);
  assert.deepEqual(world.reasons(`Gateway ${EDGE}`), ['RefNotPermitted']);
  world.apply(grant);
  assert.deepEqual(state(), [{ tls: [] }, [EDGE]]);
  world.remove(grant);
  assert.deepEqual(state(), [refused, undefined]);
});

it('without a CA for its clients, a listener refuses every connection', () => {
  const validation = { mode: 'AllowValidOnly', caCertificateRefs: [coreRef('ConfigMap', 'missing')] };
  const world = new GatewayWorld().apply(
    tlsSecretObject('default', 'site', pair),
    gateway('edge', [web, listener('tls', 'HTTPS', 443, terminating('site'))], {
      tls: { frontend: { default: { validation } } },
    }),
  );
  const tls = ['!Accepted:NoValidCACertificate', '!Programmed:Invalid', '!ResolvedRefs:InvalidCACertificateRef'];
  assert.deepEqual(world.listenerFaults(EDGE), { web: [], tls });
  const handshakes = [...world.model.serverNames.values()].filter(({ fleet }) => fleet === EDGE);
  assert.deepEqual(
    handshakes.map(({ handshake }) => handshake),
    [{ kind: 'passthrough', shares: [] }],
  );
});

it('overlapping HTTPS hostnames are told to both listeners', () => {
  const secure = (name: string, hostname: string) => listener(name, 'HTTPS', 443, { hostname, ...terminating('site') });
  const world = new GatewayWorld().apply(
    tlsSecretObject('default', 'site', pair),
    gateway('edge', [secure('one', 'x.y.a.test'), secure('all', '*.a.test'), secure('apart', 'a.test')]),
  );
  const overlap = ['OverlappingTLSConfig:OverlappingHostnames'];
  assert.deepEqual(world.listenerFaults(EDGE), { one: overlap, all: overlap, apart: [] });
});

describe('from files', () => {
  const inFiles = () => new GatewayWorld({ fromFiles: true, httpPort: 8080, httpsPort: 8443 }).remove(gatewayClass());

  it('a Gateway needs no class, and a second one on its port is told who has it', () => {
    const world = inFiles().apply(gateway('edge', [web]), gateway('later', [listener('web', 'HTTP', 8080, FROM_ALL)]));
    assert.deepEqual(
      [portsOf(world), portsOf(world, 'default/later'), portsOf(world, 'main')],
      [['http-8080'], [], ['https']],
    );
    assert.deepEqual(world.messages('Gateway default/later'), ['Port 8080 is taken by the Gateway default/edge.']);
  });

  it('Ingresses keep their ports', () => {
    const world = inFiles()
      .apply(gateway('edge', [web]))
      .ingress();
    assert.deepEqual([portsOf(world), portsOf(world, 'main')], [[], ['http', 'https']]);
    assert.deepEqual(world.messages(`Gateway ${EDGE}`), [
      'Port 80 is served on 8080, which is taken by the Ingresses.',
    ]);
  });
});
