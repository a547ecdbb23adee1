import type { Single } from '../incremental/computed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Objects } from '../objects/objects.ts';
import type { Service } from '../objects/types.ts';

export interface PublishOptions {
  /** IPs and names. If there are any, `service` is not used. */
  statusAddresses?: string[];
  /** `namespace/name` of the Service in front of Envoy. */
  service?: string;
}

/** The addresses that served Ingresses show, sorted. Empty while none is known. */
export function publishedAddresses(graph: Graph, objects: Objects, options: PublishOptions): Single<string[]> {
  const given = tidy(options.statusAddresses ?? []);
  return graph.single('publishedAddresses', (read) => {
    if (given.length > 0 || !options.service) return given;
    const service = read.get(objects.services, options.service);
    return service ? tidy(addressesOf(service)) : [];
  });
}

function addressesOf(service: Service): string[] {
  const { clusterIP = '', externalName = '', externalIPs = [], loadBalancerAddresses = [] } = service;
  switch (service.type) {
    case 'LoadBalancer':
      return [...loadBalancerAddresses, ...externalIPs];
    case 'NodePort':
      return externalIPs.length > 0 ? externalIPs : [clusterIP];
    case 'ExternalName':
      return [externalName];
    default:
      return [clusterIP];
  }
}

/** The API refuses a host name with capitals or a final dot. */
function tidy(addresses: readonly string[]): string[] {
  const spelt = addresses.map((address) => address.trim().toLowerCase().replace(/\.$/, ''));
  return [...new Set(spelt)].filter(Boolean).sort();
}
