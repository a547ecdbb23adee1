import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { renderResources } from '../../../src/envoy/resources.ts';
import { envoyRoutesOf, partOf, scopeOf } from '../../../src/envoy/routes/scope.ts';
import { DEFAULT_MAX_BODY_BYTES } from '../../../src/ingress/features/body.ts';
import { prefixCutter } from '../../../src/ingress/limits/closed-prefixes.ts';
import { MAX_INGRESS_WEIGHT } from '../../../src/ingress/limits/limits.ts';
import { matchesPath } from '../../../src/model/match.ts';
import { foremost } from '../../../src/model/problem.ts';
import { ROUTE_WEIGHT, weightOf } from '../../../src/model/weight.ts';
import { encodeResource, placedIn } from '../../../src/xds/resource.ts';
import { World } from '../ingress/fixture.ts';
import { LARGE_REFERENCES } from './large-references.ts';
import { REFUSED, REFUSED_IN_PART, SERVED, type Tenant, times } from './worst-cases.ts';

const TENANT = 'Ingress default/web';
const NEIGHBOUR = 'Ingress default/neighbour';

/** The tenant shares a.test with an older neighbour, whose `/` would take whatever fell through. */
function beside({ ingress, prepare }: Tenant): World {
  const world = new World().service('app').ingress({ name: 'neighbour', paths: ['/', '/neighbour'] });
  prepare?.(world);
  return world.ingress(ingress);
}

/** The Ingress of the last route for the first path that matches, and `forward` or its status. */
function outcomeAt(world: World, path: string, host = 'a.test'): string {
  const { routes } = world.host(host);
  const first = routes.find((route) => matchesPath(route.path, path));
  const { labels, action } = routes.findLast((route) => route.path === first?.path) ?? assert.fail('no route');
  return `${labels.ingress} ${action.kind === 'reply' ? action.status : action.kind}`;
}

function weightOfModel({ model }: World): number {
  const routes = [...model.hosts.values()].flatMap((host) => host.routes);
  return routes.length * ROUTE_WEIGHT + weightOf(routes);
}

describe('a large but real Ingress is served:', () => {
  for (const [name, tenant] of Object.entries(SERVED)) {
    it(name, () => {
      const world = beside(tenant);
      assert.deepEqual(world.messages(), []);
      const own = world
        .host()
        .routes.filter(({ labels, action }) => labels.ingress === 'web' && action.kind === 'forward');
      assert.ok(own.length >= (tenant.ingress.paths?.length ?? 1));
    });
  }
});

