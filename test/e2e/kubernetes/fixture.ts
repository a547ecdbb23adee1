// What the tests of the cluster source and of the writers share.
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import { pino } from 'pino';
import { Graph } from '../../../src/incremental/graph.ts';
import { Scheduler } from '../../../src/incremental/scheduler.ts';
import type { ApiClient } from '../../../src/kubernetes/client.ts';
import { connect } from '../../../src/kubernetes/connect.ts';
import { createObjects } from '../../../src/objects/objects.ts';
import { ClusterSource, type ClusterSourceOptions } from '../../../src/sources/cluster/cluster-source.ts';
import { apply, call, type Manifest } from '../../rig/api.ts';
import { writeKubeconfig } from '../../rig/cluster.ts';
import { scratch } from '../../rig/scratch.ts';
import { until } from '../../rig/wait.ts';
import { Relay } from './relay.ts';

let serial = 0;

export const eventually = <T>(attempt: () => T | Promise<T>) => until(30_000, attempt, 20);

export function recordingLog() {
  const lines: string[] = [];
  const log = pino({ level: 'info' }, { write: (line) => void lines.push(JSON.parse(line).msg) });
  return { log, logged: () => lines.join('\n') };
}

/** A client that reaches the API server through a relay of its own. */
export async function relayedClient(t: TestContext, token?: string) {
  const relay = await new Relay().listen();
  const kubeconfig = join(scratch, `kubeconfig-${++serial}`);
  writeKubeconfig(kubeconfig, { server: relay.url, token });
  const client = await connect({ kubeconfig });
  t.after(() => relay.close());
  return { client, relay };
}

/** A source and its graph. Derivations may be added until `start`. */
export function sourceOn(t: TestContext, client: ApiClient, options: Partial<ClusterSourceOptions> = {}) {
  const graph = new Graph();
  const objects = createObjects(graph);
  const { log, logged } = recordingLog();
  const source = new ClusterSource({ client, objects, log, ...options });
  t.after(() => source.stop());
  const start = async () => {
    await source.start();
    graph.settle();
    new Scheduler(graph).start();
  };
  return { graph, objects, source, log, logged, start };
}

export async function newNamespace(): Promise<string> {
  const name = `space-${++serial}`;
  await apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  return name;
}

export function ingress(namespace: string, name: string, className = 'ours', annotations = {}): Manifest {
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { namespace, name, annotations },
    spec: { ingressClassName: className, defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
  };
}

export function secret(namespace: string, name: string, value = 'one'): Manifest {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, data: { value: btoa(value) } };
}

export function configMap(namespace: string, name: string, value = 'one'): Manifest {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data: { value } };
}

/** A token for a new service account, which may do nothing until it is granted something. */
export async function newAccount(namespace: string) {
  const name = `account-${++serial}`;
  await apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } });
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  const { status } = await call<{ status: { token: string } }>('POST', path, { spec: {} });
  const grant = async (resources: string[], verbs = ['get', 'list', 'watch']) => {
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const metadata = { name: `grant-${++serial}` };
    await apply({ apiVersion, kind: 'ClusterRole', metadata, rules: [{ apiGroups: ['*'], resources, verbs }] });
    await apply({
      apiVersion,
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', namespace, name }],
    });
  };
  return { token: status.token, grant };
}
