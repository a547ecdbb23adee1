// OpenID discovery in a cluster. The tests build on each other.
import assert from 'node:assert/strict';
import { after, before, it } from 'node:test';
import { clientSecretObject, oidcAt, signIn } from '../integration/sign-in/session.ts';
import { classObject } from '../rig/answers.ts';
import { apply, get } from '../rig/api.ts';
import { Backend } from '../rig/backend.ts';
import { send } from '../rig/client.ts';
import { startCluster } from '../rig/cluster.ts';
import { addName } from '../rig/dns.ts';
import { installGatewayApi } from '../rig/gateway-crds.ts';
import { LOOPBACK } from '../rig/loopback.ts';
import { podAddress } from '../rig/network.ts';
import { ingressObject } from '../rig/objects.ts';
import { startPods } from '../rig/pods.ts';
import { assertCleanLog } from '../rig/portico.ts';
import type { Program } from '../rig/process.ts';
import { annotatedWith, policyObject } from '../rig/route-policies.ts';
import { subjects } from '../rig/subjects.ts';
import { MockProvider } from '../rig/tokens.ts';
import { eventually } from './kubernetes/fixture.ts';

async function providerAt(name: string, address: string): Promise<MockProvider> {
  addName(`${name}.default.svc.cluster.local`, address);
  return MockProvider.start(undefined, { address, host: `${name}.default.svc` });
}

const [provider, local] = [await providerAt('id', podAddress('IPv4', 100)), await providerAt('local', LOOPBACK)];
const policies = {
  good: policyObject('good', oidcAt(provider, { claimToHeaders: [{ claim: 'sub', header: 'x-user' }] })),
  local: policyObject('local', oidcAt(local)),
  misspelt: policyObject('misspelt', oidcAt({ name: `${provider.name}/` })),
};
const ask = ({ path = '/', headers = {} }) => send({ url: `http://good.test${path}`, headers });

let portico: Program;
before(async () => {
  await startCluster();
  await Promise.all([startPods(), installGatewayApi()]);
  await new Backend('default', 'app').create();
  const ingresses = Object.keys(policies).map((name) =>
    annotatedWith(ingressObject({ name, host: `${name}.test`, service: 'app' }), name),
  );
  const objects = [
    classObject('nginx', 'k8s.io/ingress-nginx'),
    clientSecretObject(),
    ...Object.values(policies),
    ...ingresses,
  ];
  await Promise.all(objects.map((object) => apply(object)));
  portico = subjects.portico(['--gateway-api']);
});

after(async () => {
  provider.close();
  local.close();
  await portico.stop();
  assertCleanLog(portico);
});

it('signs in at a Service, and notes its endpoints in the status', async () => {
  assert.equal((await ask(await signIn(ask))).seen.headers['x-user'], 'ada');
  await eventually(async () => assert.deepEqual((await get(policies.good)).status.provider, provider.endpoints));
});

it("refuses a name that leads to the controller's own pod, and another issuer's document", async () => {
  for (const [name, message] of [
    ['local', /could not get/],
    ['misspelt', /is not the issuer/],
  ] as const) {
    await eventually(async () =>
      assert.match((await get(policies[name])).status.ancestors[0].conditions[0].message, message),
    );
    assert.equal((await send({ url: `http://${name}.test/` })).status, 503);
  }
  assert.deepEqual(local.asked, []);
});

it('never closes the routes when it starts again while the provider is down', async () => {
  provider.isDown = true;
  await portico.stop();
  portico = subjects.portico(['--gateway-api']);
  assert.equal((await eventually(() => ask({}))).status, 302);
  await eventually(() => assert.match(portico.stderr(), /default\/good.*discovery has failed/));
  assert.equal((await ask({})).status, 302);
});
