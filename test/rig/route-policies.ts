// RoutePolicies in short form, and the three ways to attach one.
import { filter, gatewayApiObject } from './gateway-objects.ts';

export const policyObject = (key: string, spec: object) => ({
  ...gatewayApiObject('RoutePolicy', key, spec),
  apiVersion: 'portico.dev/v1alpha1',
});

export const policyTarget = (name: string, more = {}) => ({
  group: 'gateway.networking.k8s.io',
  kind: 'Gateway',
  name,
  ...more,
});

/** For a rule. */
export const namingPolicies = (...names: string[]) => ({
  filters: names.map((name) => filter('ExtensionRef', { group: 'portico.dev', kind: 'RoutePolicy', name })),
});

export const annotatedWith = (ingress, policies: string) => ({
  ...ingress,
  metadata: { ...ingress.metadata, annotations: { ...ingress.metadata.annotations, 'portico.dev/policy': policies } },
});
