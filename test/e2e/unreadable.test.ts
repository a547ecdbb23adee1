// The API server fails for single objects, as it does for a Secret that it cannot decrypt, while a controller starts.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { Command } from 'commander';
import { pino } from 'pino';
import { addTranslationFlags } from '../../src/cli/flags/translation.ts';
import { Controller } from '../../src/controller/controller.ts';
import { WriteBack } from '../../src/controller/write-back.ts';
import { controllerOptionsOf } from '../../src/translation/flags.ts';
import { configMap, guardSecrets, LOGIN } from '../integration/guards/objects.ts';
import { startPod } from '../rig/apart.ts';
import { apply } from '../rig/api.ts';
import { Backend } from '../rig/backend.ts';
import { selfSigned } from '../rig/certificates.ts';
import { type Request, send } from '../rig/client.ts';
import { kubeconfig, startCluster } from '../rig/cluster.ts';
import { envoyStat } from '../rig/control-plane.ts';
import { eventsOf } from '../rig/events.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { ingressObject, type ShortIngress, tlsSecretObject } from '../rig/objects.ts';
import { startPods } from '../rig/pods.ts';
import { Hopeless, until } from '../rig/wait.ts';

const cluster = await startCluster();
after(() => Promise.all([cluster.apiServer.stop('SIGKILL'), cluster.etcd.stop('SIGKILL')]));
await startPods();
for (const name of ['web', 'wild', 'private']) await new Backend('default', name).create();

const { ads, tcp } = await freePorts('ads', 'tcp');
const pairs = { site: selfSigned(['site.test']), staff: selfSigned(['staff.test']), next: selfSigned(['next.test']) };
const ingress = (name: string, more: Partial<ShortIngress> = {}) =>
  ingressObject({ name, host: `${name}.test`, service: 'web', ...more });
const tlsSecret = (name: keyof typeof pairs) => tlsSecretObject('default', `${name}-tls`, pairs[name]);
for (const object of [
  ...guardSecrets(),
  tlsSecret('site'),
  tlsSecret('staff'),
  { ...guardSecrets().find(({ metadata }) => metadata.name === 'staff'), metadata: { name: 'teams' } },
  configMap('settings', {}),
  configMap('tcp', { [tcp]: 'default/web:80' }),
  ingress('wild', { host: '*.test', service: 'wild' }),
  ingress('site', { tls: 'site-tls' }),
  ingress('login', { service: 'private', annotations: { 'auth-type': 'basic', 'auth-secret': 'users' } }),
  ingress('staff', { tls: 'staff-tls', annotations: { 'auth-tls-secret': 'default/staff' } }),
  ingress('teams', { host: '*.teams.test', annotations: { 'auth-tls-secret': 'default/teams' } }),
]) {
  await apply(object);
}

const fail = () => Promise.reject(new Error('cannot decrypt'));

async function startController(unreadable: Set<string>, refuse = fail) {
  const flags = [
    '--controller-class=k8s.io/ingress-nginx',
    '--configmap=default/settings',
    '--tcp-services-configmap=default/tcp',
  ];
  const options = controllerOptionsOf(addTranslationFlags(new Command()).parse(flags, { from: 'user' }).opts(), false);
  const log = pino({ level: 'silent' });
  const controller = await Controller.create({ options, paths: [], cluster: { kubeconfig }, sidecarPort: 1, log });
  const { client } = controller.cluster;
  const get = client.get.bind(client);
  client.get = (resource, key, more) =>
    resource.kind !== 'Event' && unreadable.has(key) ? refuse() : get(resource, key, more);
  const writeBack = WriteBack.of(controller, { updateStatus: false });
  await controller.ads.listen({ host: LOOPBACK, port: ads });
  void controller.start();
  const stop = () => writeBack.stop().then(() => controller.stop());
  return { controller, stop };
}

