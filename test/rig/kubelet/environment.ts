// A container's variables, and what the downward API tells a pod about itself.
import type { V1Container, V1EnvVarSource, V1Pod, V1ResourceFieldSelector } from '@kubernetes/client-node';
import { KUBERNETES_SERVICE, NODE } from '../network.ts';

type Variables = Record<string, string>;

const UNITS = { '': 1, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 };

function amountOf(quantity: string): number {
  const [, number, unit] = /^([\d.]+)(\w*)$/.exec(quantity);
  return Number(number) * UNITS[unit];
}

function resourceOf(pod: V1Pod, { containerName, resource, divisor = '0' }: V1ResourceFieldSelector): string {
  const [bound, name] = resource.split('.');
  const { resources } = pod.spec.containers.find((container) => container.name === containerName);
  const quantity = resources?.[bound]?.[name] ?? (bound === 'limits' ? NODE.capacity[name] : '0');
  // The API server writes a missing divisor as 0.
  return String(Math.ceil(amountOf(quantity) / (amountOf(divisor) || 1)));
}

export function downwardValue(pod: V1Pod, { fieldRef, resourceFieldRef }: V1EnvVarSource): string {
  if (resourceFieldRef) return resourceOf(pod, resourceFieldRef);
  const label = /^metadata\.labels\['(.+)'\]$/.exec(fieldRef?.fieldPath ?? '')?.[1];
  if (label) return pod.metadata.labels?.[label] ?? '';
  if (fieldRef?.fieldPath === 'spec.nodeName') return pod.spec.nodeName ?? NODE.name;
  const value = fieldRef?.fieldPath.split('.').reduce((object, field) => object?.[field], pod);
  if (typeof value !== 'string') throw new Error(`this kubelet has no value for ${JSON.stringify(fieldRef)}`);
  return value;
}

/** Replaces each `$(NAME)` that is known. */
export function expand(text: string, variables: Variables): string {
  return text.replace(/\$\((\w+)\)/g, (whole, name) => variables[name] ?? whole);
}

export function environmentOf(pod: V1Pod, container: V1Container): Variables {
  const variables: Variables = { KUBERNETES_SERVICE_HOST: KUBERNETES_SERVICE, KUBERNETES_SERVICE_PORT: '443' };
  for (const { name, value = '', valueFrom } of container.env ?? []) {
    variables[name] = valueFrom ? downwardValue(pod, valueFrom) : expand(value, variables);
  }
  return variables;
}
