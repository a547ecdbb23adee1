// Portico 0.1.0 threw its authority's key away, so the Secrets that it wrote cannot give another fleet a certificate.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { before, test } from 'node:test';
import { credentials } from '@grpc/grpc-js';
import { adsSecretFiles } from '../../src/envoy/bootstrap/ads-tls.ts';
import { renderResources } from '../../src/envoy/resources.ts';
import { Graph } from '../../src/incremental/graph.ts';
import { assembleModel } from '../../src/model/assemble.ts';
import { MAIN_FLEET } from '../../src/model/fleet.ts';
import { CATCH_ALL } from '../../src/model/host.ts';
import { KINDS } from '../../src/objects/kinds.ts';
import { trimSecret } from '../../src/objects/trim.ts';
import { issueGeneration } from '../../src/pki/issue.ts';
import { CertificateKeeper } from '../../src/pki/keeper.ts';
import { MutualCredentials } from '../../src/pki/mutual-credentials.ts';
import { encodeResource } from '../../src/xds/resource.ts';
import { AdsServer } from '../../src/xds/server.ts';
import { typeUrlOf } from '../../src/xds/wire.ts';
import { openAdsStream } from '../rig/ads-client.ts';
import { apply } from '../rig/api.ts';
import { send } from '../rig/client.ts';
import { startCluster } from '../rig/cluster.ts';
import { startEnvoyFor } from '../rig/control-plane.ts';
import { writeFolder } from '../rig/files.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { answer, httpPort, plainFleet, route, testProducer } from '../rig/producer.ts';
import { eventually, newNamespace, recordingLog, relayedClient } from './kubernetes/fixture.ts';

const NAMES = [LOOPBACK, 'controller.test'];
const LIFETIME_SECONDS = 90 * 86_400;

before(() => startCluster());

test('the Secrets of 0.1.0 gain an authority that can sign, and an Envoy with the old files is never cut off', async (t) => {
  const { client } = await relayedClient(t);
  const { log } = recordingLog();
  const namespace = await newNamespace();
  const { authorityKey: _, ...old } = await issueGeneration(NAMES, Date.now() - 86_400_000, LIFETIME_SECONDS * 1000);
  const mounted = { 'ca.crt': old.authority, 'tls.crt': old.client.cert, 'tls.key': old.client.key };
  const put = (name: string, stringData: object) =>
    apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, stringData });
  const stored = async (name: string) => trimSecret(await client.get(KINDS.secrets, `${namespace}/${name}`)).data;
  await put('controller', { 'generations.json': JSON.stringify([old]) });
  await put('envoy', mounted);

  const ports = await freePorts('ads', 'admin', 'http');
  const graph = new Graph();
  const { input, producer } = testProducer(graph);
  const model = assembleModel(graph, () => [], producer);
  const resources = renderResources(graph, model, { sidecarPort: 1 }, encodeResource);
  const ads = new AdsServer({ graph, resources, fleets: model.fleets, log, batchBegan: () => 0 });
  const hosts = [{ fleet: MAIN_FLEET, table: 'web', name: CATCH_ALL, routes: [route(answer(202))] }];
  input.set('', { fleets: [plainFleet(MAIN_FLEET)], ports: [httpPort(MAIN_FLEET, 'web', ports.http)], hosts });
  graph.settle();
  ads.open();

  const keeper = new CertificateKeeper({
    client,
    log,
    secret: `${namespace}/controller`,
    envoySecret: `${namespace}/envoy`,
    names: NAMES,
    lifetimeSeconds: LIFETIME_SECONDS,
  });
  await ads.listen({ host: LOOPBACK, port: ports.ads }, new MutualCredentials(keeper.identity));
  keeper.start();
  await eventually(async () => assert.equal((await stored('envoy'))['ca.crt'].match(/BEGIN/g).length, 2));
  assert.equal((await stored('envoy'))['tls.crt'], old.client.cert, 'a replica of 0.1.0 may not trust the new one yet');
  assert.deepEqual(JSON.parse((await stored('controller'))['generations.json'])[0], old);

  // Its kubelet has not updated the files, and never does.
  const tls = { folder: writeFolder(mounted), serverName: LOOPBACK, secretsFolder: writeFolder({}) };
  for (const [path, content] of adsSecretFiles(tls)) writeFileSync(path, JSON.stringify(content));
  const envoy = startEnvoyFor(ports, { tls });
  t.after(() => Promise.all([envoy.stop(), keeper.stop(), ads.close()]));
  const target = { address: LOOPBACK, http: ports.http, https: 0 };
  await eventually(async () => assert.equal((await send({ url: 'http://a.test/' }, target)).status, 202));

  const { ca, cert, key } = await keeper.credentialsFor('team/web');
  const security = credentials.createSsl(Buffer.from(ca), Buffer.from(key), Buffer.from(cert));
  const stream = openAdsStream(ports.ads, security, 'controller.test');
  t.after(() => stream.client.close());
  stream.call.write({ node: { id: 'new' }, type_url: typeUrlOf('clusters') });
  await eventually(() =>
    assert.deepEqual(
      ads.proxies.map(({ fleet }) => fleet),
      [MAIN_FLEET, 'team/web'],
    ),
  );
});
