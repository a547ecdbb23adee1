import { hostname } from 'node:os';

export const NGINX_PREFIX = 'nginx_ingress_controller_';

/** What every series says about the process that it comes from. */
export interface OwnLabels {
  controller_class: string;
  controller_namespace: string;
  controller_pod: string;
  /** Tells apart the releases that share a namespace and a controller id. */
  ingress_class: string;
}

export function ownLabels(ingressClass: string, controllerClass: string): OwnLabels {
  return {
    controller_class: controllerClass,
    controller_namespace: process.env.POD_NAMESPACE ?? '',
    controller_pod: process.env.POD_NAME || hostname(),
    ingress_class: ingressClass,
  };
}

export function formatLabels(labels: object): string {
  const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join(',');
}

const SERIES = /^(\w+)(?:\{\}|\{|(?= ))/gm;

/** Gives each series among Prometheus's `lines` the labels that `formatLabels` has spelt. */
export function withLabels(lines: string, added: string): string {
  return lines.replace(SERIES, (start, name) => `${name}{${added}${start.endsWith('{') ? ',' : '}'}`);
}
