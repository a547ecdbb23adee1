// What the chart makes of the values that particular clusters need. It needs no cluster.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { loadAll } from 'js-yaml';
import { scratch } from '../../rig/scratch.ts';
import { lacking } from '../../rig/tools.ts';
import { CHART, fileOf, find, podOf, Release, run } from './release.ts';

const release = new Release();
const envoyPodWith = async (values: object) => podOf(find(await release.render(values), 'Deployment', 'envoy'));
const controllerWith = async (values: object) =>
  podOf(find(await release.render(values), 'Deployment', 'control-plane')).containers[0];

async function notesWith(values: object): Promise<string> {
  const { stdout } = await run('helm', 'install', 'portico', CHART, '--dry-run=client', '--values', fileOf(values));
  return stdout.split('\nNOTES:\n')[1];
}

describe('the chart', { skip: lacking('helm') }, () => {
  it('gives Envoy as many workers as its CPU allows, unless a number is named', async () => {
    const eight = { requests: { cpu: 8 } };
    const cases: [object, object, string | undefined][] = [
      [{}, {}, '2'],
      [{ resources: eight }, {}, '8'],
      [{ resources: { requests: { cpu: '2500m' } } }, {}, '3'],
      [{ resources: { requests: { cpu: 1 }, limits: { cpu: '3.5' } } }, {}, '4'],
      [{ resources: { limits: { cpu: '500m' } } }, {}, '1'],
      [{ resources: null }, {}, '2'],
      [{ resources: eight, config: { 'worker-processes': 'auto' } }, {}, '8'],
      [{ resources: eight, config: { 'worker-processes': 3 } }, {}, '3'],
      [{ resources: eight, config: { 'worker-processes': '3' } }, { concurrency: 5 }, '5'],
      [{ resources: eight }, { concurrency: 0 }, undefined],
    ];
    for (const [controller, envoy, expected] of cases) {
      const { args } = (await envoyPodWith({ controller, envoy })).containers[0];
      const workers = args.includes('--concurrency') ? args[args.indexOf('--concurrency') + 1] : undefined;
      assert.equal(workers, expected, JSON.stringify({ controller, envoy }));
    }
  });

  it('lets an extra container be root, and keeps its own and a hardened one from it', async () => {
    const extraInitContainers = [
      { name: 'sysctl', securityContext: { privileged: true } },
      { name: 'chown', securityContext: { runAsUser: 0, allowPrivilegeEscalation: false } },
    ];
    const extraContainers = [{ name: 'hardened', securityContext: { allowPrivilegeEscalation: false } }];
    async function usersWith(podSecurityContext: object) {
      const pod = await envoyPodWith({ controller: { extraInitContainers, extraContainers, podSecurityContext } });
      const users = [...pod.initContainers, ...pod.containers].map(({ name, securityContext }) => {
        const { runAsUser = "the image's", runAsNonRoot } = { ...pod.securityContext, ...securityContext };
        return [name, runAsNonRoot ? `${runAsUser}, never root` : `${runAsUser}`];
      });
      return Object.fromEntries(users);
    }
    const confined = '65532, never root';
    assert.deepEqual(await usersWith({}), {
      ...{ sysctl: "the image's", chown: '0' },
      ...{ bootstrap: confined, sidecar: confined, envoy: confined, hardened: confined },
    });
    const { sysctl, envoy } = await usersWith({ runAsUser: 101 });
    assert.deepEqual([sysctl, envoy], ['101', '101, never root']);
  });

  it("lets the cluster autoscaler evict Envoy's pods, with the user's volumes too", async () => {
    const key = 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes';
    async function volumesWith(podAnnotations: object): Promise<string[]> {
      const { template } = find(await release.render({ controller: { podAnnotations } }), 'Deployment', 'envoy').spec;
      const local = template.spec.volumes.filter(({ emptyDir }) => emptyDir).map(({ name }) => name);
      assert.deepEqual(local, ['portico-run', 'portico-spool']);
      return template.metadata.annotations[key].split(',');
    }
    assert.deepEqual(await volumesWith({}), ['portico-run', 'portico-spool']);
    assert.deepEqual(await volumesWith({ [key]: 'cache' }), ['cache', 'portico-run', 'portico-spool']);
  });

  it('counts the HTTP port as HTTPS only if no plain request can reach it', async () => {
    const isOffloaded = async (controller: object) =>
      (await controllerWith({ controller })).args.includes('--tls-offloaded');
    const httpsOnly = { enableHttp: false, targetPorts: { https: 80 } };
    assert.equal(await isOffloaded({ service: httpsOnly }), true);
    assert.equal(await isOffloaded({}), false);
    assert.equal(await isOffloaded({ service: { targetPorts: { https: 'http' } } }), false);
    assert.equal(await isOffloaded({ service: httpsOnly, hostPort: { enabled: true } }), false);
    assert.equal(
      await isOffloaded({ service: { ...httpsOnly, internal: { enabled: true, enableHttp: true } } }),
      false,
    );
  });

  it('gives the controller the variables that extraArgs refer to, and no others', async () => {
    const extraEnvs = [
      { name: 'NODE_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
      { name: 'ADDRESSES', value: '$(NODE_IP),lb.test' },
      { name: 'LD_PRELOAD', value: '/lib/other.so' },
    ];
    const values = { controller: { extraEnvs, extraArgs: { 'publish-status-address': '$(ADDRESSES)' } } };
    const { env } = await controllerWith(values);
    assert.deepEqual(env.slice(2), extraEnvs.slice(0, 2));
    assert.match(await notesWith(values), /that of the controller's pod/);
  });

  it("warns during a migration that $(POD_NAMESPACE) is no longer ingress-nginx's", async () => {
    const controller = { extraArgs: { 'default-ssl-certificate': '$(POD_NAMESPACE)/wildcard' } };
    assert.match(await notesWith({ controller, migration: { mode: 'cutOver' } }), /default-ssl-certificate, \$\(POD_/);
    assert.doesNotMatch(await notesWith({ controller }), /POD_NAMESPACE/);
  });

  it("warns if Envoy and the webhook want one port of the host's network", async () => {
    const controller = { hostNetwork: true, containerPort: { https: 8443 } };
    assert.match(await notesWith({ controller, controlPlane: { hostNetwork: true } }), /host's port 8443/);
    assert.doesNotMatch(await notesWith({ controller }), /host's port/);
  });

  it('renders without the values that a released chart lacked, as --reuse-values has it', async () => {
    const chart = join(scratch, 'reused');
    cpSync(CHART, chart, { recursive: true });
    cpSync(new URL('released-values.yaml', import.meta.url), join(chart, 'values.yaml'));
    const { stdout } = await run('helm', 'template', 'portico', chart, '--namespace=portico');
    const rendered = loadAll(stdout).flatMap((document) => document ?? []);
    assert.deepEqual(rendered, await release.render());
  });

  it('can leave the Lease to the controller', async () => {
    assert.ok(find(await release.render(), 'Lease'));
    assert.equal(find(await release.render({ controlPlane: { createLease: false } }), 'Lease'), undefined);
  });
});
