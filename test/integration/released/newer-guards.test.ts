// A connection that was opened under Portico 0.1.0 has no filter for `jwt`, `oidc` or the firewall.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { INTERNAL } from '../../../src/envoy/internal-headers.ts';
import { send } from '../../rig/client.ts';
import { startControlPlane, startEnvoyFor } from '../../rig/control-plane.ts';
import { freePorts, LOOPBACK, startEcho } from '../../rig/loopback.ts';
import { ingressObject } from '../../rig/objects.ts';
import { annotatedWith, policyObject } from '../../rig/route-policies.ts';
import { Issuer } from '../../rig/tokens.ts';
import { until } from '../../rig/wait.ts';
import { clientSecretObject, oidcAt } from '../sign-in/session.ts';
import { withReleasedFilters } from './as-released.ts';

const NEWER = ['jwt', 'oidc', 'firewall'];

function asReleased(_, draft) {
  const manager = draft.message.typed_config;
  if (!manager?.http_filters) return draft;
  withReleasedFilters(manager, NEWER);
  const arrival = manager.early_header_mutation_extensions[0].typed_config;
  arrival.mutations = arrival.mutations.filter(({ append }) => append?.header.key !== INTERNAL.hasNewerFilters);
  return draft;
}

const web = await startEcho('web');
const issuer = new Issuer(`http://${LOOPBACK}:${web.port}`);
const site = (name: string) => ingressObject({ name, host: `${name}.test`, service: 'web' });
const objects = [
  ...web.objects,
  clientSecretObject(),
  site('open'),
  ...[...NEWER, 'detecting'].map((name) => annotatedWith(site(name), name)),
  policyObject('jwt', { jwt: { providers: [issuer.provider()] } }),
  policyObject('oidc', oidcAt(issuer)),
  policyObject('firewall', { firewall: { mode: 'Block' } }),
  policyObject('detecting', { firewall: { mode: 'Detect' } }),
];

const ports = await freePorts('ads', 'admin', 'http', 'https');
const { ads } = await startControlPlane(objects, ports, { edit: asReleased });
const envoy = startEnvoyFor(ports);
after(async () => {
  await envoy.stop();
  await Promise.all([ads.close(), web.close()]);
});

const headers = { [INTERNAL.hasNewerFilters]: '1' };
const statusOf = async (name: string) =>
  (await send({ url: `http://${name}.test/`, headers }, { address: LOOPBACK, ...ports })).status;
await until(60_000, async () => assert.equal(await statusOf('open'), 200));

it('routes with jwt or oidc refuse it, whatever it claims', async () => {
  assert.deepEqual([await statusOf('jwt'), await statusOf('oidc')], [403, 403]);
});

it('a route whose firewall blocks refuses it, and one whose firewall only detects serves it', async () => {
  assert.deepEqual([await statusOf('firewall'), await statusOf('detecting')], [403, 200]);
});
