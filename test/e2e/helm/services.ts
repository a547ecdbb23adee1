// Stands in for kube-proxy and cluster DNS, for the chart's Services.
import { setMaxListeners } from 'node:events';
import type { V1Service } from '@kubernetes/client-node';
import { addName } from '../../rig/dns.ts';
import { KUBERNETES_SERVICE } from '../../rig/network.ts';
import { forward } from '../../rig/pods.ts';
import { pods } from './workload-pod.ts';

/** The connections through one Service. */
export class Link {
  #connections = new AbortController();

  /** Ends them, and lets no new one through until `mend`. */
  cut(): void {
    this.#connections.abort();
  }

  mend(): void {
    this.#connections = new AbortController();
  }

  to(host: string | undefined, port: number) {
    const { signal } = this.#connections;
    setMaxListeners(0, signal);
    return host === undefined || signal.aborted ? undefined : { host, port, signal };
  }
}

export async function serveApiServer(): Promise<Link> {
  const link = new Link();
  await forward(443, KUBERNETES_SERVICE, () => link.to('127.0.0.1', 6443));
  return link;
}

/** Passes the connections to the ClusterIP to the ready pods, in turn. */
export async function serveService({ metadata, spec }: V1Service): Promise<Link> {
  const link = new Link();
  addName(`${metadata.name}.${metadata.namespace}.svc.cluster.local`, spec.clusterIP);
  const selects = ({ labels }) => Object.entries(spec.selector).every(([key, value]) => labels[key] === value);
  for (const { port, targetPort } of spec.ports) {
    let turn = 0;
    await forward(port, spec.clusterIP, () => {
      const ready = pods.filter(
        (pod) => pod.isReady && pod.isListed && pod.namespace === metadata.namespace && selects(pod),
      );
      const pod = ready[turn++ % ready.length];
      const named = pod?.object.spec.containers[0].ports.find(({ name }) => name === targetPort);
      return link.to(pod?.address, named?.containerPort ?? targetPort);
    });
  }
  return link;
}
