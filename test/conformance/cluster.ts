// A cluster of one Node. Its control plane and kube-proxy are the real programs.
import type { V1Service } from '@kubernetes/client-node';
import { fileOf, run } from '../e2e/helm/release.ts';
import { API_SERVER, get } from '../rig/api.ts';
import { kubeconfig, startCluster } from '../rig/cluster.ts';
import { addName, startDns } from '../rig/dns.ts';
import { imageOfProgram, images } from '../rig/kubelet/images.ts';
import { startKubelet } from '../rig/kubelet/kubelet.ts';
import { NODE, SYSTEM_PATH } from '../rig/network.ts';
import { forward } from '../rig/pods.ts';
import { Program } from '../rig/process.ts';
import { toolPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';
import { watch } from '../rig/watch.ts';
import { BUILT } from './build.ts';
import { startLoadBalancers } from './load-balancers.ts';

const KUBE_PROXY_HEALTH = 'http://127.0.0.1:10256/healthz';

const API_SERVER_FLAGS = [
  // No controller would remove the taint with which a new Node begins.
  '--disable-admission-plugins=TaintNodesByCondition',
  '--kubelet-preferred-address-types=InternalIP',
  // It fails on etcd 3.4.
  '--feature-gates=SizeBasedListCostEstimate=false',
];

const CONTROLLERS = [
  'daemonset',
  'deployment',
  'endpoints',
  'endpointslice',
  'endpointslice-mirroring',
  'garbage-collector',
  'namespace',
  'replicaset',
  'root-ca-certificate-publisher',
  'serviceaccount',
];

async function installCrds(): Promise<void> {
  await run('kubectl', 'create', '--validate=false', `--filename=${BUILT.crds}`);
  await run('kubectl', 'wait', '--for=condition=Established', '--timeout=60s', 'crd', '--all');
}

function startControllerManager(): Program {
  return new Program('kube-controller-manager', toolPath('kube-controller-manager'), [
    `--kubeconfig=${kubeconfig}`,
    `--controllers=${CONTROLLERS.map((name) => `${name}-controller`).join(',')}`,
    `--root-ca-file=${API_SERVER.caFile}`,
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=500',
    '--kube-api-burst=500',
  ]);
}

function startKubeProxy(): Program {
  const config = fileOf({
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    clientConnection: { kubeconfig },
    hostnameOverride: NODE.name,
    mode: 'nftables',
    nftables: { masqueradeAll: true, minSyncPeriod: '100ms' },
    // With these zeros it leaves the machine's own settings alone.
    oomScoreAdj: 0,
    conntrack: { maxPerCore: 0, min: 0, tcpEstablishedTimeout: '0s', tcpCloseWaitTimeout: '0s' },
  });
  return new Program('kube-proxy', toolPath('kube-proxy'), [`--config=${config}`], { PATH: SYSTEM_PATH });
}

/** Headless Services get no name. */
function startClusterDns(): void {
  startDns(NODE.address);
  watch('/api/v1/services', ({ metadata, spec: { clusterIP } }: V1Service) => {
    if (clusterIP && clusterIP !== 'None')
      addName(`${metadata.name}.${metadata.namespace}.svc.cluster.local`, clusterIP);
  });
}

/** The Service `kubernetes` leads to the Node's address, but the API server listens on loopback. */
async function exposeApiServer(): Promise<void> {
  const { hostname: host, port } = new URL(API_SERVER.url);
  await forward(Number(port), NODE.address, () => ({ host, port: Number(port) }));
}

export async function startClusterWithNode(): Promise<void> {
  await startCluster(API_SERVER_FLAGS);
  await exposeApiServer();
  // The garbage collector looks for new kinds only every 30 s, so the CRDs come before it.
  await installCrds();
  images.set('echo-basic', () => imageOfProgram('echo-basic', BUILT.echoServer));
  await startKubelet();
  startClusterDns();
  startLoadBalancers();
  const programs = [startControllerManager(), startKubeProxy()];
  await until(60_000, async () => {
    for (const program of programs) program.assertRunning();
    await get({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } });
    const health = await fetch(KUBE_PROXY_HEALTH);
    if (!health.ok) throw new Error(`kube-proxy is not healthy: ${await health.text()}`);
  });
}