describe('an Ingress beyond a limit is closed, alone and cheaply:', () => {
  const FIRST_PATHS: Record<string, string> = {
    'rewrites times paths': '/ap0',
    'unclosed classes': '/p0/',
    'look-arounds': `/p0${'/a'.repeat(500)}`,
  };
  for (const [name, tenant] of Object.entries(REFUSED)) {
    it(name, () => {
      const world = beside(tenant);
      assert.ok(world.reasons(TENANT).includes('TooLarge'), world.messages(TENANT)[0]);
      assert.deepEqual(world.messages(NEIGHBOUR), []);
      assert.equal(outcomeAt(world, FIRST_PATHS[name] ?? '/p0'), 'web 503');
      assert.equal(outcomeAt(world, '/neighbour'), 'neighbour forward');
      assert.ok(world.host().routes.every(({ labels, action }) => labels.ingress !== 'web' || action.kind === 'reply'));
      assert.ok(weightOfModel(world) < MAX_INGRESS_WEIGHT);
    });
  }

  it('with one route, where it has a host to itself, and until it shrinks', () => {
    const world = new World().service('app').ingress(REFUSED['20,000 paths']?.ingress);
    assert.equal(world.host().routes.length, 1);
    assert.equal(outcomeAt(world, '/p19999'), 'web 503');
    assert.equal(outcomeAt(world.ingress({ paths: ['/p1'] }), '/p1'), 'web forward');
  });

  it("but its host's client certificates are still asked of its neighbours", () => {
    const { ingress, prepare } = LARGE_REFERENCES['a CA bundle at the limit'];
    const annotations = { 'auth-tls-secret': 'large' };
    const world = beside({ prepare, ingress: { ...ingress, paths: times(4000, (at) => `/p${at}`), annotations } });
    assert.ok(world.routes().some((route) => route.includes('400')));
    assert.equal(world.handshake()?.kind === 'terminate' && 'clientCa' in world.handshake(), true);
  });

  it("and no prefix that stands for its paths takes in a neighbour's", () => {
    const paths = fc.array(fc.stringMatching(/^\/[ab/]{0,6}$/), { maxLength: 12 });
    const property = fc.property(paths, paths, (stems, others) => {
      const own = stems.flatMap((stem) => times(400, (index) => `${stem}${index}`));
      const cut = prefixCutter(own, others);
      for (const path of own) {
        const prefix = cut(path);
        assert.ok(path.startsWith(prefix));
        assert.ok(!others.some((other) => other.startsWith(prefix)), prefix);
        assert.ok(others.every((other) => !path.startsWith(other) || other.length < prefix.length));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

describe('a limit closes no more than it must:', () => {
  for (const name of ['a regex that repeats', 'a path of a megabyte'] as const) {
    it(`${name} closes the prefix of its path`, () => {
      const world = beside(REFUSED_IN_PART[name]);
      assert.equal(world.reasons(TENANT)[0], 'TooLarge');
      assert.deepEqual([outcomeAt(world, '/p0/a'), outcomeAt(world, '/other')], ['web 503', 'neighbour forward']);
    });
  }

  it('too many aliases close themselves, and not their host', () => {
    const world = beside(REFUSED_IN_PART['aliases times paths']);
    assert.deepEqual(
      world.problems().map(({ field, reason }) => [field.replace(/.*\//, ''), reason]),
      [['server-alias]', 'TooLarge']],
    );
    assert.deepEqual([outcomeAt(world, '/p1'), outcomeAt(world, '/p1', 'h7.test')], ['web forward', 'web 503']);
    assert.equal(world.host('h7.test').routes.length, 1);

    const wildcards = beside(REFUSED_IN_PART['wildcard aliases times paths']);
    assert.deepEqual([wildcards.reasons(), outcomeAt(wildcards, '/p1')], [['TooLarge'], 'web forward']);
    assert.equal(wildcards.host('_').routes.filter(({ action }) => action.status === 503).length, 1000);
  });

  for (const name of ['host headers times hosts', 'host branches times paths', 'host headers times paths'] as const) {
    it(`${name} close the host that the snippet guards, and its owner is blamed`, () => {
      const world = beside(REFUSED_IN_PART[name]);
      assert.deepEqual([world.reasons(TENANT), world.reasons(NEIGHBOUR)], [['TooLarge'], ['RoutesClosed']]);
      assert.equal(world.host().routes.length, 1);
    });
  }

  it('a snippet that repeats the paths is not blamed for a neighbour that is too large itself', () => {
    const world = beside(REFUSED['ranges times paths'] as Tenant);
    const annotations = { 'server-snippet': 'if ($http_x = a) { set $a b; }' };
    world.ingress({ name: 'neighbour', paths: ['/neighbour'], annotations });
    assert.deepEqual([world.reasons(TENANT), world.reasons(NEIGHBOUR)], [['TooLarge'], []]);
    assert.equal(outcomeAt(world, '/neighbour'), 'neighbour forward');
  });

  it('a list or a value that is too long counts as invalid', () => {
    const annotations = {
      'denylist-source-range': times(10_001, () => '::1').join(),
      'cors-allow-origin': '*,'.repeat(501),
    };
    const world = beside({ ingress: { paths: ['/p0'], annotations } });
    assert.match(world.messages().join(), /more than 500 items.*most restrictive.*more than 10000 items.*closed/);
    assert.match(
      world
        .settings({ 'hide-headers': 'a'.repeat(300_000) })
        .messages('ConfigMap default/settings')
        .join(),
      /longer than 262144/,
    );
  });
});

describe('a large object that an Ingress refers to', () => {
  const messagesOf = (name: keyof typeof LARGE_REFERENCES): string[] => beside(LARGE_REFERENCES[name]).messages();

  it('is refused unread if it has too many certificates', () => {
    assert.match(messagesOf('a chain of a megabyte').join(), /more than 32 certificates in tls\.crt/);
    assert.match(messagesOf('a CA bundle of a megabyte').join(), /more than 250 certificates in ca\.crt.*closed/);
    assert.deepEqual(messagesOf('a CA bundle at the limit'), []);
  });

  it('has only its gravest problems announced', () => {
    const problems = beside(LARGE_REFERENCES['3,000 missing Services']).problems(TENANT);
    const announced = foremost(problems.toReversed());
    assert.deepEqual([problems.length, announced.length, announced[0]?.reason], [3000, 100, 'Conflict']);
  });

  it('gives a bounded number of problems', () => {
    assert.equal(messagesOf('20,000 unknown annotations').filter((text) => text.includes('annotation')).length, 101);
    assert.match(messagesOf('100,000 unknown settings').join(), /Further ones are not listed/);
    assert.match(messagesOf('100,000 TCP services').join(), /more than 2000 entries/);
  });
});

it('a large host of regexes is rendered in batches, to the same bytes, and an edit renders only its own batch', () => {
  const world = new World();
  const resources = renderResources(world.graph, world.translation.model, { sidecarPort: 9902 }, encodeResource);
  const paths = times(1500, (index) => ({ path: `/p${1000 + index}`, service: 'app' }));
  const batchesRendered = (): number | undefined => {
    const host = world.ingress({ paths, annotations: { 'use-regex': true } }).host();
    const routes = envoyRoutesOf(host, { withLabels: false, defaultMaxBodyBytes: DEFAULT_MAX_BODY_BYTES });
    const batched = [...placedIn(resources)].find(({ name }) => name === 'a.test');
    assert.ok(batched?.resource.bytes === encodeResource('scopes', scopeOf(host, [partOf({ host, routes })])).bytes);
    return world.graph.statistics().renderedRouteBatches?.computations;
  };
  world.service('app').service('next');
  const atFirst = batchesRendered() ?? 0;
  assert.ok(atFirst >= 3);
  paths[700] = { path: '/p1700', service: 'next' };
  assert.equal(batchesRendered(), atFirst + 1);
});

it('a large host is built with a pause after each path', () => {
  const world = new World().service('app').ingress(SERVED['2,000 paths']?.ingress);
  assert.ok([...world.graph.batch()].length > 2000);
});
