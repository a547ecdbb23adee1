import type {
  V1ConfigMap,
  V1EndpointSlice,
  V1Ingress,
  V1IngressClass,
  V1Namespace,
  V1Secret,
  V1Service,
} from '@kubernetes/client-node';
import type * as z from 'zod';
import type { ApiObject, ApiResource } from './api-resource.ts';
import { resource } from './api-resource.ts';
import { GATEWAY_KINDS } from './gateway-api/kinds.ts';
import { ROUTE_POLICY_KIND } from './route-policy/kind.ts';
import {
  configMapSchema,
  endpointSliceSchema,
  ingressClassSchema,
  namespaceSchema,
  secretSchema,
  serviceSchema,
} from './schemas/core.ts';
import { ingressSchema } from './schemas/ingress.ts';
import {
  trimConfigMap,
  trimEndpointSlice,
  trimIngress,
  trimIngressClass,
  trimIngressStatus,
  trimNamespace,
  trimSecret,
  trimService,
} from './trim.ts';

/** All that the sources, the commands and the writers need to know of a kind of object. */
export interface Kind<R extends ApiObject = ApiObject, T = unknown> extends ApiResource<R> {
  clusterWide?: true;
  /** Checks a manifest in a file, as the API server would. Its output is the API's type, but for nulls. */
  schema: z.ZodType<{ metadata: { name: string; namespace?: string | null } }>;
  /** An older `apiVersion` that files may use too, since the API still serves it with the same fields. */
  aliasVersion?: string;
  /** The fields in use, or nothing for an object that means nothing to Portico. */
  trim(object: R): T | undefined;
  /** For a kind whose status Portico writes. */
  trimStatus?(object: R): unknown;
  /** True for an object that is heeded in a file, but not when it comes from a cluster. */
  isIgnoredInCluster?(object: R): boolean;
  /** A controller keeps `all` of them, or those that something has `referred to`, or all `if asked` by a flag. */
  loading: 'all' | 'referred to' | 'if asked';
  /** A field selector for those that are referred to in their thousands, and so are worth listing. */
  bulkSelector?: string;
  /** A controller starts without them if it may not list them, or if the cluster lacks their CRD. */
  optional?: true;
}

/** The kinds that Portico reads, by the name of their collection in `Objects`. */
export const KINDS = {
  ingresses: {
    ...resource<V1Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses'),
    schema: ingressSchema,
    trim: trimIngress,
    trimStatus: trimIngressStatus,
    loading: 'all',
  },
  ingressClasses: {
    ...resource<V1IngressClass>('networking.k8s.io/v1', 'IngressClass', 'ingressclasses'),
    clusterWide: true,
    schema: ingressClassSchema,
    trim: trimIngressClass,
    loading: 'all',
    optional: true,
  },
  namespaces: {
    ...resource<V1Namespace>('v1', 'Namespace', 'namespaces'),
    clusterWide: true,
    schema: namespaceSchema,
    trim: trimNamespace,
    loading: 'if asked',
  },
  services: {
    ...resource<V1Service>('v1', 'Service', 'services'),
    schema: serviceSchema,
    trim: trimService,
    loading: 'all',
  },
  endpointSlices: {
    ...resource<V1EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices'),
    schema: endpointSliceSchema,
    trim: trimEndpointSlice,
    // Kubernetes gives FQDN slices no meaning, and their names could lead Envoy anywhere.
    isIgnoredInCluster: ({ addressType }: V1EndpointSlice) => addressType === 'FQDN',
    loading: 'all',
  },
  secrets: {
    ...resource<V1Secret>('v1', 'Secret', 'secrets'),
    schema: secretSchema,
    trim: trimSecret,
    loading: 'referred to',
    bulkSelector: 'type=kubernetes.io/tls',
  },
  configMaps: {
    ...resource<V1ConfigMap>('v1', 'ConfigMap', 'configmaps'),
    schema: configMapSchema,
    trim: trimConfigMap,
    loading: 'referred to',
  },
  ...GATEWAY_KINDS,
  routePolicies: ROUTE_POLICY_KIND,
} as const satisfies Record<string, Kind>;

export type CollectionName = keyof typeof KINDS;

/** A row of the table, for code that treats all kinds alike. */
export interface ListedKind extends Kind {
  collection: CollectionName;
}

export const ALL_KINDS: readonly ListedKind[] = Object.entries(KINDS).map(([collection, kind]) => ({
  ...kind,
  collection: collection as CollectionName,
}));

/** `name` is as in a manifest's `kind`. */
export function kindNamed(name: unknown): ListedKind | undefined {
  return ALL_KINDS.find(({ kind }) => kind === name);
}
