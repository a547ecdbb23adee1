import type { Backend } from '../../model/backend.ts';
import { HTTP_PORT, HTTPS_PORT } from '../../model/port.ts';
import { shortHash } from '../../support/hash.ts';
import type { Fit } from '../../xds/catalog.ts';
import { type Draft, encodePart, encodeResource, type Resource } from '../../xds/resource.ts';
import type { NodeMetadata } from '../../xds/wire.ts';
import type { Cluster, Listener } from '../api/generated.ts';
import { clusterOf, sidecarBackend } from '../clusters/cluster.ts';
import { loggingChecksTo } from '../clusters/health.ts';
import { SIDECAR_CLUSTER } from '../names.ts';

/**
 * What an Envoy says of its pod, in the node metadata of its bootstrap. During a rollout, pods differ from each other
 * and from the controller's flags. The flags decide whatever a pod does not say.
 */
export interface Pod {
  httpPort?: number;
  httpsPort?: number;
  sidecarPort?: number;
  adminPort?: number;
  healthzPort?: number;
  /** Whether it can listen on IPv6. */
  ipv6?: boolean;
  /** It has no IPv4 address, and so cannot reach one. */
  ipv6Only?: boolean;
  /** The named pipe from which its sidecar reads of sick pods. */
  ejectionPipe?: string;
  zone?: string;
  /** The Node that it runs on, which tells the controller a zone that the pod does not know. */
  nodeName?: string;
}

function portIn(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= 65_535 ? value : undefined;
}

function textIn(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function podOf(metadata: NodeMetadata): Pod {
  return {
    httpPort: portIn(metadata.httpPort),
    httpsPort: portIn(metadata.httpsPort),
    sidecarPort: portIn(metadata.sidecarPort),
    adminPort: portIn(metadata.adminPort),
    healthzPort: portIn(metadata.healthzPort),
    ipv6: typeof metadata.ipv6 === 'boolean' ? metadata.ipv6 : undefined,
    ipv6Only: metadata.ipv6Only === true,
    ejectionPipe: textIn(metadata.ejectionPipe),
    zone: textIn(metadata.zone),
    nodeName: textIn(metadata.nodeName),
  };
}

function withPart(resource: Resource, part: string): Resource {
  return { ...resource, version: `${resource.version}-${shortHash(part)}`, bytes: resource.bytes + part };
}

/** `AUTO` is Envoy's word for preferring a name's IPv6 addresses. */
function preferringIpv6(discovery: object): object {
  return JSON.parse(JSON.stringify(discovery, (field, value) => (field === 'dns_lookup_family' ? 'AUTO' : value)));
}

/** A backend's cluster, with what it takes to fit it to a pod. */
export function fittableCluster(backend: Backend): Draft {
  const { target } = backend;
  const plain = clusterOf(backend);
  const draft = backend.settings.healthCheck ? { ...plain, checked: plain.message } : plain;
  if (target.kind === 'pods') return draft;
  const { cluster_type }: Cluster = draft.message;
  const ports = target.kind === 'servers' ? target.servers.map(({ port }) => port) : undefined;
  return { ...draft, ports, forIpv6Only: cluster_type && preferringIpv6({ cluster_type }) };
}

function fitListener(name: string, listener: Resource, pod: Pod): Resource {
  const port_value = { [HTTP_PORT]: pod.httpPort, [HTTPS_PORT]: pod.httpsPort }[name];
  const ipv6 = listener.refusesIpv6 ? undefined : pod.ipv6;
  if (port_value === undefined && ipv6 === undefined) return listener;
  const family = ipv6 === undefined ? {} : { address: ipv6 ? '::' : '0.0.0.0', ipv4_compat: ipv6 };
  const part = encodePart('listeners', { address: { socket_address: { ...family, port_value } } } satisfies Listener);
  return withPart(listener, part);
}

function fitCluster(name: string, cluster: Resource, pod: Pod): Resource {
  const { sidecarPort, adminPort, healthzPort, ipv6Only, ejectionPipe } = pod;
  if (name === SIDECAR_CLUSTER && sidecarPort)
    return encodeResource('clusters', clusterOf(sidecarBackend(sidecarPort)));
  // The translation refuses the private ports that the controller's flags name. This closes the pod's own.
  if (cluster.ports?.some((port) => [sidecarPort, adminPort, healthzPort].includes(port))) {
    return encodeResource('clusters', { message: { name, type: 'STATIC' } satisfies Cluster });
  }
  const logging = ejectionPipe && cluster.checked && loggingChecksTo(ejectionPipe, cluster.checked);
  const own = logging ? { ...cluster, ...encodeResource('clusters', { message: logging }) } : cluster;
  return ipv6Only && own.forIpv6Only ? withPart(own, own.forIpv6Only) : own;
}

export function fitToPod(pod: Pod): Fit {
  return (kind, name, resource) => {
    if (kind === 'endpoints') return resource.byZone?.find(({ zone }) => zone === pod.zone)?.resource ?? resource;
    if (kind === 'listeners') return fitListener(name, resource, pod);
    return kind === 'clusters' ? fitCluster(name, resource, pod) : resource;
  };
}
