import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { authority, selfSigned } from '../../rig/certificates.ts';
import {
  backendRef,
  backendTlsPolicy,
  caConfigMap,
  coreRef,
  FROM_ALL,
  filter,
  gateway,
  listener,
  parentRef,
  prefix,
  referenceGrant,
  routeObject,
  ruleTo,
} from '../../rig/gateway-objects.ts';
import { tlsSecretObject } from '../../rig/objects.ts';
import { GatewayWorld, spellConditions } from './fixture.ts';

const EDGE = 'default/edge';
const FINE = ['Accepted', 'ResolvedRefs'];
const withEdge = (more = {}) => new GatewayWorld().apply(gateway('edge', [listener('web', 'HTTP', 80, more)]));
const http = (key: string, more = {}) =>
  routeObject('HTTPRoute', key, { parents: EDGE, rules: [ruleTo('app')], ...more });
const attached = (world: GatewayWorld) => world.status('gateways', EDGE).listeners[0].attachedRoutes;

describe('attachment', () => {
  it('says why a route has no listener', () => {
    const world = withEdge({ hostname: '*.a.test' })
      .service('app', ['10.0.0.2'], 'team')
      .apply(
        http('good', { hostnames: ['b.test', 'x.y.a.test'] }),
        http('section', { parents: [parentRef('edge', { sectionName: 'other' })] }),
        http('port', { parents: [parentRef('edge', { port: 81 })] }),
        http('host', { hostnames: ['a.test'] }),
        http('team/stranger'),
        http('foreign', { parents: 'unknown' }),
      );
    const verdicts = {
      'default/good': 'Accepted',
      'default/section': '!Accepted:NoMatchingParent',
      'default/port': '!Accepted:NoMatchingParent',
      'default/host': '!Accepted:NoMatchingListenerHostname',
      'team/stranger': '!Accepted:NotAllowedByListeners',
    };
    for (const [key, verdict] of Object.entries(verdicts))
      assert.deepEqual(world.routeConditions(key), [[verdict, 'ResolvedRefs']]);
    assert.equal(world.routeConditions('default/foreign'), undefined);
    assert.deepEqual([attached(world), world.backendsOf(EDGE)], [1, ['default-app-80']]);
    assert.deepEqual(world.reasons('HTTPRoute team/stranger'), ['NotAttached']);
  });

  it("follows a namespace's labels", () => {
    const selector = { matchExpressions: [{ key: 'tier', operator: 'In', values: ['web'] }] };
    const labelled = (tier: string) => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: 'team', labels: { tier } },
    });
    const world = withEdge({ allowedRoutes: { namespaces: { from: 'Selector', selector } } }).apply(http('team/shop'));
    assert.deepEqual(
      ['db', 'web', 'db'].map((tier) => attached(world.apply(labelled(tier)))),
      [0, 1, 0],
    );
  });

  it('of one more route translates no other again', () => {
    const world = withEdge(FROM_ALL).apply(
      ...Array.from({ length: 50 }, (_, at) => http(`r${at}`, { hostnames: [`h${at}.test`] })),
    );
    const work = () => {
      world.graph.settle();
      const statistics = world.graph.statistics();
      return statistics['translated httpRoutes'].computations + statistics.servedNames.computations;
    };
    const before = work();
    world.apply(http('new', { hostnames: ['new.test'] }));
    assert.deepEqual([work() - before, attached(world)], [2, 51]);
  });
});

