import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { ask, askJson, classObject, configMapObject, nginxDeployment, withClass } from '../rig/answers.ts';
import { apply, disconnect } from '../rig/api.ts';
import { selfSigned } from '../rig/certificates.ts';
import { type Cluster, kubeconfig, startCluster } from '../rig/cluster.ts';
import { endpointSliceObject, ingressObject, namespaceObject, serviceObject, tlsSecretObject } from '../rig/objects.ts';

const AS_ADMIN = ['--kubeconfig', kubeconfig];
const web = { namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 8080 };
const explain = (...args: string[]) => ask(['explain', ...args, ...AS_ADMIN]).stdout;

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
  for (const object of [
    namespaceObject('public'),
    nginxDeployment('public', ['--configmap=$(POD_NAMESPACE)/settings']),
    configMapObject('public', 'settings', { 'http-redirect-code': '307' }),
    classObject('portico', 'portico.dev/controller'),
    serviceObject(web),
    endpointSliceObject(web, ['10.1.0.1', '10.1.0.2'], 1),
    tlsSecretObject('default', 'shop', selfSigned(['shop.test'])),
    ingressObject({ name: 'shop', host: 'shop.test', service: 'web', tls: 'shop' }),
    withClass(ingressObject({ name: 'moved', host: 'moved.test', service: 'web' }), 'portico'),
  ]) {
    await apply(object);
  }
  disconnect();
});
after(async () => {
  await cluster.apiServer.stop('SIGKILL');
  await cluster.etcd.stop('SIGKILL');
});

test("explain reads the controller's ConfigMap, the Secret and the ready pods", () => {
  assert.match(explain('http://shop.test/'), /307 Temporary Redirect/);
  assert.match(
    explain('https://shop.test/'),
    /the Secret default\/shop, for shop\.test.*100% default\/web:80: 10\.1\.0\.1:8080\n/s,
  );
});

test('of several controllers, explain takes the one that serves the host, unless a flag names another', () => {
  assert.match(
    explain('http://moved.test/'),
    /Ingress default\/moved.*Note: This is for class portico, not Deployment/s,
  );
  assert.match(explain('http://moved.test/', '--ingress-class=nginx'), /404 Not Found.*its class is "portico"/s);
});

test("compare takes its requests from the cluster's rules", () => {
  const flags = ['--old=127.0.0.1', '--new=127.0.0.1', '--dry-run', '--ingress-class=nginx', ...AS_ADMIN];
  const { json } = askJson<{ planned: { url: string }[] }>(['compare', ...flags]);
  assert.deepEqual([...new Set(json.planned.map(({ url }) => url))], ['http://shop.test/', 'https://shop.test/']);
});
