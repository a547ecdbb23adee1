// Envoy's pods hold no API token. One that does not know its zone names its Node, whose label the controller reads.
import { fitToPod, type Pod, podOf } from '../envoy/bootstrap/pod.ts';
import type { NodeZones } from '../sources/cluster/node-zones.ts';
import type { Logger } from '../support/log.ts';
import { ZONE_LABEL } from '../support/zones.ts';
import type { Fit } from '../xds/catalog.ts';
import type { NodeMetadata } from '../xds/wire.ts';

function fixFor({ nodeName }: Pod, nodes: NodeZones | undefined): string {
  if (!nodeName || !nodes) return 'Give --zone to `portico up` or `portico bootstrap`';
  return nodes.isLoaded ? `Give its Node the label ${ZONE_LABEL}` : 'Let the controller list and watch nodes';
}

/** Fits resources to each Envoy's pod and zone. Only when a zone would matter does it tell, once, that one is unknown. */
export function fittingToZones(nodes: NodeZones | undefined, log: Logger): (metadata: NodeMetadata) => Fit {
  const told = new Set<string>();
  const warn = (pod: Pod, backend: string): void => {
    const fix = fixFor(pod, nodes);
    if (told.has(fix)) return;
    told.add(fix);
    log.warn({ node: pod.nodeName, backend }, `An Envoy's zone is unknown, so it uses the pods of all zones. ${fix}`);
  };
  return (metadata) => {
    const pod = podOf(metadata);
    const zone = pod.zone ?? (pod.nodeName && nodes?.zoneOf(pod.nodeName));
    const fit = fitToPod({ ...pod, zone });
    if (zone) return fit;
    return (kind, name, resource) => {
      if (resource.byZone) warn(pod, name);
      return fit(kind, name, resource);
    };
  };
}
