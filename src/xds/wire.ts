import { loadSync, type MethodDefinition, type ServiceDefinition } from '@grpc/proto-loader';
import protobuf from 'protobufjs';
import { PROTO_DIRECTORY, TYPE_URL_PREFIX } from '../protobuf/schema.ts';
import { MESSAGE_TYPES, RESOURCE_KINDS, type Resource, type ResourceKind } from './resource.ts';
import { aliasOf } from './scope-aliases.ts';

type Scalar = number | boolean | string | undefined;

/** As long as a node's name may be. */
const MAX_TEXT_LENGTH = 253;

/** The numbers, switches and short texts in the node metadata of a proxy's bootstrap. */
export type NodeMetadata = Readonly<Record<string, Scalar>>;

/** A DeltaDiscoveryRequest. */
export interface Request {
  nodeId?: string;
  nodeCluster?: string;
  metadata?: NodeMetadata;
  /** Absent for a type that Portico does not serve. */
  kind?: ResourceKind;
  subscribe: readonly string[];
  unsubscribe: readonly string[];
  /** What a proxy that reconnects already has, by name. */
  versions: Readonly<Record<string, string>>;
  /** Of the response that it answers; empty if none. */
  nonce: string;
  /** Why that response was refused. */
  error?: string;
}

/** A DeltaDiscoveryResponse. */
export interface Response {
  kind: ResourceKind;
  nonce: string;
  resources: readonly (readonly [name: string, resource: Resource])[];
  removed: readonly string[];
}

/** `kind` names the field that is set. */
interface DecodedValue {
  kind: string;
  numberValue: number;
  boolValue: boolean;
  stringValue: string;
}

interface DecodedRequest {
  node: { id: string; cluster: string; metadata: { fields: Record<string, DecodedValue> } | null } | null;
  type_url: string;
  resource_names_subscribe: string[];
  resource_names_unsubscribe: string[];
  initial_resource_versions: Record<string, string>;
  response_nonce: string;
  error_detail: { message: string } | null;
}

export const typeUrlOf = (kind: ResourceKind): string => TYPE_URL_PREFIX + MESSAGE_TYPES[kind];
const KINDS_BY_URL = new Map(RESOURCE_KINDS.map((kind) => [typeUrlOf(kind), kind]));

function scalar(value: DecodedValue): Scalar {
  if (value.kind === 'stringValue') return value.stringValue.length <= MAX_TEXT_LENGTH ? value.stringValue : undefined;
  return value.kind === 'numberValue' || value.kind === 'boolValue' ? value[value.kind] : undefined;
}

function scalarsIn(fields: Record<string, DecodedValue> = {}): NodeMetadata {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, scalar(value)]));
}

function requestOf(decoded: DecodedRequest): Request {
  return {
    nodeId: decoded.node?.id,
    nodeCluster: decoded.node?.cluster,
    metadata: scalarsIn(decoded.node?.metadata?.fields),
    kind: KINDS_BY_URL.get(decoded.type_url),
    subscribe: decoded.resource_names_subscribe,
    unsubscribe: decoded.resource_names_unsubscribe,
    versions: decoded.initial_resource_versions,
    nonce: decoded.response_nonce,
    error: decoded.error_detail?.message,
  };
}

const delimited = (fieldNumber: number): number => (fieldNumber << 3) | 2;

/** Frames the resources' bytes as they are. The numbers are those in envoy.service.discovery.v3.proto. */
function encodeResponse({ kind, nonce, resources, removed }: Response): Buffer {
  const url = typeUrlOf(kind);
  const writer = protobuf.Writer.create().uint32(delimited(4)).string(url).uint32(delimited(5)).string(nonce);
  for (const [name, { version, bytes }] of resources) {
    writer.uint32(delimited(2)).fork().uint32(delimited(1)).string(version);
    writer.uint32(delimited(2)).fork().uint32(delimited(1)).string(url);
    writer.uint32(delimited(2)).bytes(Buffer.from(bytes, 'latin1')).ldelim();
    writer.uint32(delimited(3)).string(name).ldelim();
  }
  const aliases = kind === 'scopes' ? removed.flatMap((name) => aliasOf(name) ?? []) : [];
  for (const name of [...removed, ...aliases]) writer.uint32(delimited(6)).string(name);
  return writer.finish() as Buffer;
}

const definitions = loadSync('envoy.service.discovery.v3.proto', {
  includeDirs: [PROTO_DIRECTORY],
  keepCase: true,
  defaults: true,
  oneofs: true,
});
const service = definitions['envoy.service.discovery.v3.AggregatedDiscoveryService'] as ServiceDefinition;
const method = service.DeltaAggregatedResources as MethodDefinition<DecodedRequest, object>;

/** ADS as proto-loader defines it, but for the responses: its own serialiser would encode each resource again. */
export const ADS_SERVICE = {
  DeltaAggregatedResources: {
    ...method,
    requestDeserialize: (bytes: Buffer): Request => requestOf(method.requestDeserialize(bytes)),
    responseSerialize: encodeResponse,
  },
};
