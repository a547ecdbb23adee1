import assert from 'node:assert/strict';
import { get, type Manifest, mergePatch, pathOf } from '../../rig/api.ts';
import { Backend } from '../../rig/backend.ts';
import { send } from '../../rig/client.ts';
import { type Cluster, startCluster } from '../../rig/cluster.ts';
import { startDns } from '../../rig/dns.ts';
import { NODE } from '../../rig/network.ts';
import { ingressObject, type ShortIngress } from '../../rig/objects.ts';
import { startPods } from '../../rig/pods.ts';
import { until } from '../../rig/wait.ts';
import { Release, restrictedNamespace } from './release.ts';
import { type Link, serveApiServer, serveService } from './services.ts';
import { publishRootCa, WorkloadPod } from './workload-pod.ts';

export const PATIENCE_MS = 60_000;

export interface World extends Cluster {
  /** The way from pods to the API server. */
  api: Link;
}

/** A cluster with the namespace `portico`, and the Service `app` in `default`. */
export async function startWorld(): Promise<World> {
  const cluster = await startCluster();
  await startPods();
  startDns(NODE.address);
  await Promise.all([restrictedNamespace('portico'), new Backend('default', 'app').create()]);
  await publishRootCa('portico');
  return { ...cluster, api: await serveApiServer() };
}

export function ingressOf(className: string, short: ShortIngress): Manifest {
  const ingress = ingressObject({ host: `${short.name}.test`, service: 'app', ...short });
  return { ...ingress, spec: { ...ingress.spec, ingressClassName: className } };
}

export async function addressesOf(ingress: Manifest): Promise<string[]> {
  const { status } = await get(ingress);
  return (status.loadBalancer.ingress ?? []).map(({ ip }) => ip);
}

export function awaitAddress(ingress: Manifest, address: string): Promise<void> {
  return until(PATIENCE_MS, async () => assert.deepEqual(await addressesOf(ingress), [address]));
}

/** Waits until the host gives that status at an Envoy's pod or at a release's Service. */
export function awaitStatus({ address }: { address: string }, host: string, status: number): Promise<void> {
  return until(PATIENCE_MS, async () => {
    const response = await send({ url: `http://${host}/` }, { address, http: 80, https: 443 });
    assert.equal(response.status, status, `${host} at ${address} answers ${response.status}`);
  });
}

/** A release whose Services work, and whose pods can be started. It is a target for requests. */
export class RunningRelease extends Release {
  readonly http = 80;
  readonly https = 443;
  /** Its load balancer's, which is its ClusterIP. */
  address = '';
  /** The way from Envoy and the API server to the controller. */
  control: Link;

  async install(values: object): Promise<this> {
    await this.deploy(values);
    const service = await this.object('Service', 'controller');
    this.address = service.spec.clusterIP;
    const status = { loadBalancer: { ingress: [{ ip: this.address }] } };
    await mergePatch(`${pathOf(service)}/status`, { status });
    await serveService(service);
    this.control = await serveService(await this.object('Service', 'control-plane'));
    return this;
  }

  async startPod(workload: 'envoy' | 'control-plane'): Promise<WorkloadPod> {
    return new WorkloadPod(await this.object('Deployment', workload)).start();
  }

  async readyPod(workload: 'envoy' | 'control-plane'): Promise<WorkloadPod> {
    return (await this.startPod(workload)).ready();
  }
}
