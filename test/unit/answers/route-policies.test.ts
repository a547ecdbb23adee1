// What check, list, explain and the page say of RoutePolicies.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { runCheck } from '../../../src/answers/check/run.ts';
import { explain } from '../../../src/answers/explain/explain.ts';
import { parseQuestion } from '../../../src/answers/explain/question.ts';
import { sectionsOf } from '../../../src/answers/explain/sections.ts';
import { runList } from '../../../src/answers/list/run.ts';
import { fileOf } from '../../rig/answers.ts';
import { NO_FLAGS } from '../../rig/check.ts';
import { gateway, listener, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { ingressObject, serviceObject } from '../../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject, policyTarget } from '../../rig/route-policies.ts';
import { GatewayWorld } from '../gateway/fixture.ts';
import { rowsOf, sourceOf } from '../web/fixture.ts';

const edge = gateway('edge', [listener('web', 'HTTP', 80)]);
const app = serviceObject({ namespace: 'default', name: 'app', portName: 'http', port: 80, targetPort: 8080 });
const route = (name: string, ...policies: string[]) =>
  routeObject('HTTPRoute', name, {
    parents: 'edge',
    hostnames: [`${name}.test`],
    rules: [ruleTo('app', '/', namingPolicies(...policies))],
  });
const ingress = (policies: string) =>
  annotatedWith(ingressObject({ name: 'old', host: 'old.test', service: 'app' }), policies);
const OFFICE = { addresses: { allow: ['10.0.0.0/8'] } };
const PASSWORD = { basicAuth: { secretRef: { name: 'users' } } };
const BROKEN = { addresses: { allow: ['10.0.0.0/8', '10.0.0.300'] } };

const MIXED = [
  ...[edge, app, route('shop', 'office'), route('admin', 'broken'), ingress('office')],
  policyObject('office', OFFICE),
  policyObject('broken', BROKEN),
  policyObject('spare', OFFICE),
  policyObject('typo', { ...OFFICE, targetRefs: [policyTarget('egde')] }),
  policyObject('wide', { ...OFFICE, targetRefs: [policyTarget('edge'), policyTarget('edge', { sectionName: 'tls' })] }),
];

async function check(objects: object[]) {
  const { json, text, exitCode } = await runCheck([fileOf(objects)], {}, NO_FLAGS);
  const faults = json.objects.flatMap(({ name, findings }) =>
    findings.map((one) => `${name} ${one.severity} ${one.reason}`),
  );
  return { json, text: text(), exitCode, faults };
}

describe('check', () => {
  it("predicts each policy's status, and tells of those that hold for nothing", async () => {
    const { json, text, faults } = await check(MIXED);
    assert.deepEqual(faults.slice(-4), [
      'default/broken error InvalidValue',
      'default/spare warning UnusedPolicy',
      'default/typo warning MissingTarget',
      'default/wide error MissingPort',
    ]);
    assert.match(
      text,
      /RoutePolicy default\/office.*\n.*for HTTPRoute default\/shop: Accepted=True\n.*for Ingress default\/old/,
    );
    assert.match(text, /yaml:\d+ +spec\.addresses\.allow\[1\].*\n.*\n.*\n.*admin: Accepted=False \(Invalid\)/);
    assert.match(text, /Did you mean edge\?/);
    const broken = json.objects.find(({ name }) => name === 'default/broken');
    assert.ok(broken.findings[0].line > broken.line);
  });

  it('takes a policy that is not in the files for a warning', async () => {
    const { faults, text } = await check([
      edge,
      app,
      route('shop', 'ofice'),
      ingress('ofice,office'),
      policyObject('office', OFFICE),
    ]);
    assert.deepEqual(faults, ['default/old warning MissingPolicy', 'default/shop warning MissingPolicy']);
    assert.match(text, /Did you mean office\?/);
  });

  it('takes a Secret that is not in the files for a warning, and for no fault of the routes', async () => {
    const { faults, exitCode } = await check([
      edge,
      app,
      route('shop', 'staff'),
      ingress('staff'),
      policyObject('staff', PASSWORD),
    ]);
    assert.deepEqual([exitCode, faults], [0, ['default/staff warning MissingSecret']]);
  });
});

it('list shows each policy, and what it is attached to', async () => {
  const { json, text } = await runList([fileOf(MIXED)], {}, NO_FLAGS);
  assert.deepEqual(
    json.policies.map(({ name, state }) => `${name} ${state}`),
    ['broken broken', 'office accepted', 'spare unused', 'typo unused', 'wide partial'].map((row) => `default/${row}`),
  );
  assert.match(text(), /^default\/office +addresses +HTTPRoute default\/shop, Ingress default\/old +accepted$/m);
  assert.match(text(), /^5 RoutePolicies: 1 broken, 2 unused\.$/m);
});

const HASH = `{SHA}${'B'.repeat(27)}=`;

function layeredWorld(own: object, platform = {}) {
  return new GatewayWorld()
    .secret('default/users', { auth: `ada:${HASH}` })
    .apply(
      ...[edge, route('shop', 'team'), ingress('team')],
      policyObject('team', own),
      policyObject('platform', { targetRefs: [policyTarget('edge')], ...OFFICE, ...platform }),
    );
}

function explained(world: GatewayWorld, clientAddress: string, url = 'http://shop.test/') {
  world.graph.settle();
  const explanation = explain(sourceOf(world).routing, parseQuestion({ url, clientAddress }));
  const lines = Object.fromEntries(sectionsOf(explanation).map(({ title, lines }) => [title, lines]));
  return { ...explanation, lines };
}

describe('explain', () => {
  it("names the policy beside each check, and lets no route's policy lift a Gateway's", () => {
    const world = layeredWorld({
      addresses: { allow: ['10.1.0.0/16', '192.0.2.0/24'] },
      ...PASSWORD,
      admit: 'AnyGuard',
    });
    assert.deepEqual(explained(world, '192.0.2.1').lines.Checks, [
      'failed: 192.0.2.1 is in no allowed range (RoutePolicy default/platform)',
    ]);
    assert.equal(explained(world, '10.1.0.1').outcome.kind, 'forward');
    const { checks, outcome } = explained(world, '10.2.0.1');
    assert.deepEqual(
      [outcome.status, ...checks.map(({ kind, result, policies }) => `${kind} ${result} ${policies}`)],
      [401, 'addresses passed default/platform', 'addresses failed default/team', 'basic-auth failed default/team'],
    );
  });

  it("meets the Gateway's login first, and sends the client to that one's sign-in", () => {
    const externalAuth = { url: 'http://auth.test/', signInURL: 'https://platform.test/' };
    const world = layeredWorld({ externalAuth: { url: 'http://team.test/' } }, { ...PASSWORD, externalAuth });
    const { checks, outcome } = explained(world, '10.0.0.1');
    assert.deepEqual([checks.at(-1).policies, outcome.location], [['default/platform'], 'https://platform.test/']);
  });

  it('gives every other field to the nearest policy that has it', () => {
    const world = layeredWorld(
      { requestBody: { maxSize: '1Ki' } },
      { requestBody: { maxSize: '1Mi' }, responseRate: '1Mi' },
    );
    assert.deepEqual(explained(world, '10.0.0.1').lines.Policies, [
      'default/platform sets addresses, responseRate',
      'default/team sets requestBody',
    ]);
  });

  it('tells why a policy has closed a route or an Ingress', () => {
    const world = layeredWorld(BROKEN);
    for (const [url, status] of Object.entries({ 'http://shop.test/': 500, 'http://old.test/': 503 })) {
      const { outcome, lines } = explained(world, '10.0.0.1', url);
      assert.equal(outcome.status, status);
      assert.match(lines.Problems.join('\n'), /RoutePolicy default\/team, spec\.addresses\.allow\[1\]/);
    }
  });
});

describe('the page', () => {
  it("shows a row's policies and all their guards, and none of their secrets", async () => {
    const requestHeaders = [{ action: 'Set', name: 'X-Key', value: 'hidden-value' }];
    const world = layeredWorld({ externalAuth: { url: 'http://team.test/' }, requestHeaders }, PASSWORD);
    world.graph.settle();
    const [row, ...others] = await rowsOf(world, 'routes', 'routepolicy:default/platform');
    assert.deepEqual([row.host, others], ['shop.test', []]);
    assert.deepEqual(row.features.slice(0, 3), ['IP list', 'basic auth', 'external auth']);
    assert.deepEqual(row.policies[0], { name: 'default/platform', fields: ['addresses', 'basicAuth'] });
    assert.doesNotMatch(JSON.stringify([row, explained(world, '10.0.0.1')]), /hidden-value|BBBB/);
  });

  it('finds the rows that a broken policy closes', async () => {
    const world = layeredWorld(BROKEN);
    world.graph.settle();
    const rows = await rowsOf(world, 'routes', 'routepolicy:default/team');
    assert.deepEqual(
      [...new Set(rows.map(({ host, cases }) => `${host} ${cases[0].status}`))],
      ['old.test 503', 'shop.test 500'],
    );
  });
});
