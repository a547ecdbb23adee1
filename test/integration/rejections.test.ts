// No manifest is known to make Envoy reject a resource, so these tests spoil some on their way out.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { Command } from 'commander';
import { pino } from 'pino';
import { addTranslationFlags } from '../../src/cli/flags/translation.ts';
import { problemsOfRejection } from '../../src/controller/rejections.ts';
import { renderBootstrap } from '../../src/envoy/bootstrap/bootstrap.ts';
import { renderResources } from '../../src/envoy/resources.ts';
import { Scheduler } from '../../src/incremental/scheduler.ts';
import { type EnvoyProcess, startEnvoy } from '../../src/launch/envoy-process.ts';
import { trimIngress, trimSecret } from '../../src/objects/trim.ts';
import { createSelfSigned } from '../../src/pki/self-signed.ts';
import { controllerOptionsOf } from '../../src/translation/flags.ts';
import { Snapshot } from '../../src/translation/snapshot.ts';
import { type Draft, encodeResource, type ResourceKind } from '../../src/xds/resource.ts';
import { AdsServer } from '../../src/xds/server.ts';
import { selfSigned } from '../rig/certificates.ts';
import { send } from '../rig/client.ts';
import { writeFolder } from '../rig/files.ts';
import { freePorts, LOOPBACK, type LoopbackBackend, startEcho } from '../rig/loopback.ts';
import { ingressObject, type ShortIngress, tlsSecretObject } from '../rig/objects.ts';
import { envoyPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';

function spoil(kind: ResourceKind, draft: Draft): Draft {
  const text = JSON.stringify(draft.message);
  const message = JSON.parse(text);
  if (kind === 'scopes' && text.includes('/spoilt')) {
    message.route_configuration.request_headers_to_remove = ['host'];
  }
  // Envoy quotes the whole cluster for this fault.
  if (kind === 'clusters' && message.connect_timeout === '13s') message.connect_timeout = '0s';
  return { ...draft, message };
}

describe('when Envoy rejects a resource', () => {
  const lines: string[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => lines.push(line) });
  let ports: Record<'http' | 'https' | 'admin', number>;
  let snapshot: Snapshot;
  let backend: LoopbackBackend;
  let ads: AdsServer;
  let envoy: EnvoyProcess;

  const ingress = (name: string, more: Partial<ShortIngress> = {}) =>
    ingressObject({ name, host: `${name}.test`, service: 'web', ...more });
  const put = (name: string, more?: Partial<ShortIngress>) =>
    snapshot.objects.ingresses.set(`default/${name}`, trimIngress(ingress(name, more)));
  const statusOf = async (url: string) => (await send({ url }, { address: LOOPBACK, ...ports })).status;
  const serves = (url: string) => until(30_000, async () => assert.equal(await statusOf(url), 200, url), 20);
  const problems = () => ads.rejections.flatMap((one) => problemsOfRejection(snapshot.translation.model, one));
  const blames = (...names: string[]) =>
    until(30_000, () => {
      const expected = names.map((name) => `default/${name} RejectedByProxy`);
      assert.deepEqual(
        problems()
          .map(({ object, reason }) => `${object.key} ${reason}`)
          .sort(),
        expected,
      );
    });

  before(async () => {
    ports = await freePorts('http', 'https', 'admin');
    backend = await startEcho('web');
    const controller = controllerOptionsOf(addTranslationFlags(new Command(), ports).opts(), true);
    snapshot = new Snapshot(controller);
    const { graph, translation } = snapshot;
    const options = { sidecarPort: 1, selfSigned: createSelfSigned() };
    const resources = renderResources(graph, translation.model, options, (kind, draft) =>
      encodeResource(kind, spoil(kind, draft)),
    );
    ads = new AdsServer({ graph, resources, fleets: translation.model.fleets, log, batchBegan: () => 0 });

    const ingresses = [...'abc'].map((name) => ingress(name));
    const objects = [...backend.objects, ...ingresses, ingress('bad', { paths: ['/spoilt'] }), ingress('z')];
    await snapshot.readFiles([writeFolder({ 'all.yaml': objects })], log);
    new Scheduler(graph).start();
    const port = await ads.listen({ host: LOOPBACK, port: 0 });
    ads.open();
    const settings = {
      ads: { host: LOOPBACK, port },
      nodeId: 'test',
      metricsPrefix: 'test',
      adminPort: ports.admin,
      maxConnections: 100,
    };
    const bootstrapPath = join(writeFolder({ 'b.json': JSON.stringify(renderBootstrap(settings)) }), 'b.json');
    envoy = startEnvoy({ binary: envoyPath(), bootstrapPath, concurrency: 1, logLevel: 'warn', log });
  });

  after(async () => {
    await envoy.stop();
    ads.close();
    backend.close();
  });

  it('at a cold start, every other host is served, and the Ingress is told', async () => {
    for (const name of 'abcz') await serves(`http://${name}.test/`);
    await blames('bad');
    const logged = lines.map((line) => JSON.parse(line)).find(({ resource }) => resource === 'bad.test');
    assert.deepEqual([logged.level, logged.msg, logged.kind], [50, 'Envoy rejected a resource', 'scopes']);
  });

  it('its mending is served, and clears the problem', async () => {
    put('bad');
    await serves('http://bad.test/');
    await blames();
  });

  it('among live changes, the others apply and its host keeps its routes', async () => {
    for (const name of ['a', 'b', 'c', 'z']) put(name, { paths: ['/next'] });
    put('bad', { paths: ['/spoilt'] });
    await blames('bad');
    for (const name of 'abcz') {
      await until(30_000, async () => assert.equal(await statusOf(`http://${name}.test/`), 404), 20);
    }
    assert.equal(await statusOf('http://bad.test/'), 200);
    put('bad');
  });

  it("a cluster's key reaches no log and no problem", async () => {
    const pair = selfSigned(['client.test']);
    const secret = tlsSecretObject('default', 'client', pair);
    secret.data['ca.crt'] = btoa(pair.cert);
    snapshot.objects.secrets.set('default/client', trimSecret(secret));
    const annotations = {
      'proxy-connect-timeout': 13,
      'backend-protocol': 'HTTPS',
      'proxy-ssl-secret': 'default/client',
    };
    put('keyed', { annotations });
    await blames('keyed');
    const told = lines.join('') + JSON.stringify(problems());
    const keyLine = pair.key.split('\n')[1];
    assert.ok(JSON.stringify([...snapshot.translation.model.backends.values()]).includes(keyLine), 'the key is in use');
    // Envoy cuts the text of its NACK short, but not its own line of the log.
    assert.match(told, /before: \[redacted\].*its own log has the reason/);
    assert.match(told, /rejected: \[redacted\]: Proto constraint validation failed.*ConnectTimeout/);
    assert.equal(told.includes(keyLine), false);
  });
});
