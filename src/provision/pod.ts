import type { V1Container, V1ObjectMeta, V1PodTemplateSpec, V1Volume } from '@kubernetes/client-node';
import type { GatewayParameters } from '../gateway/parameters.ts';
import { CERTIFICATE_VOLUME, ENVOY_CONTAINER, type GatewayTemplate } from './template.ts';

type Resources = NonNullable<GatewayParameters['resources']>;

const LEAST_WORKERS = 2;

function wholeCores(cpu = '0'): number {
  return Math.ceil(Number.parseFloat(cpu) / (cpu.endsWith('m') ? 1000 : 1));
}

/** The chart's rule for `envoy.concurrency: auto`. */
function workersFor({ limits, requests }: Resources): number {
  return wholeCores(limits?.cpu) || Math.max(wholeCores(requests?.cpu), LEAST_WORKERS);
}

function withResources(envoy: V1Container, resources: Resources, concurrencyFollowsCpu: boolean): V1Container {
  const args = envoy.args?.map((arg, at, all) =>
    concurrencyFollowsCpu && all[at - 1] === '--concurrency' ? String(workersFor(resources)) : arg,
  );
  return { ...envoy, args, resources };
}

function withSecret(volume: V1Volume, secretName: string | undefined): V1Volume {
  return volume.name === CERTIFICATE_VOLUME ? { ...volume, secret: { ...volume.secret, secretName } } : volume;
}

/** Nothing in it depends on the listeners, so that editing them rolls no pod. */
export function gatewayPod(
  { pod: { metadata, spec }, concurrencyFollowsCpu }: GatewayTemplate,
  { resources, nodeSelector, tolerations, affinity, topologySpreadConstraints }: GatewayParameters,
  { name, labels, annotations }: V1ObjectMeta,
  matchLabels: Record<string, string>,
): V1PodTemplateSpec {
  const spread = topologySpreadConstraints ?? spec.topologySpreadConstraints;
  return {
    metadata: {
      // The template's labels win, so that no Gateway can pass its pods off as the chart's own.
      labels: { ...labels, ...metadata.labels, ...matchLabels },
      annotations: { ...metadata.annotations, ...annotations },
    },
    spec: {
      ...spec,
      serviceAccountName: name,
      nodeSelector: nodeSelector ?? spec.nodeSelector,
      tolerations: tolerations ?? spec.tolerations,
      affinity: affinity ?? spec.affinity,
      topologySpreadConstraints: spread?.map((constraint) => ({ ...constraint, labelSelector: { matchLabels } })),
      containers: spec.containers.map((container) =>
        resources && container.name === ENVOY_CONTAINER
          ? withResources(container, resources, concurrencyFollowsCpu)
          : container,
      ),
      volumes: spec.volumes?.map((volume) => withSecret(volume, name)),
    },
  };
}
