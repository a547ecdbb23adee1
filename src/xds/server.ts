import { EventEmitter } from 'node:events';
import { Server, ServerCredentials, type ServerDuplexStream, setLogger } from '@grpc/grpc-js';
import type { Graph } from '../incremental/graph.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';
import { redactEnvoyMessage } from '../support/redact.ts';
import { Catalog } from './catalog.ts';
import type { Delivery } from './ledger.ts';
import { Opening, type Stage } from './opening.ts';
import { RESOURCE_KINDS, type ResourceKind, type Resources } from './resource.ts';
import { type Peer, Session } from './session.ts';
import { DEFAULT_TIMING, type Timing } from './timing.ts';
import { ADS_METHOD, decodeRequest, encodeResponse, type Request, type Response } from './wire.ts';

const LAGGING_AFTER_MS = 5000;
const MAX_REASON_LENGTH = 600;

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
  timing?: Partial<Timing>;
}

export interface ProxyStatus {
  /** The node's id; empty until it has said. */
  id: string;
  address: string;
  since: Date;
  /** It has answered all that there is to send. */
  inSync: boolean;
  /** It has been out of sync for more than five seconds. */
  lagging: boolean;
  /** The resources that it has been sent on this stream, removals included. */
  resourcesSent: number;
}

export interface Rejection {
  kind: ResourceKind;
  name: string;
  /** In Envoy's words, without keys. */
  reason: string;
}

export interface AdsEvents {
  /** A proxy has accepted a change, this long after it reached the controller. */
  applied: [{ kind: ResourceKind; seconds: number }];
  /** A proxy has refused a response. */
  nack: [{ kind: ResourceKind }];
  /** The resource that a proxy refuses has been found. It is not sent again until it changes. */
  rejected: [Rejection];
  /** A proxy has its whole configuration, for the first time on its stream. */
  synced: [ProxyStatus];
}

type Call = ServerDuplexStream<Request, Response>;
type Connection = Omit<ProxyStatus, 'inSync' | 'lagging'>;

/** Serves delta ADS to any number of proxies. It must be made before the graph's first batch. */
export class AdsServer extends EventEmitter<AdsEvents> {
  /** How many responses have been refused. */
  readonly nacks = Object.fromEntries(RESOURCE_KINDS.map((kind) => [kind, 0])) as Record<ResourceKind, number>;
  readonly #server = new Server(CHANNEL_OPTIONS);
  readonly #sessions = new Map<Session, Connection>();
  readonly #catalog: Catalog;
  readonly #timing: Timing;
  readonly #log: Logger;
  /** For each stream, what answers the requests that are due. */
  readonly #answerers = new Map<Call, () => void>();
  #stage: Stage = 'closed';

  constructor({ graph, resources, log, batchBegan, timing }: AdsServerOptions) {
    super();
    this.#catalog = new Catalog(resources);
    this.#timing = { ...DEFAULT_TIMING, ...timing };
    this.#log = log;
    for (const kind of RESOURCE_KINDS) {
      resources[kind].onChange((name, current, previous) => {
        for (const { state } of this.#sessions.keys()) state.change(kind, name, current, previous, batchBegan());
      });
    }
    graph.onSettled(() => {
      for (const session of this.#sessions.keys()) session.flush();
    });
    this.#server.register(ADS_METHOD, (call: Call) => this.#serve(call), encodeResponse, decodeRequest, 'bidi');
    setLogger({ error: (...parts: unknown[]) => log.debug({ source: 'grpc' }, parts.join(' ')) });
  }

  get proxies(): ProxyStatus[] {
    return [...this.#sessions].map(([session, connection]) => statusOf(session, connection));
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
    for (const answer of this.#answerers.values()) answer();
  }

  /** Cuts every stream. The proxies keep their configuration. */
  close(): void {
    for (const session of this.#sessions.keys()) session.close();
    this.#sessions.clear();
    // Without channelz, `forceShutdown` alone leaves open connections as they are.
    this.#server.tryShutdown(() => {});
    for (const call of this.#answerers.keys()) call.end();
    this.#server.forceShutdown();
  }

  #serve(call: Call): void {
    const connection: Connection = { id: '', address: call.getPeer(), since: new Date(), resourcesSent: 0 };
    const session = new Session(this.#catalog, this.#peerOf(call, connection), this.#timing);
    this.#sessions.set(session, connection);
    let hasSynced = false;
    const opening = new Opening();
    const answer = (): void => {
      for (const request of opening.due(this.#stage)) session.receive(request);
      if (hasSynced || !session.state.isInSync) return;
      hasSynced = true;
      const { id: proxy, address, resourcesSent } = connection;
      this.#log.info({ proxy, address, resourcesSent }, 'An Envoy has connected, and has its configuration');
      this.emit('synced', statusOf(session, connection));
    };
    this.#answerers.set(call, answer);
    call.on('data', (request: Request) => {
      connection.id ||= request.nodeId ?? '';
      opening.add(request);
      answer();
    });
    call.on('drain', () => session.drained());
    const end = (): void => {
      this.#answerers.delete(call);
      session.close();
      if (this.#sessions.delete(session)) this.#log.info({ proxy: connection.id }, 'An Envoy has disconnected');
    };
    call.once('cancelled', end);
    call.once('end', () => {
      end();
      call.end();
    });
  }

  #peerOf(call: Call, connection: Connection): Peer {
    return {
      write: (response) => {
        const { kind, resources, removed } = response;
        connection.resourcesSent += resources.length + removed.length;
        this.#log.debug({ proxy: connection.id, kind, sent: resources.length, removed: removed.length }, 'Sending');
        return call.write(response);
      },
      onAccepted: (kind, { changedAt }) => {
        if (changedAt !== undefined) this.emit('applied', { kind, seconds: (performance.now() - changedAt) / 1000 });
      },
      onRefused: (kind, delivery, error, culprit) => {
        const reason = shorten(redactEnvoyMessage(error));
        this.#reportNack(connection.id, kind, delivery, reason);
        if (culprit !== undefined) this.emit('rejected', { kind, name: culprit, reason });
      },
    };
  }

  #reportNack(proxy: string, kind: ResourceKind, { names, isRetry }: Delivery, reason: string): void {
    this.nacks[kind]++;
    this.emit('nack', { kind });
    // The steps of the search between the first refusal and the resource at fault say nothing new.
    if (isRetry && names.length > 1) return;
    const which = names.length === 1 ? { resource: names[0] } : { among: names.length };
    this.#log.error({ proxy, kind, ...which, reason }, 'Envoy rejected a resource');
  }
}

function statusOf({ state }: Session, connection: Connection): ProxyStatus {
  const threshold = performance.now() - LAGGING_AFTER_MS;
  const lagging = Object.values(state.ledgers).some(({ behindSince }) => (behindSince ?? threshold) < threshold);
  return { ...connection, inSync: state.isInSync, lagging };
}

/** Envoy puts the cause before or after the resource that it quotes. */
function shorten(reason: string): string {
  const text = reason.replace(/\s+/g, ' ').trim();
  const half = MAX_REASON_LENGTH / 2;
  return (text.length > MAX_REASON_LENGTH ? `${text.slice(0, half)} … ${text.slice(-half)}` : text).toWellFormed();
}
