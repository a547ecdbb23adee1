import type { z } from 'zod';
import type { FieldPath } from '../sources/files/positions.ts';
import * as schemas from './schemas/core.ts';
import { ingressSchema } from './schemas/ingress.ts';
import * as trim from './trim.ts';
import type { IngressStatus, Objects } from './types.ts';

export type Kind = 'Ingress' | 'IngressClass' | 'Service' | 'EndpointSlice' | 'Secret' | 'ConfigMap' | 'Namespace';

/** An object as a document defines it. */
export interface Entry {
  kind: Kind;
  key: string;
  value: unknown;
  /** Of an Ingress. */
  status?: IngressStatus;
  /** Where it is in its document. */
  path: FieldPath;
}

interface KindRules {
  apiVersion: string;
  collection: keyof Objects;
  clusterWide?: true;
  schema: z.ZodType<{ metadata: { name: string; namespace?: string | null } }>;
  /** Takes the schema's output, which is the API's type but for nulls. */
  trim(checked: never): unknown;
}

export const KINDS: Record<Kind, KindRules> = {
  Ingress: {
    apiVersion: 'networking.k8s.io/v1',
    collection: 'ingresses',
    schema: ingressSchema,
    trim: trim.trimIngress,
  },
  IngressClass: {
    apiVersion: 'networking.k8s.io/v1',
    collection: 'ingressClasses',
    clusterWide: true,
    schema: schemas.ingressClassSchema,
    trim: trim.trimIngressClass,
  },
  Service: { apiVersion: 'v1', collection: 'services', schema: schemas.serviceSchema, trim: trim.trimService },
  EndpointSlice: {
    apiVersion: 'discovery.k8s.io/v1',
    collection: 'endpointSlices',
    schema: schemas.endpointSliceSchema,
    trim: trim.trimEndpointSlice,
  },
  Secret: { apiVersion: 'v1', collection: 'secrets', schema: schemas.secretSchema, trim: trim.trimSecret },
  ConfigMap: { apiVersion: 'v1', collection: 'configMaps', schema: schemas.configMapSchema, trim: trim.trimConfigMap },
  Namespace: {
    apiVersion: 'v1',
    collection: 'namespaces',
    clusterWide: true,
    schema: schemas.namespaceSchema,
    trim: trim.trimNamespace,
  },
};

export function isKind(name: unknown): name is Kind {
  return typeof name === 'string' && Object.hasOwn(KINDS, name);
}
