// The CRD of RoutePolicy: what the API server makes of it, and its life with the chart. The tests build on each other.

import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { before, describe, it } from 'node:test';
import { ROUTE_POLICY_KIND } from '../../../src/objects/route-policy/kind.ts';
import { apply, call, get, pathOf, remove } from '../../rig/api.ts';
import { startCluster } from '../../rig/cluster.ts';
import { POLICY_CRD_FILE, policyDefinition } from '../../rig/gateway-crds.ts';
import { namespaceObject } from '../../rig/objects.ts';
import { policyObject, policyTarget } from '../../rig/route-policies.ts';
import { scratch } from '../../rig/scratch.ts';
import { lacking } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { CHART, find, Release, run } from './release.ts';

const GOOD = [
  {},
  { targetRefs: [policyTarget('edge', { sectionName: 'https' })], addresses: { allow: ['10.0.0.0/8', 'fd00::/8'] } },
  { basicAuth: { secretRef: { name: 'users', namespace: 'auth' }, realm: 'Les élèves' }, admit: 'AnyGuard' },
  { externalAuth: { url: 'http://auth.test/%{rawUri}', copiedHeaders: ['X-User'] }, rewrite: null },
  { rateLimit: { limits: [{ requests: 5, per: 'Second', burst: 2 ** 31 }] } },
  { requestBody: { maxSize: '8Mi' }, timeouts: { readIdle: '1h30m' }, backendTLS: { minVersion: '1.2' } },
  { sessionAffinity: { cookie: "a!#$%&'*+.^`|~", path: '/a' }, mirror: { url: 'http://a.test', host: '[::1]:80' } },
];

const BAD = [
  undefined,
  { basicauth: { secretRef: { name: 'users' } } },
  { basicAuth: {} },
  { basicAuth: { secretRef: { name: 'users', key: 'auth' } } },
  { basicAuth: { secretRef: { name: 'users' }, realm: 'a"b' } },
  { addresses: { allow: [] } },
  { addresses: { allow: [null] } },
  { addresses: { allow: '10.0.0.0/8' } },
  { addresses: { allow: ['office'] } },
  { admit: 'any' },
  { rateLimit: { limits: [{ requests: 0, per: 'Second' }] } },
  { rateLimit: { limits: [{ requests: 1.5, per: 'Second' }] } },
  { rateLimit: { limits: [{ requests: '5', per: 'Second' }] } },
  { requestBody: { maxSize: 1024 } },
  { timeouts: { connect: '5s\n' } },
  { backendTLS: { minVersion: 1.2 } },
  { rewrite: { path: '/a\n/b' } },
  { rewrite: { path: 'a'.repeat(8001) } },
  { responseRewrites: { location: { from: '', to: '/' } } },
  { targetRefs: [policyTarget('edge', { kind: 'HTTPRoute' })] },
  { targetRefs: [policyTarget('edge', { namespace: 'infra' })] },
  { targetRefs: Array.from({ length: 17 }, (_, at) => policyTarget(`edge-${at}`)) },
];

const ON = { gatewayAPI: { enabled: true } };
const definition = policyDefinition();
const policy = policyObject('office', { addresses: { allow: ['10.0.0.0/8'] } });

async function isTakenByApiServer(manifest: object): Promise<boolean> {
  try {
    await call('POST', `${pathOf({ ...policy, metadata: {} })}?dryRun=All&fieldValidation=Strict`, manifest);
    return true;
  } catch (error) {
    assert.ok([400, 422].includes(error.status), error.message);
    return false;
  }
}

function undescribedIn({ properties = {}, items }, path: string): string[] {
  if (items) return undescribedIn(items, path);
  return Object.entries(properties).flatMap(([name, field]) => [
    ...(field.description ? [] : [`${path}.${name}`]),
    ...undescribedIn(field, `${path}.${name}`),
  ]);
}

async function assertPolicyIsKept(): Promise<void> {
  assert.equal((await get(definition)).metadata.deletionTimestamp, undefined);
  assert.deepEqual((await get(policy)).spec, policy.spec);
}

