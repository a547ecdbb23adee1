import { EventEmitter } from 'node:events';
import { Server, ServerCredentials, setLogger } from '@grpc/grpc-js';
import type { Graph } from '../incremental/graph.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';
import { Catalog, type Fit } from './catalog.ts';
import { type Call, Connection, type ProxyStatus } from './connection.ts';
import type { Stage } from './opening.ts';
import { type Rejection, rejectionKey } from './refusals.ts';
import { RESOURCE_KINDS, type ResourceKind, type Resources } from './resource.ts';
import { DEFAULT_TIMING, type Timing } from './timing.ts';
import type { IsWaiting } from './waiting.ts';
import { ADS_METHOD, decodeRequest, encodeResponse, type NodeMetadata, type Request } from './wire.ts';

export type { ProxyStatus };

const CHANNEL_OPTIONS = {
  // A proxy that reconnects lists every name and version in one request.
  'grpc.max_receive_message_length': 256 * 1024 * 1024,
  // Envoy answers pings on the thread that applies the configuration, which a large one keeps busy.
  'grpc.keepalive_time_ms': 30_000,
  'grpc.keepalive_timeout_ms': 60_000,
  'grpc.enable_channelz': 0,
};

export interface AdsServerOptions {
  graph: Graph;
  resources: Resources;
  log: Logger;
  /** When the oldest write of the batch that is settling arrived, on the clock of `performance.now()`. */
  batchBegan(): number;
  /** How the resources differ for a proxy that describes itself thus, if they do. */
  fitFor?(metadata: NodeMetadata): Fit | undefined;
  /** Asked after each batch. It returns nothing while no resource waits. */
  whatWaits?(): IsWaiting | undefined;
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

/** Serves delta ADS to any number of proxies. It must be made before the graph's first batch. */
export class AdsServer extends EventEmitter<AdsEvents> {
  /** How many responses have been refused. */
  readonly nacks = Object.fromEntries(RESOURCE_KINDS.map((kind) => [kind, 0])) as Record<ResourceKind, number>;
  readonly #server = new Server(CHANNEL_OPTIONS);
  readonly #connections = new Set<Connection>();
  readonly #options: AdsServerOptions;
  #stage: Stage = 'closed';
  #isWaiting: IsWaiting | undefined;

  constructor(options: AdsServerOptions) {
    super();
    const { graph, resources, log, batchBegan } = options;
    this.#options = options;
    for (const kind of RESOURCE_KINDS) {
      resources[kind].onChange((name, current, previous) => {
        const change = { kind, name, current, previous, at: batchBegan() };
        for (const connection of this.#connections) connection.change(change);
      });
    }
    graph.onSettled(() => {
      this.#isWaiting = options.whatWaits?.();
      for (const connection of this.#connections) connection.flush();
    });
    this.#server.register(ADS_METHOD, (call: Call) => this.#serve(call), encodeResponse, decodeRequest, 'bidi');
    setLogger({ error: (...parts: unknown[]) => log.debug({ source: 'grpc' }, parts.join(' ')) });
  }

  get proxies(): ProxyStatus[] {
    return [...this.#connections].map(({ status }) => status);
  }

  /** The resources that some proxy refuses at present, each once. */
  get rejections(): Rejection[] {
    const all = [...this.#connections].flatMap(({ refusals }) => refusals.all);
    return [...new Map(all.map((rejection) => [rejectionKey(rejection), rejection])).values()];
  }

  /** `address` is `HOST:PORT` or `unix:PATH`. Returns the port. */
  listen(address: string, credentials: ServerCredentials = ServerCredentials.createInsecure()): Promise<number> {
    return new Promise((resolve, reject) => {
      this.#server.bindAsync(address, credentials, (error, port) => {
        if (error) reject(new UserError(`Cannot serve ADS on ${address}: ${messageOf(error)}.`));
        else resolve(port);
      });
    });
  }

  /** Begins to answer. Until then proxies wait, and serve what they have. */
  open(stage: Stage = 'open'): void {
    this.#stage = stage;
    for (const connection of this.#connections) connection.answer(stage);
  }

  /** Cuts every stream. The proxies keep their configuration. */
  close(): void {
    // Without channelz, `forceShutdown` alone leaves open connections as they are.
    this.#server.tryShutdown(() => {});
    for (const connection of this.#connections) connection.close();
    this.#connections.clear();
    this.#server.forceShutdown();
  }

  #serve(call: Call): void {
    let connection: Connection | undefined;
    call.on('data', (request: Request) => {
      connection ??= this.#connect(call, request);
      connection.receive(request, this.#stage);
    });
    const end = (): void => {
      if (!connection) call.end();
      if (!connection || !this.#connections.delete(connection)) return;
      connection.close();
      this.#options.log.info({ proxy: connection.status.id }, 'An Envoy has disconnected');
    };
    for (const event of ['cancelled', 'end', 'finish']) call.once(event, end);
  }

  /** A proxy says who it is in its first request alone. */
  #connect(call: Call, { nodeId = '', metadata = {} }: Request): Connection {
    const { resources, fitFor, timing, log } = this.#options;
    const connection = new Connection({
      call,
      id: nodeId,
      catalog: new Catalog(resources, fitFor?.(metadata)),
      timing: { ...DEFAULT_TIMING, ...timing },
      log,
      isWaiting: () => this.#isWaiting,
      onApplied: (kind, seconds) => this.emit('applied', { kind, seconds }),
      onNack: (kind) => {
        this.nacks[kind]++;
        this.emit('nack', { kind });
      },
      onRejections: () => this.emit('rejections'),
      onSynced: (status) => this.emit('synced', status),
    });
    this.#connections.add(connection);
    return connection;
  }
}
