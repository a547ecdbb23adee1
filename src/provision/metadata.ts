// The labels and annotations of a Gateway's objects and pods.

import type { V1ObjectMeta } from '@kubernetes/client-node';
import type { WantedInfrastructure } from '../gateway/infrastructure.ts';
import { GATEWAY_KINDS } from '../objects/gateway-api/kinds.ts';
import { GATEWAY_GROUP } from '../objects/gateway-api/types.ts';
import { objectKey } from '../objects/keys.ts';
import { gatewayPodSelector, ownershipAnnotations, provisionedName } from './ownership.ts';
import type { GatewayTemplate } from './template.ts';

const MAX_LABEL_LENGTH = 63;

/** The starts of annotations that a Gateway may not pass on. */
const WITHHELD = [
  // Controllers keep their records in these.
  'portico.dev/',
  'deployment.kubernetes.io/',
  'kubernetes.io/service-account.',
  // These loosen a pod's confinement.
  'container.apparmor.security.beta.kubernetes.io/',
  'container.seccomp.security.alpha.kubernetes.io/',
  'seccomp.security.alpha.kubernetes.io/',
  'openshift.io/required-scc',
  'io.kubernetes.cri',
  'io.katacontainers.',
  'dev.gvisor.',
  // These give it other networks or addresses.
  'k8s.v1.cni.cncf.io/',
  'v1.multus-cni.io/',
  'cni.projectcalico.org/',
  // These have a webhook add an image or a volume.
  'inject.istio.io/',
  'sidecar.istio.io/proxyImage',
  'sidecar.istio.io/userVolume',
  'config.linkerd.io/proxy-image',
  'config.linkerd.io/init-image',
  'config.linkerd.io/debug-image',
  'vault.hashicorp.com/',
];

export function isWithheldAnnotation(key: string): boolean {
  return WITHHELD.some((start) => key.startsWith(start));
}

export function provisionedMetadata(
  { installation }: GatewayTemplate,
  { namespace, name, className, labels, annotations }: WantedInfrastructure,
  uid: string,
): V1ObjectMeta {
  const gateway = objectKey(namespace, name);
  const { apiVersion, kind } = GATEWAY_KINDS.gateways;
  const names = { [`${GATEWAY_GROUP}/gateway-name`]: name, [`${GATEWAY_GROUP}/gateway-class-name`]: className };
  const fittingNames = Object.entries(names).filter(([, value]) => value.length <= MAX_LABEL_LENGTH);
  const passedOn = Object.entries(annotations).filter(([key]) => !isWithheldAnnotation(key));
  return {
    namespace,
    name: provisionedName(installation, gateway),
    labels: {
      'app.kubernetes.io/managed-by': 'portico',
      ...labels,
      ...Object.fromEntries(fittingNames),
      ...gatewayPodSelector(installation, gateway),
    },
    annotations: { ...Object.fromEntries(passedOn), ...ownershipAnnotations(gateway) },
    ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
  };
}