async function addPod(t) {
  const ports = await freePorts('admin', 'sidecar', 'healthz', 'http', 'https');
  const flags = [`--http-port=${ports.http}`, `--https-port=${ports.https}`, `--sidecar-port=${ports.sidecar}`];
  await (await startPod(t, ads, ports, flags)).ready();
  const answer = async (request: Request): Promise<string> => {
    const { status, seen, fingerprint } = await send(request, { address: LOOPBACK, ...ports });
    const certificate = Object.keys(pairs).find((name) => pairs[name].fingerprint === fingerprint);
    return [status, seen?.backend, certificate].filter(Boolean).join(' ');
  };
  const answers = async () => ({
    site: await answer({ url: 'https://site.test/' }),
    login: await answer({ url: 'http://login.test/', login: LOGIN }),
    staff: await answer({ url: 'https://staff.test/', clientCert: { issuer: 'staff', subject: '/CN=ada' } }),
  });
  return { ports, answer, answers };
}

const SERVED = { site: '200 web site', login: '200 private', staff: '200 web staff' };
const eventually = (check: () => unknown) => until(30_000, check, 50);

it('an unreadable Secret holds up only its hosts: an old Envoy keeps them, and a new one closes them', async (t) => {
  const first = await startController(new Set());
  const old = await addPod(t);
  assert.deepEqual(await old.answers(), SERVED);
  await first.stop();

  const unreadable = new Set(['default/site-tls', 'default/users', 'default/staff', 'default/tcp']);
  const { controller, stop } = await startController(unreadable);
  t.after(stop);
  await apply(tlsSecret('next'));
  await apply(ingress('next', { tls: 'next-tls' }));
  await eventually(async () => {
    const meanwhile = await old.answers().catch(String);
    if (!isDeepStrictEqual(meanwhile, SERVED)) throw new Hopeless(JSON.stringify(meanwhile));
    assert.equal(await old.answer({ url: 'https://next.test/' }), '200 web next');
  });
  assert.equal(controller.isReady, true);
  await eventually(() => assert.equal(controller.ads.proxies[0]?.inSync, true));
  assert.deepEqual(await old.answers(), SERVED);
  assert.equal(await old.answer({ url: 'http://any/', port: tcp }), '200 web');
  assert.equal(await envoyStat(old.ports.admin, 'listener_manager.listener_removed'), 0);

  const fresh = await addPod(t);
  assert.deepEqual(await fresh.answers(), { site: '200 web', login: '503', staff: '403 staff' });
  for (const name of ['site', 'login', 'staff']) {
    await eventually(async () =>
      assert.match(String(await eventsOf('default', name)), /Secret default.* cannot be read/),
    );
    assert.doesNotMatch(String(await eventsOf('default', name)), /does not exist/);
  }

  unreadable.clear();
  await eventually(async () => assert.deepEqual([await fresh.answers(), await old.answers()], [SERVED, SERVED]));
  await eventually(() => assert.deepEqual([...controller.model.problems.values()], []));
});

it('a wildcard host keeps its client CA while the fetch of its Secret waits, as after a long Retry-After', async (t) => {
  const withCertificate = { url: 'https://blue.teams.test/', clientCert: { issuer: 'staff', subject: '/CN=ada' } };
  const answers = async (pod) => [await pod.answer(withCertificate), await pod.answer({ url: withCertificate.url })];
  const first = await startController(new Set());
  const old = await addPod(t);
  assert.deepEqual(await answers(old), ['200 web', '400']);
  await first.stop();

  const { controller, stop } = await startController(new Set(['default/teams']), () => new Promise(() => {}));
  t.after(stop);
  await eventually(() => assert.deepEqual([controller.isReady, controller.ads.proxies[0]?.inSync], [true, true]));
  assert.deepEqual(await answers(old), ['200 web', '400']);
  assert.deepEqual(await answers(await addPod(t)), ['403', '403']);
});

it('the defaults never stand in for settings that cannot be read', async (t) => {
  const unreadable = new Set(['default/settings']);
  const { controller, stop } = await startController(unreadable);
  t.after(stop);
  const reasons = () => controller.model.problems.get('ConfigMap default/settings')?.map(({ reason }) => reason);
  await eventually(() => assert.deepEqual(reasons(), ['Unreadable']));
  assert.equal(controller.isReady, false);
  unreadable.clear();
  await eventually(() => assert.deepEqual([controller.isReady, reasons()], [true, undefined]));
});