describe('a backend', () => {
  const verdictOn = (world: GatewayWorld, reference: object) =>
    world.apply(http('shop', { rules: [{ backendRefs: [reference] }] })).routeConditions('default/shop')[0][1];

  it('in another namespace needs a grant, and goes with it', () => {
    const grant = referenceGrant('team/for-shop', 'HTTPRoute', 'default', { kind: 'Service' });
    const world = withEdge()
      .service('api', ['10.0.0.2'], 'team')
      .apply(referenceGrant('team/other', 'HTTPRoute', 'default', { kind: 'Service', name: 'other' }));
    const state = () => [verdictOn(world, backendRef('team/api')), world.backendsOf(EDGE)];
    assert.deepEqual(state(), ['!ResolvedRefs:RefNotPermitted', []]);
    world.apply(grant);
    assert.deepEqual(state(), ['ResolvedRefs', ['team-api-80']]);
    world.remove(grant);
    assert.deepEqual(state(), ['!ResolvedRefs:RefNotPermitted', []]);
  });

  it("is a Service, by the Service's own port, and no alias of another", () => {
    const spec = { type: 'ExternalName', externalName: 'api.team.svc.cluster.local' };
    const world = withEdge().apply({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'alias' }, spec });
    assert.equal(verdictOn(world, backendRef('app', { port: 8080 })), '!ResolvedRefs:BackendNotFound');
    assert.equal(verdictOn(world, backendRef('app', { kind: 'Bucket' })), '!ResolvedRefs:InvalidKind');
    assert.equal(verdictOn(world, backendRef('alias')), '!ResolvedRefs:InvalidKind');
  });
});

it('a rule that cannot be served is told of, and the route is accepted while another can', () => {
  const badRules = [
    { matches: [{ path: { type: 'RegularExpression', value: '/a)|(/b' } }] },
    { matches: [{ path: { type: 'Glob', value: '/*' } }] },
    { matches: [prefix('/a')], filters: [{ type: 'ExternalAuth' }] },
    {
      matches: [prefix('/a')],
      filters: [filter('ResponseHeaderModifier', { set: [{ name: 'a', value: 'b\r\nc: d' }] })],
    },
  ];
  for (const bad of badRules) {
    const world = withEdge().apply(http('all', { rules: [bad] }), http('part', { rules: [bad, ruleTo('app')] }));
    assert.deepEqual(world.routeConditions('default/all'), [['!Accepted:UnsupportedValue', 'ResolvedRefs']]);
    assert.deepEqual(world.routeConditions('default/part'), [[...FINE, 'PartiallyInvalid:UnsupportedValue']]);
    assert.equal(attached(world), 1);
  }
});

it("a route whose parts multiply beyond the limit is refused, and its neighbour's stays", () => {
  const sixteen = <T>(make: (at: number) => T) => Array.from({ length: 16 }, (_, at) => make(at));
  const backendRefs = sixteen((at) => backendRef(`missing-${at}`));
  const rules = sixteen((rule) => ({ matches: sixteen((at) => prefix(`/${rule}/${at}`)).slice(8), backendRefs }));
  const world = withEdge().apply(http('huge', { hostnames: sixteen((at) => `h${at}.test`), rules }), http('small'));
  assert.equal(world.routeConditions('default/huge')[0][0], '!Accepted:UnsupportedValue');
  assert.deepEqual(world.routeConditions('default/small'), [FINE]);
});

describe('a BackendTLSPolicy', () => {
  const policy = (name: string, day: number) =>
    backendTlsPolicy(
      name,
      'app',
      { hostname: `${name}.test`, caCertificateRefs: [coreRef('ConfigMap', 'ca')] },
      { creationTimestamp: `2026-01-0${day}T00:00:00Z` },
    );
  const ca = caConfigMap('ca', authority('pods').cert);
  const tlsOf = (world: GatewayWorld, fleet: string) =>
    [...world.model.backends.values()]
      .filter(({ fleets }) => fleets.includes(fleet))
      .map(({ settings }) => settings.tls);
  const conditionsOf = (world: GatewayWorld, name: string) =>
    world
      .status('backendTlsPolicies', `default/${name}`)
      ?.ancestors.map(({ conditions }) => spellConditions(conditions));

  it('has a status once a route uses its Service, and the oldest applies', () => {
    const world = withEdge().apply(ca, policy('newer', 2), policy('older', 1));
    assert.equal(conditionsOf(world, 'older'), undefined);
    world.apply(http('shop'));
    assert.deepEqual(conditionsOf(world, 'older'), [FINE]);
    assert.deepEqual(conditionsOf(world, 'newer'), [['!Accepted:Conflicted', 'ResolvedRefs']]);
    assert.equal(tlsOf(world, EDGE)[0].serverName, 'older.test');
    assert.deepEqual(tlsOf(world.remove(ca), EDGE), []);
  });

  it("never gives one Gateway's key to another", () => {
    const pairs = { edge: selfSigned(['edge.test']), other: selfSigned(['other.test']) };
    const world = new GatewayWorld().apply(
      ca,
      policy('tls', 1),
      http('shop', { parents: Object.keys(pairs).map((name) => parentRef(name)) }),
    );
    for (const [name, pair] of Object.entries(pairs)) {
      const tls = { backend: { clientCertificateRef: coreRef('Secret', name) } };
      world.apply(tlsSecretObject('default', name, pair), gateway(name, [listener('web', 'HTTP', 80)], { tls }));
    }
    for (const [name, { key }] of Object.entries(pairs)) {
      assert.deepEqual(
        tlsOf(world, `default/${name}`).map(({ identity }) => identity.key),
        [key],
      );
    }
  });
});

