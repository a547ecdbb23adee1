import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { commonRanges, parseRange } from '../../../src/route-parts/ranges.ts';
import { authority } from '../../rig/certificates.ts';
import { gateway, listener, prefix, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { ingressObject } from '../../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject, policyTarget } from '../../rig/route-policies.ts';
import { GatewayWorld } from '../gateway/fixture.ts';

const EXTERNAL = { externalAuth: { url: 'http://auth.default.svc/' } };
const OFFICE = { addresses: { allow: ['10.0.0.0/8'] } };
const ON_GATEWAY = { targetRefs: [policyTarget('edge')] };

/** The route `web` names those of the policies that have no targets. Each policy is newer than the one before. */
function withPolicies(specs: Record<string, object>, rule = {}): GatewayWorld {
  const named = Object.keys(specs).filter((name) => !('targetRefs' in specs[name]));
  const policies = Object.entries(specs).map(([name, spec], at) => {
    const policy = policyObject(name, spec);
    return { ...policy, metadata: { ...policy.metadata, creationTimestamp: new Date(at * 1000).toISOString() } };
  });
  const rules = [ruleTo('app', '/', { ...namingPolicies(...named), ...rule })];
  return new GatewayWorld({ clusterDomain: 'cluster.local' }).apply(
    gateway('edge', [listener('http', 'HTTP', 80)]),
    routeObject('HTTPRoute', 'web', { parents: 'edge', hostnames: ['a.test'], rules }),
    ...policies,
  );
}

const firstRoute = ({ model }: GatewayWorld) =>
  [...model.hosts.values()].find(({ name }) => name === 'a.test').routes[0];

function outcomeIn(world: GatewayWorld): number | string {
  const { action } = firstRoute(world);
  return action.kind === 'reply' ? action.status : action.kind;
}

describe('a broken policy', () => {
  const set = (name: string, value?: string) => [{ action: 'Set', name, value }];
  const FAULTS: [spec: object, field: string, message: RegExp, fix: RegExp][] = [
    [{ addresses: {} }, 'addresses', /lists no address/, /Add allow/],
    [{ addresses: { deny: ['::1', '1.2.3'] } }, 'addresses.deny[1]', /not an IP address/, /10\.0\.0\.0\/8/],
    [
      { basicAuth: { secretRef: { name: 'no' } } },
      'basicAuth.secretRef',
      /default\/no, which does not exist/,
      /Create/,
    ],
    [{ basicAuth: { secretRef: { name: 'no', namespace: 'b' } } }, 'basicAuth.secretRef', /no ReferenceGrant/, /in b/],
    [{ basicAuth: { secretRef: { name: 'blank' } } }, 'basicAuth.secretRef', /default\/blank/, /htpasswd/],
    [{ clientCertificate: { caSecretRef: { name: 'blank' } } }, 'clientCertificate.caSecretRef', /ca\.crt/, /./],
    [{ externalAuth: { url: 'http://a.test%{query}' } }, 'externalAuth.url', /fixed host/, /http:\/\//],
    [{ externalAuth: { url: 'http://a.b.svc.cluster.local./' } }, 'externalAuth.url', /no ReferenceGrant/, /in b/],
    [{ mirror: { url: 'http://pod.a.B.svc/' } }, 'mirror.url', /no ReferenceGrant/, /in b/],
    [
      { fallback: { backendRef: { name: 'a', namespace: 'b', port: 80 } } },
      'fallback.backendRef',
      /ReferenceGrant/,
      /in b/,
    ],
    [{ requestHeaders: set('X-Portico-Scope', 'a') }, 'requestHeaders[0].name', /keeps for itself/, /Leave/],
    [{ responseHeaders: set('a') }, 'responseHeaders[0]', /no value/, /Remove/],
    [{ conditions: [{ value: '%{path}', matches: '(' }] }, 'conditions[0].matches', /regex/, /RE2/],
    [{ conditions: [{ value: '%{cookie.a}', negate: true }] }, 'conditions[0]', /negation/, /opposite/],
    [{ requestBody: { buffering: 'Always' } }, 'requestBody', /needs a limit/, /16Mi/],
    [{ rewrite: { path: 'a' } }, 'rewrite.path', /absolute/, /slash/],
    [{ timeouts: { connect: '0s' } }, 'timeouts.connect', /no time/, /1ms/],
    [{ backendTLS: { verifyName: 'a.test' } }, 'backendTLS', /no CA/, /secretRef/],
    [{ ...ON_GATEWAY, respond: { status: 200 } }, 'respond', /targetRefs/, /of its own/],
    [{ ...ON_GATEWAY, newGuard: {} }, 'newGuard', /unknown field/, /Correct/],
  ];
  for (const [spec, field, message, fix] of FAULTS) {
    it(`closes its routes, and names the fault: ${JSON.stringify(spec)}`, () => {
      const world = withPolicies({ bad: spec }).secret('default/blank', {});
      const [problem, ...more] = world.problems('RoutePolicy default/bad');
      assert.deepEqual([problem.field, more], [`spec.${field}`, []]);
      assert.match(problem.message, message);
      assert.match(problem.fix, fix);
      assert.equal(outcomeIn(world), 500);
      assert.match(world.messages('HTTPRoute default/web').join(), /RoutePolicy default\/bad cannot be used/);
    });
  }

  it('opens them once its Secret has come, and closes them when it is deleted', () => {
    const spec = { basicAuth: { secretRef: { name: 'users' } } };
    const world = withPolicies({ login: spec });
    assert.equal(outcomeIn(world), 500);
    world.secret('default/users', { auth: 'ada:{PLAIN}a' });
    assert.ok(firstRoute(world).access.basic);
    assert.equal(outcomeIn(world.remove(policyObject('login', spec))), 500);
    assert.deepEqual(world.routeConditions('default/web'), [['Accepted', '!ResolvedRefs:PolicyNotFound']]);
  });
});

describe('several policies on a rule', () => {
  const hsts = (strictTransportSecurity: string) => ({ strictTransportSecurity });
  const onListener = { targetRefs: [policyTarget('edge', { sectionName: 'http' })] };

  it("take a setting from the rule's last, or the listener's, or the Gateway's oldest", () => {
    const specs = Object.entries({
      old: { ...hsts('old'), ...ON_GATEWAY },
      new: { ...hsts('new'), ...ON_GATEWAY },
      listener: { ...hsts('listener'), ...onListener },
      first: hsts('first'),
      last: hsts('last'),
    });
    const winners = [2, 3, 4, 5].map(
      (count) => firstRoute(withPolicies(Object.fromEntries(specs.slice(0, count)))).hsts,
    );
    assert.deepEqual(winners, ['old', 'listener', 'first', 'last']);
  });

  it('each list the fields that hold', () => {
    const world = withPolicies({ wide: { ...OFFICE, ...hsts('a'), ...ON_GATEWAY }, own: { ...OFFICE, ...hsts('b') } });
    assert.deepEqual(firstRoute(world).policies, [
      { key: 'default/wide', fields: ['addresses'] },
      { key: 'default/own', fields: ['addresses', 'strictTransportSecurity'] },
    ]);
  });

  it("let the Gateway's owner say where clients come from, and not the rule's", () => {
    const trusting = (range: string) => ({ clientAddress: { trustedProxies: [range] } });
    const world = withPolicies({
      proxies: { ...trusting('10.1.0.0/16'), ...ON_GATEWAY },
      office: { ...OFFICE, ...ON_GATEWAY },
      own: trusting('0.0.0.0/0'),
    });
    assert.deepEqual(firstRoute(world).clientSource.proxies, [parseRange('10.1.0.0/16')]);
  });

  it('admit only the addresses that are in all their lists', () => {
    const [left, right] = [
      ['10.0.0.0/8', '11.1.0.0/16', '::/0'],
      ['10.2.0.0/16', '11.0.0.0/8', '12.0.0.1'],
    ];
    const common = commonRanges(left.map(parseRange), right.map(parseRange));
    assert.deepEqual(common, ['11.1.0.0/16', '10.2.0.0/16'].map(parseRange));
  });

  const lenient = { ...EXTERNAL, admit: 'AnyGuard' };
  const certified = { clientCertificate: { caSecretRef: { name: 'ca' }, mode: 'Unverified', admitsPlainHTTP: true } };
  const CLASHES: [Record<string, object>, number, RegExp][] = [
    [{ a: lenient, b: lenient }, 0, /each have admit: AnyGuard/],
    [{ a: OFFICE, b: { conditions: [{ value: '%{user}' }] } }, 1, /only on the shared Gateway/],
    [Object.fromEntries([...'abcdefghijklmnop'].map((name) => [name, certified])), 3, /has a clientCertificate/],
  ];
  for (const [specs, at, message] of CLASHES) {
    it(`close it, and name the filter: ${message.source}`, () => {
      const world = withPolicies(specs).secret('default/ca', { 'ca.crt': authority('clients').cert });
      const [problem] = world.problems('HTTPRoute default/web');
      assert.deepEqual([outcomeIn(world), problem.field], [500, `spec.rules[0].filters[${at}].extensionRef`]);
      assert.match(problem.message, message);
    });
  }

  it('leave none of its requests to a wider route when they make it too large', () => {
    const allow = Array.from({ length: 10_000 }, (_, at) => `10.0.${at >> 8}.${at & 255}`);
    const matches = Array.from({ length: 40 }, (_, at) => prefix(`/admin/${at}`));
    const world = withPolicies({ large: { addresses: { allow, deny: allow } } }, { matches });
    world.apply(routeObject('HTTPRoute', 'wide', { parents: 'edge', hostnames: ['a.test'], rules: [ruleTo('app')] }));
    assert.match(world.messages('HTTPRoute default/web').join(), /too large/);
    assert.equal(outcomeIn(world), 500);
  });
});

describe('an Ingress that names policies', () => {
  const CLOSED: [names: string, annotations: Record<string, string>, RegExp][] = [
    ['', {}, /not a list of RoutePolicies/],
    ['other/office', {}, /not a list of RoutePolicies/],
    [Array(17).fill('office').join(), {}, /not a list of RoutePolicies/],
    ['office, absent', {}, /default\/absent does not exist/],
    ['answer', {}, /has respond, which is only for Gateway API/],
    ['lenient', { 'allowlist-source-range': '10.0.0.0/8' }, /AnyGuard cannot be combined/],
  ];
  for (const [names, annotations, message] of CLOSED) {
    it(`answers 503 for "${names.slice(0, 20)}"`, () => {
      const world = new GatewayWorld().apply(
        policyObject('office', OFFICE),
        policyObject('answer', { respond: { status: 200 } }),
        policyObject('lenient', { ...EXTERNAL, admit: 'AnyGuard' }),
        annotatedWith(ingressObject({ name: 'web', host: 'a.test', service: 'app', annotations }), names),
      );
      const [problem] = world.problems('Ingress default/web');
      assert.deepEqual([outcomeIn(world), problem.field], [503, 'metadata.annotations[portico.dev/policy]']);
      assert.match(problem.message, message);
    });
  }
});
