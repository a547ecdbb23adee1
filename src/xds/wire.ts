import { schema, TYPE_URL_PREFIX } from '../protobuf/schema.ts';
import { MESSAGE_TYPES, RESOURCE_KINDS, type Resource, type ResourceKind } from './resource.ts';

export const ADS_METHOD = '/envoy.service.discovery.v3.AggregatedDiscoveryService/DeltaAggregatedResources';

/** The numbers and switches in the node metadata of a proxy's bootstrap. */
export type NodeMetadata = Readonly<Record<string, number | boolean | undefined>>;

/** A DeltaDiscoveryRequest. */
export interface Request {
  nodeId?: string;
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
}

interface DecodedRequest {
  node: { id: string; metadata: { fields: Record<string, DecodedValue> } | null } | null;
  type_url: string;
  resource_names_subscribe: string[];
  resource_names_unsubscribe: string[];
  initial_resource_versions: Record<string, string>;
  response_nonce: string;
  error_detail: { message: string } | null;
}

const REQUEST_TYPE = schema.lookupType('envoy.service.discovery.v3.DeltaDiscoveryRequest');

export const typeUrlOf = (kind: ResourceKind): string => TYPE_URL_PREFIX + MESSAGE_TYPES[kind];
const KINDS_BY_URL = new Map(RESOURCE_KINDS.map((kind) => [typeUrlOf(kind), kind]));

function scalarsIn(fields: Record<string, DecodedValue> = {}): NodeMetadata {
  const scalar = (value: DecodedValue): number | boolean | undefined =>
    value.kind === 'numberValue' || value.kind === 'boolValue' ? value[value.kind] : undefined;
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, scalar(value)]));
}

export function decodeRequest(bytes: Buffer): Request {
  const decoded = REQUEST_TYPE.decode(bytes) as unknown as DecodedRequest;
  return {
    nodeId: decoded.node?.id,
    metadata: scalarsIn(decoded.node?.metadata?.fields),
    kind: KINDS_BY_URL.get(decoded.type_url),
    subscribe: decoded.resource_names_subscribe,
    unsubscribe: decoded.resource_names_unsubscribe,
    versions: decoded.initial_resource_versions,
    nonce: decoded.response_nonce,
    error: decoded.error_detail?.message,
  };
}

// Like a resource's bytes, the strings below hold one byte in each character.

function varint(value: number): string {
  return value < 128 ? String.fromCharCode(value) : String.fromCharCode((value & 127) | 128) + varint(value >>> 7);
}

function field(id: number, bytes: string): string {
  return String.fromCharCode((id << 3) | 2) + varint(bytes.length) + bytes;
}

function textField(id: number, text: string): string {
  return field(id, Buffer.byteLength(text) === text.length ? text : Buffer.from(text).toString('latin1'));
}

/** Frames the resources' bytes as they are. The numbers are those in envoy.service.discovery.v3.proto. */
export function encodeResponse({ kind, nonce, resources, removed }: Response): Buffer {
  const url = typeUrlOf(kind);
  const anyType = textField(1, url);
  const parts = [textField(4, url), textField(5, nonce)];
  for (const [name, { version, bytes }] of resources) {
    parts.push(field(2, textField(1, version) + field(2, anyType + field(2, bytes)) + textField(3, name)));
  }
  for (const name of removed) parts.push(textField(6, name));
  return Buffer.from(parts.join(''), 'latin1');
}
