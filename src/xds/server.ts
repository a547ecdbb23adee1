import { EventEmitter } from 'node:events';
import { Server, ServerCredentials, setLogger } from '@grpc/grpc-js';
import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { AdsAddress } from '../support/ads-address.ts';
import { formatAdsAddress, isLocalAddress } from '../support/ads-address.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';
import { Catalog, type Fit } from './catalog.ts';
import { type Call, Connection, type ProxyStatus } from './connection.ts';
import { FleetViews } from './fleets.ts';
import { fleetOfPeer } from './identity.ts';
import type { StartStage } from './opening.ts';
import type { Quota } from './quotas.ts';
import type { Rejection } from './rejections.ts';
import { RESOURCE_KINDS, type ResourceKind, type Resources } from './resource.ts';
import { AdsStream } from './stream.ts';
import { DEFAULT_TIMING, type Timing } from './timing.ts';
import type { IsWaiting } from './waiting.ts';
import { ADS_SERVICE, type NodeMetadata, type Request } from './wire.ts';

const CHANNEL_OPTIONS = {
  // A proxy that reconnects lists every name and version in one request: about 5 MB for 50,000 hosts.
  'grpc.max_receive_message_length': 64 * 1024 * 1024,
  // Envoy answers pings on the thread that applies the configuration, which a large one keeps busy.
  'grpc.keepalive_time_ms': 30_000,
  'grpc.keepalive_timeout_ms': 60_000,
  'grpc.enable_channelz': 0,
};

/** As long as a pod's name may be. It goes into logs and metrics. */
const MAX_NODE_ID_LENGTH = 253;

export interface AdsServerOptions {
  graph: Graph;
  resources: Resources;
  /** By id. A proxy of any other fleet is kept waiting, and so goes on serving what it has. */
  fleets: Collection<unknown>;
  log: Logger;
  /** When the oldest write of the batch that is settling arrived, on the clock of `performance.now()`. */
  batchBegan(): number;
  /** How the resources differ for a proxy that describes itself thus, if they do. */
  fitFor?(metadata: NodeMetadata): Fit | undefined;
  /** Asked after each batch. It returns nothing while no resource waits. */
  whatWaits?(): ((fleet: string) => IsWaiting) | undefined;
  timing?: Partial<Timing>;
}

export interface AdsEvents {
  /** A proxy has accepted a change, this long after it reached the controller. */
  applied: [{ kind: ResourceKind; seconds: number }];
  /** A proxy has refused a response. */
  nack: [{ kind: ResourceKind }];
  /** The value of `rejections` has changed. */
  rejections: [];
  /** A proxy has its whole configuration, for the first time on its stream. */
  synced: [ProxyStatus];
}

/** Serves delta ADS to any number of proxies. Each gets the resources of its own fleet, and no others. */
export class AdsServer extends EventEmitter<AdsEvents> {
  /** How many responses have been refused. */
  readonly nacks = Object.fromEntries(RESOURCE_KINDS.map((kind) => [kind, 0])) as Record<ResourceKind, number>;
  readonly #server = new Server(CHANNEL_OPTIONS);
  readonly #options: AdsServerOptions;
  readonly #views: FleetViews;
  /** By fleet. */
  readonly #connections = new Map<string, Set<Connection>>();
  /** The fleets that exist, but are not open yet. */
  readonly #starting = new Map<string, StartStage>();
  /** By fleet. */
  readonly #quotas = new Map<string, Quota>();
  readonly #open = new Set<string>();
  #whatWaits: ((fleet: string) => IsWaiting) | undefined;
  #isLocal = true;

