// A pod of a Deployment, started by the test itself: this cluster has no controller manager, and holds no Pod objects.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { API_SERVER, apply, type Manifest } from '../../rig/api.ts';
import { Pod } from '../../rig/kubelet/pod.ts';
import type { PodNetwork } from '../../rig/kubelet/pod-network.ts';
import { until } from '../../rig/wait.ts';

const ROOT_CA = 'kube-root-ca.crt';
const TOKEN_MOUNT = { name: 'kube-api-access', mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' };
const TOKEN_SOURCES = [
  { serviceAccountToken: { path: 'token' } },
  { configMap: { name: ROOT_CA } },
  { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
];

export const pods: WorkloadPod[] = [];

/** As the controller manager does in every namespace. A pod with a token needs it. */
export async function publishRootCa(namespace: string): Promise<void> {
  const data = { 'ca.crt': readFileSync(API_SERVER.caFile, 'utf8') };
  await apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: ROOT_CA }, data });
}

/** As the API server changes a Pod that it admits. */
function withToken(spec: V1PodSpec): V1PodSpec {
  if (spec.automountServiceAccountToken === false) return spec;
  const mounting = (container: V1Container): V1Container => ({
    ...container,
    volumeMounts: [...(container.volumeMounts ?? []), TOKEN_MOUNT],
  });
  return {
    ...spec,
    initContainers: spec.initContainers?.map(mounting),
    containers: spec.containers.map(mounting),
    volumes: [...(spec.volumes ?? []), { name: TOKEN_MOUNT.name, projected: { sources: TOKEN_SOURCES } }],
  };
}

export class WorkloadPod extends Pod {
  readonly labels: Record<string, string>;
  /** Services lead to it while it is both ready and listed. */
  isListed = true;

  /** Given another pod's `network`, the two share it, as pods with `hostNetwork` on one node do. */
  constructor({ metadata: { namespace, name }, spec: { template } }: Manifest, network?: PodNetwork) {
    const metadata = { ...template.metadata, namespace, name: `${name}-${pods.length + 1}` };
    super({ metadata, spec: withToken(template.spec) }, network);
    this.labels = metadata.labels;
    pods.push(this);
  }

  async ready(): Promise<this> {
    await until(60_000, () => {
      for (const program of Object.values(this.containers)) program.assertRunning();
      assert.ok(this.isReady, `the probes of ${this.name} fail`);
    });
    return this;
  }

  /** The sum of the metric's series that hold `label`, such as `kind="scopes"`. */
  async metric(name: string, label = ''): Promise<number> {
    const lines = (await this.get(10254, '/metrics')).body.split('\n');
    const series = lines.filter((line) => line.startsWith(`${name}{`) && line.includes(label));
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }
}