const ownerOfDefinition = async () => (await get(definition)).metadata.annotations['meta.helm.sh/release-name'];

describe('the CRD of RoutePolicy', { skip: lacking('helm', 'kubectl') }, () => {
  const first = new Release('first');
  const second = new Release('second');
  const ofSecond = (gatewayAPI = {}) => ({
    gatewayAPI: { enabled: true, className: 'second', ...gatewayAPI },
    controller: { ingressClassResource: { name: 'second' } },
  });

  before(async () => {
    await startCluster();
    await apply(namespaceObject('portico'));
  });

  it('can be applied by kubectl, which then explains every field', async () => {
    await run('kubectl', 'apply', '--filename', POLICY_CRD_FILE);
    const { stdout } = await until(60_000, () => run('kubectl', 'explain', 'routepolicy.spec.basicAuth'));
    assert.match(stdout, /Asks for a password.*secretRef\s+<Object> -required-\s+Holds the users/s);
    assert.deepEqual(undescribedIn(definition.spec.versions[0].schema.openAPIV3Schema, ''), ['.metadata']);
  });

  it('takes the policies that the file reader takes, and no others', async () => {
    for (const spec of [...GOOD, ...BAD]) {
      const manifest = policyObject('trial', spec);
      const verdicts = [await isTakenByApiServer(manifest), ROUTE_POLICY_KIND.schema.safeParse(manifest).success];
      assert.deepEqual(verdicts, [GOOD.includes(spec), GOOD.includes(spec)], JSON.stringify(spec));
    }
  });

  it("is left alone by a release if it is kubectl's, and is installed once it is missing", async () => {
    assert.match(await first.deploy(ON), /installed by something other than Helm/);
    assert.equal(await ownerOfDefinition(), undefined);
    await remove(definition);
    await until(60_000, () => assert.rejects(get(definition), /not found/));
    assert.doesNotMatch(await first.deploy(ON), /was installed by/);
    assert.equal(await ownerOfDefinition(), 'first');
    await until(60_000, () => apply(policy));
  });

  it('is brought up to date by an upgrade', async () => {
    const olderChart = join(scratch, 'older-chart');
    cpSync(CHART, olderChart, { recursive: true });
    const older = policyDefinition();
    delete older.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.mirror;
    writeFileSync(join(olderChart, relative(CHART, POLICY_CRD_FILE)), JSON.stringify(older));
    await run('helm', 'upgrade', 'first', olderChart, '--namespace=portico', '--reuse-values');
    assert.deepEqual((await get(definition)).spec.versions, older.spec.versions);
    await first.deploy(ON);
    assert.deepEqual((await get(definition)).spec.versions, definition.spec.versions);
  });

  it('keeps its policies through switching off and rolling back, either way', async () => {
    const rollBackTo = (revision: number) => run('helm', 'rollback', 'first', `${revision}`, '--namespace=portico');
    const [withIt, without] = [4, 5];
    for (const step of [() => first.deploy({}), () => rollBackTo(withIt), () => rollBackTo(without)]) {
      await step();
      await assertPolicyIsKept();
    }
    assert.doesNotMatch(await first.deploy(ON), /was installed by/);
  });

  it('does not stop a second release, and outlives the first', async () => {
    assert.match(await second.deploy(ofSecond()), /installed by the release portico\/first/);
    await second.uninstall();
    await first.uninstall();
    await assertPolicyIsKept();
  });

  it('does not stop a reinstall under another name, which can take it over', async () => {
    assert.match(await second.deploy(ofSecond()), /--take-ownership --set gatewayAPI.installPolicyCRD=true/);
    await second.deploy(ofSecond({ installPolicyCRD: true }), '--take-ownership');
    assert.equal(await ownerOfDefinition(), 'second');
    await assertPolicyIsKept();
  });

  it('can be left out', async () => {
    assert.deepEqual(find(await second.render(ofSecond()), definition.kind), definition);
    assert.equal(find(await second.render(ofSecond({ installPolicyCRD: false })), definition.kind), undefined);
  });
});