  constructor(options: AdsServerOptions) {
    super();
    const { graph, resources, fleets, log } = options;
    this.#options = options;
    this.#views = new FleetViews(resources);
    this.#views.update();
    for (const [id] of fleets.entries()) this.#starting.set(id, 'closed');
    fleets.onChange((id, fleet, previous) => {
      if (fleet === undefined) this.#dropFleet(id);
      else if (previous === undefined) this.#starting.set(id, 'closed');
    });
    graph.onSettled(() => this.#passOnChanges());
    this.#server.addService(ADS_SERVICE, { DeltaAggregatedResources: (call: Call) => this.#serve(call) });
    setLogger({ error: (...parts: unknown[]) => log.debug({ source: 'grpc' }, parts.join(' ')) });
  }

  get proxies(): ProxyStatus[] {
    return this.#allConnections().map(({ status }) => status);
  }

  /** The resources that some proxy refuses at present, each once. */
  get rejections(): Rejection[] {
    const all = this.#allConnections().flatMap(({ rejections }) => rejections.all);
    return [...new Map(all.map((one) => [`${one.fleet} ${one.kind} ${one.name}`, one])).values()];
  }

  /** Returns the port. */
  listen(address: AdsAddress, credentials: ServerCredentials = ServerCredentials.createInsecure()): Promise<number> {
    const target = formatAdsAddress(address);
    this.#isLocal &&= isLocalAddress(address);
    return new Promise((resolve, reject) => {
      this.#server.bindAsync(target, credentials, (error, port) => {
        if (error) reject(new UserError(`Cannot serve ADS on ${target}: ${messageOf(error)}.`));
        else resolve(port);
      });
    });
  }

  /** Takes the fleets that exist and are not open yet to this stage. Until then their proxies wait. */
  open(stage: StartStage = 'open'): void {
    for (const fleet of this.#starting.keys()) {
      if (stage === 'open') {
        this.#starting.delete(fleet);
        this.#open.add(fleet);
      } else {
        this.#starting.set(fleet, stage);
      }
      for (const connection of this.#connections.get(fleet) ?? []) connection.answer(stage);
    }
  }

  /** Ends the streams of the proxies on this machine. They connect again, and are fitted anew. */
  refit(nodeName: string): void {
    for (const [fleet, connections] of this.#connections) {
      for (const connection of connections) {
        if (connection.nodeName === nodeName) this.#disconnect(fleet, connection);
      }
    }
  }

  /** Cuts every stream. The proxies keep their configuration. */
  close(): void {
    // Without channelz, `forceShutdown` alone leaves open connections as they are.
    this.#server.tryShutdown(() => {});
    for (const connection of this.#allConnections()) connection.close();
    this.#connections.clear();
    this.#server.forceShutdown();
  }

  #allConnections(): Connection[] {
    return [...this.#connections.values()].flatMap((connections) => [...connections]);
  }

  #stageOf(fleet: string): StartStage {
    return this.#open.has(fleet) ? 'open' : (this.#starting.get(fleet) ?? 'closed');
  }

  /** Its proxies must not be told that all has gone. They connect again, and then wait. */
  #dropFleet(fleet: string): void {
    this.#starting.delete(fleet);
    this.#open.delete(fleet);
    for (const connection of this.#connections.get(fleet) ?? []) this.#disconnect(fleet, connection);
  }

  #passOnChanges(): void {
    const { batchBegan, whatWaits } = this.#options;
    const hasWaited = this.#whatWaits !== undefined;
    this.#whatWaits = whatWaits?.();
    const changes = this.#views.update();
    const at = batchBegan();
    // What waits can change while no resource does.
    const fleets =
      hasWaited || this.#whatWaits ? new Set([...changes.keys(), ...this.#connections.keys()]) : changes.keys();
    for (const fleet of fleets) {
      const connections = this.#connections.get(fleet);
      if (!connections) this.#views.forgetIfEmpty(fleet);
      for (const connection of connections ?? []) {
        for (const change of changes.get(fleet) ?? []) connection.change({ ...change, at });
        connection.flush();
      }
    }
  }

  #serve(call: Call): void {
    const { sslPeerCertificate: certificate } = call.getAuthContext() ?? {};
    const stream = new AdsStream(call, this.#quotas, this.#options.log);
    const fleetOf = (nodeCluster = ''): string | undefined =>
      fleetOfPeer({ certificate, isLocal: this.#isLocal, nodeCluster });
    // A stream that never says anything counts too.
    if (certificate) stream.join(fleetOf());
    // A proxy says who it is in its first request alone.
    call.once('data', (first: Request) => {
      const fleet = fleetOf(first.nodeCluster);
      if (fleet === undefined) {
        this.#options.log.warn(
          { address: call.getPeer() },
          "A client's certificate names no fleet, so it gets nothing",
        );
        return;
      }
      stream.join(fleet);
      if (stream.hasEnded) return;
      const connection = this.#connect(call, fleet, first);
      const receive = (request: Request): void => {
        const stage = this.#stageOf(fleet);
        if (!stream.hasEnded) stream.charge(request, this.#views.of(fleet), stage !== 'open', connection.unanswered);
        if (!stream.hasEnded) connection.receive(request, stage);
      };
      call.on('data', receive);
      stream.onEnd = () => this.#disconnect(fleet, connection);
      receive(first);
    });
  }

  #connect(call: Call, fleet: string, { nodeId = '', metadata = {} }: Request): Connection {
    const { fitFor, timing, log } = this.#options;
    const connection = new Connection({
      call,
      id: nodeId.slice(0, MAX_NODE_ID_LENGTH),
      fleet,
      nodeName: typeof metadata.nodeName === 'string' ? metadata.nodeName : undefined,
      catalog: new Catalog(this.#views.of(fleet), fitFor?.(metadata)),
      timing: { ...DEFAULT_TIMING, ...timing },
      log,
      isWaiting: () => this.#whatWaits?.(fleet),
      onApplied: (kind, seconds) => this.emit('applied', { kind, seconds }),
      onNack: (kind) => {
        this.nacks[kind]++;
        this.emit('nack', { kind });
      },
      onRejections: () => this.emit('rejections'),
      onSynced: (status) => this.emit('synced', status),
    });
    this.#connections.set(fleet, (this.#connections.get(fleet) ?? new Set<Connection>()).add(connection));
    return connection;
  }

  #disconnect(fleet: string, connection: Connection): void {
    const connections = this.#connections.get(fleet);
    if (!connections?.delete(connection)) return;
    connection.close();
    this.#options.log.info({ proxy: connection.status.id, fleet }, 'An Envoy has disconnected');
    if (connections.size > 0) return;
    this.#connections.delete(fleet);
    this.#views.forgetIfEmpty(fleet);
  }
}
