// What the API server asks of each kind, given the CRDs of Gateway API v1.7's standard channel, and their defaults.
import * as z from 'zod';
import { closedMetadata, unusedField } from '../schemas/fields.ts';
import { closedObject, isMapping } from '../schemas/validate.ts';
import { gatewayClassSpecSchema, gatewaySpecSchema, listenerSetSpecSchema } from './schemas/gateways.ts';
import { backendTlsPolicySpecSchema, referenceGrantSpecSchema } from './schemas/policies.ts';
import {
  grpcRouteSpecSchema,
  httpRouteSpecSchema,
  streamRouteSpecSchema,
  tlsRouteSpecSchema,
} from './schemas/routes.ts';

/** The API server drops the fields that are null before it applies defaults. A null in a list stays, as a fault. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMapping(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(given.map(([name, field]) => [name, withoutNulls(field)]));
}

/** It is built on first use, since every command loads this file and most never meet these kinds. */
export function manifestWith<Spec>(specSchema: () => z.ZodType<Spec>) {
  return z.lazy(() =>
    closedObject({
      apiVersion: unusedField,
      kind: unusedField,
      metadata: closedMetadata,
      spec: z.preprocess(withoutNulls, specSchema()),
      status: unusedField,
    }).transform(({ metadata, spec }) => ({ metadata, spec })),
  );
}

export const GATEWAY_SCHEMAS = {
  GatewayClass: manifestWith(gatewayClassSpecSchema),
  Gateway: manifestWith(gatewaySpecSchema),
  ListenerSet: manifestWith(listenerSetSpecSchema),
  HTTPRoute: manifestWith(httpRouteSpecSchema),
  GRPCRoute: manifestWith(grpcRouteSpecSchema),
  TLSRoute: manifestWith(tlsRouteSpecSchema),
  TCPRoute: manifestWith(streamRouteSpecSchema),
  UDPRoute: manifestWith(streamRouteSpecSchema),
  ReferenceGrant: manifestWith(referenceGrantSpecSchema),
  BackendTLSPolicy: manifestWith(backendTlsPolicySpecSchema),
};
