// The annotations of other programs, which read them on other objects once there is no Ingress.

import type { Ingress } from '../../../objects/types.ts';
import type { Converted } from './manifests.ts';

const OF_CERT_MANAGER = /^(cert-manager\.io\/|kubernetes\.io\/tls-acme$)/;
const EXTERNAL_DNS = 'external-dns.alpha.kubernetes.io/';
export const DNS_TARGET = `${EXTERNAL_DNS}target`;

/** Of two values, the first Ingress's is kept. */
function annotationsIn(ingresses: readonly Ingress[], isWanted: (name: string) => boolean): [string, string][] {
  const all = ingresses.toReversed().flatMap(({ annotations }) => Object.entries(annotations));
  return [...new Map(all.filter(([name]) => isWanted(name)))].sort();
}

/** For the Gateway or the ListenerSet that names the Secret. */
export function certManagerAnnotationsOf(ingresses: readonly Ingress[]): Record<string, string> {
  return Object.fromEntries(annotationsIn(ingresses, (name) => OF_CERT_MANAGER.test(name)));
}

/** For a route. The target is read only from the Gateway. */
export function externalDnsAnnotationsOf(ingresses: readonly Ingress[]): Record<string, string> {
  const found = annotationsIn(ingresses, (name) => name.startsWith(EXTERNAL_DNS) && name !== DNS_TARGET);
  return Object.fromEntries(
    found.map(([name, value]) => [name.replace('/ingress-hostname-source', '/gateway-hostname-source'), value]),
  );
}

/** A solver's Ingress would take the whole host back from its routes, at each renewal. */
export function certManagerNote(objects: readonly Converted[]): string[] {
  const names = objects.flatMap(({ metadata }) => Object.keys(metadata.annotations ?? {}));
  if (!names.some((name) => OF_CERT_MANAGER.test(name))) return [];
  return [
    "Switch on cert-manager's Gateway API support, and change an HTTP-01 solver from ingress to gatewayHTTPRoute.",
  ];
}
