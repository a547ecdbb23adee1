// A real etcd and a real kube-apiserver, inside the private network.
import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { API_SERVER, apply, call, disconnect } from './api.ts';
import { assertPrivateNetwork, PROXY, SERVICE_RANGES } from './network.ts';
import { Program } from './process.ts';
import { scratch } from './scratch.ts';
import { configure } from './settings.ts';
import { toolPath } from './tools.ts';
import { until } from './wait.ts';

export const ETCD_URL = 'http://127.0.0.1:2379';
export const kubeconfig = join(scratch, 'kubeconfig');
const signingKeyFile = join(scratch, 'service-accounts.key');
const tokensFile = join(scratch, 'tokens.csv');

export interface Cluster {
  etcd: Program;
  apiServer: Program;
}

/** Writes a kubeconfig: the administrator's, unless another token or server (such as a relay) is given. */
export function writeKubeconfig(file: string, { server = API_SERVER.url, token = API_SERVER.token } = {}): void {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority': API_SERVER.caFile } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  };
  writeFileSync(file, JSON.stringify(config));
}

/** Starts the API server, also after it has been stopped, and waits until it is ready. */
export async function startApiServer(flags: string[] = []): Promise<Program> {
  assertPrivateNetwork();
  const server = new Program('kube-apiserver', toolPath('kube-apiserver'), [
    `--etcd-servers=${ETCD_URL}`,
    '--bind-address=127.0.0.1',
    `--advertise-address=${PROXY.address}`,
    `--cert-dir=${join(scratch, 'pki')}`,
    `--token-auth-file=${tokensFile}`,
    '--authorization-mode=RBAC',
    `--service-cluster-ip-range=${SERVICE_RANGES}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${signingKeyFile}`,
    `--service-account-signing-key-file=${signingKeyFile}`,
    '--enable-priority-and-fairness=false',
    ...flags,
  ]);
  await until(120_000, async () => {
    server.assertRunning();
    disconnect();
    await call('GET', '/readyz');
  });
  return server;
}

/** Starts the cluster, writes `kubeconfig`, and creates the IngressClass `nginx` and the controller's ConfigMaps. */
export async function startCluster(apiServerFlags: string[] = []): Promise<Cluster> {
  assertPrivateNetwork();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(signingKeyFile, privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(tokensFile, `${API_SERVER.token},admin,admin,system:masters\n`);
  writeKubeconfig(kubeconfig);
  const etcd = new Program('etcd', toolPath('etcd'), [
    `--data-dir=${join(scratch, 'etcd')}`,
    '--unsafe-no-fsync',
    `--listen-client-urls=${ETCD_URL}`,
    `--advertise-client-urls=${ETCD_URL}`,
  ]);
  const apiServer = await startApiServer(apiServerFlags);
  await apply({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'IngressClass',
    metadata: { name: 'nginx' },
    spec: { controller: 'k8s.io/ingress-nginx' },
  });
  // The namespace `default` may appear a moment after readiness.
  await until(10_000, () => configure({}));
  return { etcd, apiServer };
}
