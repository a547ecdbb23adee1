// A cluster in which every Ingress has its own host, Service and two pods, and every tenth its own certificate.
import { apply } from '../../test/rig/api.ts';
import { Backend } from '../../test/rig/backend.ts';
import { selfSigned } from '../../test/rig/certificates.ts';
import { startCluster } from '../../test/rig/cluster.ts';
import {
  endpointSliceObject,
  ingressObject,
  namespaceObject,
  serviceObject,
  tlsSecretObject,
} from '../../test/rig/objects.ts';
import { addPod, startPods } from '../../test/rig/pods.ts';
import { configure } from '../../test/rig/settings.ts';
import { inParallel } from '../../test/rig/wait.ts';
import { progress, upTo } from './report.ts';
import { assertMemoryLeft } from './usage.ts';

export const NAMESPACES = 50;

export const BASE_CONFIG = { 'disable-access-log': 'true' };

const hasCertificate = (index: number): boolean => index % 10 === 1;

export function urlOf(index: number): string {
  return `${hasCertificate(index) ? 'https' : 'http'}://app-${index}.scale.test/`;
}

export async function startEmptyCluster(): Promise<void> {
  await startCluster();
  await configure({ config: BASE_CONFIG });
  await startPods();
  for (const index of upTo(NAMESPACES)) await apply(namespaceObject(`team-${index}`));
}

/** Headless, since the test cluster's range of addresses is small. Neither subject uses a cluster IP. */
export async function createService(namespace: string, name: string, pods: number): Promise<void> {
  const { service, echo } = new Backend(namespace, name);
  const object = serviceObject(service);
  await apply({ ...object, spec: { ...(object.spec as object), clusterIP: 'None' } });
  if (pods === 0) return;
  await apply(
    endpointSliceObject(
      service,
      upTo(pods).map(() => addPod(echo, 'http', 'IPv4')),
    ),
  );
}

/** Adds the Ingresses numbered from `from` up to `to`. */
export async function populate(from: number, to: number): Promise<void> {
  progress(`Growing the cluster to ${to} Ingresses`);
  await inParallel(8, upTo(to, from), async (index) => {
    if (index % 1000 === 0) assertMemoryLeft();
    const [namespace, name] = [`team-${index % NAMESPACES}`, `app-${index}`];
    const host = `${name}.scale.test`;
    await createService(namespace, name, 2);
    if (hasCertificate(index)) await apply(tlsSecretObject(namespace, name, selfSigned([host])));
    await apply(ingressObject({ namespace, name, host, service: name, tls: hasCertificate(index) ? name : undefined }));
  });
}
