import type { ApiObject } from '../api-resource.ts';
import { resource } from '../api-resource.ts';
import type { Kind } from '../kinds.ts';
import { DEFAULT_NAMESPACE, timestamp } from '../trim.ts';
import { GATEWAY_SCHEMAS } from './schemas.ts';
import type { GatewayClassStatus, GatewayStatus, ListenerSetStatus, PolicyStatus, RouteStatus } from './statuses.ts';
import type {
  BackendTlsPolicySpec,
  GatewayClassSpec,
  GatewaySpec,
  ListenerSetSpec,
  ReferenceGrantSpec,
  RouteSpec,
  Specified,
} from './types.ts';
import { GATEWAY_GROUP } from './types.ts';

export interface Manifest<Spec, Status> extends ApiObject {
  spec: Spec;
  status?: Status;
}

type Row<Spec, Status> = Kind<Manifest<Spec, Status>, Specified<Spec>>;
export type RowWithStatus<Spec, Status> = Row<Spec, Status> & { trimStatus(object: Manifest<Spec, Status>): Status };
type KindName = keyof typeof GATEWAY_SCHEMAS;

/** Where older releases of the CRDs serve each kind, newest first. */
const OLDER_VERSIONS: Record<KindName, string[]> = {
  GatewayClass: ['v1beta1'],
  Gateway: ['v1beta1'],
  ListenerSet: [],
  HTTPRoute: ['v1beta1'],
  GRPCRoute: ['v1alpha2'],
  TLSRoute: ['v1alpha3', 'v1alpha2'],
  TCPRoute: ['v1alpha2'],
  UDPRoute: ['v1alpha2'],
  ReferenceGrant: ['v1beta1'],
  BackendTLSPolicy: ['v1alpha3'],
};

export function specifiedIn<Spec>({ metadata, spec }: Manifest<Spec, unknown>): Specified<Spec> {
  return {
    namespace: metadata?.namespace || DEFAULT_NAMESPACE,
    name: metadata?.name ?? '',
    created: timestamp(metadata?.creationTimestamp),
    generation: metadata?.generation ?? 1,
    spec,
  };
}

function row<Spec, Status>(kind: KindName, plural: string): Row<Spec, Status> {
  const olderVersions = OLDER_VERSIONS[kind].map((version) => `${GATEWAY_GROUP}/${version}`);
  return {
    ...resource<Manifest<Spec, Status>>(`${GATEWAY_GROUP}/v1`, kind, plural),
    olderVersions,
    aliasVersion: olderVersions.find((version) => version.endsWith('/v1beta1')),
    schema: GATEWAY_SCHEMAS[kind],
    trim: (manifest) => (kind === 'GatewayClass' ? { ...specifiedIn(manifest), namespace: '' } : specifiedIn(manifest)),
    loading: 'if asked',
    optional: true,
  };
}

function rowWithStatus<Spec, Status>(kind: KindName, plural: string): RowWithStatus<Spec, Partial<Status>> {
  return { ...row<Spec, Partial<Status>>(kind, plural), trimStatus: ({ status }) => status ?? {} };
}

/** Gateway API's part of the table of kinds. */
export const GATEWAY_KINDS = {
  gatewayClasses: {
    ...rowWithStatus<GatewayClassSpec, GatewayClassStatus>('GatewayClass', 'gatewayclasses'),
    clusterWide: true,
  },
  gateways: rowWithStatus<GatewaySpec, GatewayStatus>('Gateway', 'gateways'),
  listenerSets: rowWithStatus<ListenerSetSpec, ListenerSetStatus>('ListenerSet', 'listenersets'),
  httpRoutes: rowWithStatus<RouteSpec, RouteStatus>('HTTPRoute', 'httproutes'),
  grpcRoutes: rowWithStatus<RouteSpec, RouteStatus>('GRPCRoute', 'grpcroutes'),
  tlsRoutes: rowWithStatus<RouteSpec, RouteStatus>('TLSRoute', 'tlsroutes'),
  tcpRoutes: rowWithStatus<RouteSpec, RouteStatus>('TCPRoute', 'tcproutes'),
  udpRoutes: rowWithStatus<RouteSpec, RouteStatus>('UDPRoute', 'udproutes'),
  referenceGrants: row<ReferenceGrantSpec, never>('ReferenceGrant', 'referencegrants'),
  backendTlsPolicies: rowWithStatus<BackendTlsPolicySpec, PolicyStatus>('BackendTLSPolicy', 'backendtlspolicies'),
} as const;

export const ROUTE_COLLECTIONS = ['httpRoutes', 'grpcRoutes', 'tlsRoutes', 'tcpRoutes', 'udpRoutes'] as const;

export type RouteCollection = (typeof ROUTE_COLLECTIONS)[number];
