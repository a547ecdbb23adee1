import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import type { CheckReport } from '../../src/answers/check/report.ts';
import type { Difference } from '../../src/answers/diff/change.ts';
import type { IngressListing } from '../../src/answers/list/list.ts';
import { ask, askJson, classObject, configMapObject, fileOf, nginxDeployment, withClass } from '../rig/answers.ts';
import { apply, call, disconnect, pathOf } from '../rig/api.ts';
import { selfSigned } from '../rig/certificates.ts';
import { type Cluster, kubeconfig, startCluster, writeKubeconfig } from '../rig/cluster.ts';
import { ingressObject, namespaceObject, type ShortIngress, serviceObject, tlsSecretObject } from '../rig/objects.ts';
import { scratch } from '../rig/scratch.ts';
import { eventually, newAccount } from './kubernetes/fixture.ts';

const AS_ADMIN = ['--kubeconfig', kubeconfig];
const SNIPPET = { 'configuration-snippet': 'deny all;' };
const ingress = (name: string, more: Partial<ShortIngress> = {}) =>
  ingressObject({ name, host: `${name}.test`, service: 'web', ...more });
const shop = ingress('shop', { tls: 'shop' });

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
  const internalFlags = ['--ingress-class=internal', '--controller-class=example.test/internal'];
  for (const object of [
    namespaceObject('public'),
    namespaceObject('internal'),
    nginxDeployment('public', ['--configmap=$(POD_NAMESPACE)/settings', '--enable-ssl-passthrough']),
    nginxDeployment('internal', ['--configmap=$(POD_NAMESPACE)/settings', ...internalFlags]),
    configMapObject('public', 'settings', {
      'allow-snippet-annotations': 'true',
      'annotations-risk-level': 'Critical',
    }),
    configMapObject('internal', 'settings', { 'use-gzipp': 'true' }),
    classObject('internal', 'example.test/internal'),
    classObject('traefik', 'traefik.io/ingress-controller'),
    serviceObject({ namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 8080 }),
    tlsSecretObject('default', 'shop', selfSigned(['shop.test'])),
    shop,
    ingress('snippet', { annotations: SNIPPET }),
    ingress('passed', { annotations: { 'ssl-passthrough': true } }),
    ingress('lacking', { service: 'absent' }),
    withClass(ingress('inner', { host: 'shop.test', annotations: SNIPPET }), 'internal'),
    withClass(ingress('foreign'), 'traefik'),
    withClass(ingress('typo'), 'ngnix'),
    withClass(ingress('bare'), undefined),
  ]) {
    await apply(object);
  }
  const status = { loadBalancer: { ingress: [{ ip: '192.0.2.7' }] } };
  await call('PATCH', `${pathOf(shop)}/status`, { status }, 'application/merge-patch+json');
});
after(() => Promise.all([cluster.apiServer.stop('SIGKILL'), cluster.etcd.stop('SIGKILL')]));

function faults({ objects }: CheckReport): Record<string, string> {
  const found = objects.map(({ name, findings }) => {
    const grave = findings.filter(({ severity }) => severity !== 'notice');
    return [name.replace('default/', ''), grave.map(({ severity, reason }) => `${severity} ${reason}`).join()];
  });
  return Object.fromEntries(found.filter(([, text]) => text !== ''));
}

test("with no flags, each installation's Ingresses are checked with its own flags and ConfigMap", () => {
  const { status, json } = askJson<CheckReport>(['check', ...AS_ADMIN]);
  assert.equal(status, 1);
  assert.deepEqual(
    json.controllers.map(({ workload, configMap, ingresses }) => [workload, configMap, ingresses]),
    [
      ['Deployment internal/controller', 'internal/settings', 1],
      ['Deployment public/controller', 'public/settings', 4],
    ],
  );
  assert.deepEqual(faults(json), {
    'internal/settings': 'warning UnknownKey',
    inner: 'error RoutesClosed',
    lacking: 'error MissingService',
    typo: 'error UnknownClass',
    bare: 'error MissingClass',
  });
  assert.equal(json.totals.verdicts.skipped, 1);
  assert.deepEqual(
    json.migrations.map(({ from, lease }) => [from.service, lease]),
    [
      ['internal/controller', 'internal/ingress-controller-leader'],
      ['public/controller', 'public/ingress-controller-leader'],
    ],
  );
});

test("explicit flags pick an installation and win over its Deployment's", () => {
  const flags = ['--ingress-class=nginx', '--configmap=internal/settings', '--enable-ssl-passthrough=false'];
  const { snippet, passed, inner } = faults(askJson<CheckReport>(['check', ...AS_ADMIN, ...flags]).json);
  assert.deepEqual([snippet, passed, inner], ['error RoutesClosed', 'warning Overridden', undefined]);
});

test('list names the workload and the address', () => {
  const { stdout } = ask(['list', ...AS_ADMIN]);
  assert.match(stdout, /^default\/shop +nginx +field +public\/controller +shop\.test +192\.0\.2\.7 +served$/m);
  assert.match(stdout, /^default\/bare +- +none +- +bare\.test +- +UNSERVED$/m);
  assert.match(stdout, /^default\/foreign +traefik +field +traefik\.io\/ingress-controller /m);
});

test('files are checked and compared as if they were applied', () => {
  const intruder = fileOf([ingress('z-intruder', { host: 'shop.test' })]);
  const checked = askJson<CheckReport>(['check', '--with-cluster', intruder, ...AS_ADMIN]);
  assert.deepEqual(faults(checked.json), { 'z-intruder': 'error Conflict' });

  assert.equal(ask(['diff', fileOf([shop]), ...AS_ADMIN]).status, 0);
  const slower = fileOf([ingress('shop', { tls: 'shop', annotations: { 'proxy-read-timeout': 90 } })]);
  const { status, json } = askJson<Difference>(['diff', slower, ...AS_ADMIN]);
  assert.equal(status, 1);
  const details = json.classes.flatMap(({ changes }) => changes.flatMap((change) => change.details));
  assert.deepEqual(details, [{ what: 'read timeout seconds', old: '60', new: '90' }]);
});

test('what may not be read is noted, and never taken for missing', async () => {
  disconnect();
  const { token, grant } = await newAccount('default');
  const limited = join(scratch, 'limited-kubeconfig');
  writeKubeconfig(limited, { token });
  const refused = ask(['check', '--kubeconfig', limited]);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /may not list ingresses in all namespaces/);

  await grant(['ingresses', 'ingressclasses', 'services'], ['list']);
  const { json } = await eventually(() => askJson<CheckReport>(['check', '--kubeconfig', limited]));
  assert.match(json.notes.join('\n'), /may not list Deployments or DaemonSets[\s\S]*may not read Secret default\/shop/);
  const reasons = json.objects.find(({ name }) => name === 'default/shop')?.findings.map(({ reason }) => reason);
  assert.deepEqual(reasons, ['NotChecked']);
  assert.equal(faults(json).snippet, 'warning NeedsSetting');
  assert.equal(askJson<IngressListing>(['list', '--kubeconfig', limited]).json.ingresses.length, 8);
});

test('a cluster that is down gives 2', async () => {
  await cluster.apiServer.stop('SIGKILL');
  const { status, stderr } = ask(['check', ...AS_ADMIN]);
  assert.equal(status, 2);
  assert.match(stderr, /Cannot read ingresses from .*can be reached/);
});
