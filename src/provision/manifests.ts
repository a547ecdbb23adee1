// The objects that a Gateway should have.

import type { V1ServiceSpec, V2HorizontalPodAutoscalerSpec } from '@kubernetes/client-node';
import type { WantedInfrastructure } from '../gateway/infrastructure.ts';
import type { GatewayParameters } from '../gateway/parameters.ts';
import { objectKey } from '../objects/keys.ts';
import type { Provisioned } from './kinds.ts';
import { provisionedMetadata } from './metadata.ts';
import { gatewayPodSelector } from './ownership.ts';
import { gatewayPod } from './pod.ts';
import { chosenParameters, ENVOY_CONTAINER, type GatewayTemplate } from './template.ts';

const DEFAULT_CPU_PERCENTAGE = 50;

function serviceSpec(
  { ports, addresses }: WantedInfrastructure,
  { serviceType: type = 'LoadBalancer', externalTrafficPolicy }: GatewayParameters,
): V1ServiceSpec {
  return {
    type,
    ports: ports.map((port) => ({ ...port, targetPort: port.port })),
    externalTrafficPolicy: type === 'ClusterIP' ? undefined : externalTrafficPolicy,
    // A load balancer grants this or not. With externalIPs, a Gateway could take the traffic of any address.
    loadBalancerIP: type === 'LoadBalancer' ? addresses[0] : undefined,
  };
}

function autoscalerSpec(
  autoscaling: NonNullable<GatewayParameters['autoscaling']>,
  name = '',
): V2HorizontalPodAutoscalerSpec {
  const memory = autoscaling.targetMemoryUtilizationPercentage;
  const cpu = autoscaling.targetCPUUtilizationPercentage ?? (memory ? undefined : DEFAULT_CPU_PERCENTAGE);
  const targets = Object.entries({ cpu, memory }).filter(([, percentage]) => percentage !== undefined);
  return {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
    minReplicas: autoscaling.minReplicas,
    maxReplicas: autoscaling.maxReplicas,
    metrics: targets.map(([resource, averageUtilization]) => ({
      type: 'ContainerResource',
      containerResource: {
        container: ENVOY_CONTAINER,
        name: resource,
        target: { type: 'Utilization', averageUtilization },
      },
    })),
  };
}

/** The Secret lacks its data, which is issued when it is written. `uid` is the Gateway's. */
export function gatewayManifests(template: GatewayTemplate, wanted: WantedInfrastructure, uid: string): Provisioned {
  const parameters = chosenParameters(template, wanted.parameters);
  const { autoscaling, replicas = 1 } = parameters;
  const metadata = provisionedMetadata(template, wanted, uid);
  const matchLabels = gatewayPodSelector(template.installation, objectKey(wanted.namespace, wanted.name));
  const selector = { matchLabels };
  const hasSparePods = (autoscaling?.minReplicas ?? replicas) > 1;
  return {
    secret: { metadata, type: 'Opaque' },
    serviceAccount: { metadata, automountServiceAccountToken: false },
    service: {
      metadata: { ...metadata, annotations: { ...template.serviceAnnotations, ...metadata.annotations } },
      spec: { ...serviceSpec(wanted, parameters), selector: matchLabels },
    },
    deployment: {
      metadata,
      spec: {
        replicas: autoscaling ? undefined : replicas,
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: '25%' } },
        selector,
        template: gatewayPod(template, parameters, metadata, matchLabels),
      },
    },
    autoscaler: autoscaling && { metadata, spec: autoscalerSpec(autoscaling, metadata.name) },
    disruptionBudget: hasSparePods
      ? { metadata, spec: { selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' } }
      : undefined,
  };
}