describe('an invalid rule', () => {
  const badHeader = filter('RequestHeaderModifier', { set: [{ name: 'Connection', value: 'close' }] });
  const guard = filter('ExtensionRef', { group: 'other.test', kind: 'Guard', name: 'guard' });
  const statusesOf = (world: GatewayWorld) =>
    [...world.model.hosts.values()]
      .flatMap(({ routes }) => routes.filter(({ origin }) => origin?.object.key === 'default/odd'))
      .map(({ action }) => action.status ?? 'forward');

  it('serves none of its matches if one of them is invalid', () => {
    const matches = [prefix('/good'), { path: { type: 'RegularExpression', value: '(' } }];
    const world = withEdge().apply(http('odd', { rules: [ruleTo('app', '/', { matches }), ruleTo('app', '/other')] }));
    assert.deepEqual(statusesOf(world).sort(), [500, 'forward']);
  });

  it('takes no requests in a route that is not accepted, unless that may have a guard', () => {
    const withFilters = (...filters: object[]) =>
      withEdge().apply(http('odd', { rules: [ruleTo('app', '/api', { filters })] }));
    assert.deepEqual(statusesOf(withFilters(badHeader)), []);
    assert.deepEqual(statusesOf(withFilters(badHeader, guard)), [500]);
  });
});

it('a selector lets in no namespace whose labels are not known yet', () => {
  const selector = { matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['untrusted'] }] };
  const world = withEdge({ allowedRoutes: { namespaces: { from: 'Selector', selector } } }).apply(http('web'));
  assert.equal(attached(world), 0);
  world.objects.namespaces.set('default', { labels: {} });
  assert.equal(attached(world), 1);
});

it('an accepted route that gets no traffic is told why, as is a policy whose Service is missing', () => {
  const tcp = (name: string) =>
    routeObject('TCPRoute', name, { parents: EDGE, rules: [{ backendRefs: [backendRef('app')] }] });
  const listeners = [
    listener('any', 'HTTP', 80),
    listener('shop', 'HTTP', 80, { hostname: 'shop.test' }),
    listener('db', 'TCP', 5432),
  ];
  const world = new GatewayWorld().apply(
    gateway('edge', listeners),
    http('shadowed', { parents: [parentRef(EDGE, { sectionName: 'any' })], hostnames: ['shop.test'] }),
    http('served', { hostnames: ['shop.test'] }),
    tcp('first'),
    tcp('second'),
    backendTlsPolicy('misspelt', 'ap', { hostname: 'app.test', wellKnownCACertificates: 'System' }),
  );
  const told = [...world.model.problems.entries()].filter(([owner]) => !owner.startsWith('ConfigMap'));
  assert.deepEqual(Object.fromEntries(told.map(([owner, [{ reason }]]) => [owner, reason])), {
    'HTTPRoute default/shadowed': 'Overridden',
    'TCPRoute default/second': 'Overridden',
    'BackendTLSPolicy default/misspelt': 'MissingService',
  });
});
