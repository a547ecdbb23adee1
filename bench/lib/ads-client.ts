import { EventEmitter } from 'node:events';
import { Client, credentials } from '@grpc/grpc-js';
import { schema } from '../../src/protobuf/schema.ts';
import type { ResourceKind } from '../../src/xds/resource.ts';
import { ADS_SERVICE, typeUrlOf } from '../../src/xds/wire.ts';

const REQUEST = schema.lookupType('envoy.service.discovery.v3.DeltaDiscoveryRequest');
const RESPONSE = schema.lookupType('envoy.service.discovery.v3.DeltaDiscoveryResponse');
const WILDCARD_KINDS: ResourceKind[] = ['clusters', 'listeners', 'scopes'];

interface Response {
  type_url: string;
  nonce: string;
  resources: { name: string; version: string }[];
}

/** Versions by name, for each type URL. */
export type Holdings = Record<string, Record<string, string>>;

const encode = (request: object): Buffer => Buffer.from(REQUEST.encode(request).finish());
const decode = (bytes: Buffer): Response => RESPONSE.decode(bytes) as unknown as Response;

/** Subscribes and acknowledges as Envoy does, on a connection of its own, so that a hundred fit on one machine. */
export class AdsClient extends EventEmitter<{ response: [Response] }> {
  /** Resolves once each subscription has been answered. One that lacks nothing gets no answer. */
  readonly synced: Promise<void>;
  readonly #client: Client;
  readonly #stream: ReturnType<Client['makeBidiStreamRequest']>;

  /** `holdings` are what it claims to have from an earlier stream. `cluster` names its fleet. */
  constructor(address: string, holdings: Holdings = {}, cluster = 'portico') {
    super();
    const options = { 'grpc.use_local_subchannel_pool': 1, 'grpc.max_receive_message_length': -1 };
    this.#client = new Client(address, credentials.createInsecure(), options);
    this.#stream = this.#client.makeBidiStreamRequest<object, Response>(
      ADS_SERVICE.DeltaAggregatedResources.path,
      encode,
      decode,
    );
    // Closing cancels the call.
    this.#stream.on('error', () => {});
    const awaited = new Set<string>();
    const subscribe = (kind: ResourceKind, resource_names_subscribe: string[] = []): void => {
      const type_url = typeUrlOf(kind);
      awaited.add(type_url);
      const initial_resource_versions = holdings[type_url];
      this.#stream.write({ node: { cluster }, type_url, resource_names_subscribe, initial_resource_versions });
    };
    for (const kind of WILDCARD_KINDS) subscribe(kind);
    const held = Object.keys(holdings[typeUrlOf('endpoints')] ?? {});
    if (held.length > 0) subscribe('endpoints', held);
    this.synced = new Promise((resolve) => {
      this.#stream.on('data', (response: Response) => {
        const { type_url, nonce, resources } = response;
        this.#stream.write({ type_url, response_nonce: nonce });
        if (awaited.delete(type_url) && type_url === typeUrlOf('clusters') && held.length === 0) {
          subscribe(
            'endpoints',
            resources.map(({ name }) => name),
          );
        }
        this.emit('response', response);
        if (awaited.size === 0) resolve();
      });
    });
  }

  close(): void {
    this.#stream.cancel();
    this.#client.close();
  }
}
