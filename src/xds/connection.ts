import type { ServerDuplexStream } from '@grpc/grpc-js';
import type { Logger } from '../support/log.ts';
import { redactEnvoyMessage } from '../support/redact.ts';
import type { Catalog } from './catalog.ts';
import type { SentResponse } from './ledger.ts';
import { Opening, type StartStage } from './opening.ts';
import { Rejections } from './rejections.ts';
import type { ResourceChange, ResourceKind } from './resource.ts';
import { type Peer, Session } from './session.ts';
import type { Timing } from './timing.ts';
import type { IsWaiting } from './waiting.ts';
import type { Request, Response } from './wire.ts';

const LAGGING_AFTER_MS = 5000;
const MAX_REASON_LENGTH = 600;
/** Envoy may quote a resource before it gives the reason, and cuts a NACK at 4 KiB. */
const CUT_SHORT = '...(truncated)';
const SEE_ENVOYS_LOG = " (Envoy cut this short; its own log has the reason, after the word 'rejected')";

export type Call = ServerDuplexStream<Request, Response>;

export interface ProxyStatus {
  /** The node's id. */
  id: string;
  fleet: string;
  address: string;
  since: Date;
  /** It has answered all that there is to send. */
  inSync: boolean;
  /** It has been out of sync for more than five seconds. */
  lagging: boolean;
  /** The resources that it has been sent on this stream, removals included. */
  resourcesSent: number;
}

export interface ConnectionOptions {
  call: Call;
  id: string;
  fleet: string;
  /** The machine that it says it runs on. */
  nodeName?: string;
  catalog: Catalog;
  timing: Timing;
  log: Logger;
  isWaiting(): IsWaiting | undefined;
  onApplied(kind: ResourceKind, seconds: number): void;
  onNack(kind: ResourceKind): void;
  onRejections(): void;
  onSynced(status: ProxyStatus): void;
}

/** One proxy's gRPC stream: it feeds the session, and tells the log and the server what happens. */
export class Connection implements Peer {
  readonly rejections: Rejections;
  readonly #options: ConnectionOptions;
  readonly #session: Session;
  readonly #opening = new Opening();
  readonly #since = new Date();
  readonly #address: string;
  #resourcesSent = 0;
  #hasSynced = false;

  constructor(options: ConnectionOptions) {
    const { call, catalog, timing, onRejections } = options;
    this.#options = options;
    this.#address = call.getPeer();
    this.#session = new Session(catalog, this, timing);
    this.rejections = new Rejections({
      timing,
      onChange: onRejections,
      sendAgain: ({ kind, name }) => this.#session.sendAgain(kind, name),
    });
    call.on('drain', () => this.#session.drained());
  }

  get isWaiting(): IsWaiting | undefined {
    return this.#options.isWaiting();
  }

  get nodeName(): string | undefined {
    return this.#options.nodeName;
  }

  get unanswered(): number {
    return Object.values(this.#session.state.ledgers).reduce((sum, { inFlight }) => sum + inFlight.size, 0);
  }

  get status(): ProxyStatus {
    const { ledgers, isInSync: inSync } = this.#session.state;
    const threshold = performance.now() - LAGGING_AFTER_MS;
    const lagging = Object.values(ledgers).some(({ behindSince }) => (behindSince ?? threshold) < threshold);
    const resourcesSent = this.#resourcesSent;
    const { id, fleet } = this.#options;
    return { id, fleet, address: this.#address, since: this.#since, resourcesSent, inSync, lagging };
  }

  receive(request: Request, stage: StartStage): void {
    if (!this.#opening.hold(request, stage)) this.#pass([request]);
  }

  /** Answers the held requests that a new stage of the cold start allows. */
  answer(stage: StartStage): void {
    this.#pass(this.#opening.release(stage));
  }

  #pass(requests: readonly Request[]): void {
    for (const request of requests) this.#session.receive(request);
    if (this.#hasSynced || !this.#session.state.isInSync) return;
    this.#hasSynced = true;
    const { id: proxy, fleet, address, resourcesSent } = this.status;
    this.#options.log.info(
      { proxy, fleet, address, resourcesSent },
      'An Envoy has connected, and has its configuration',
    );
    this.#options.onSynced(this.status);
  }

  change(change: ResourceChange): void {
    if (!change.current) this.rejections.end(change.kind, change.name);
    this.#session.change(change);
  }

  flush(): void {
    this.#session.flush();
  }

  close(): void {
    this.#session.close();
    this.rejections.endAll();
    this.#options.call.end();
  }

  write(response: Response): boolean {
    const { call, id: proxy, log } = this.#options;
    const { kind, resources, removed } = response;
    this.#resourcesSent += resources.length + removed.length;
    log.debug({ proxy, kind, sent: resources.length, removed: removed.length }, 'Sending');
    return call.write(response);
  }

  onAck(kind: ResourceKind, { names, changedAt }: SentResponse): void {
    const { id: proxy, log, onApplied } = this.#options;
    if (changedAt !== undefined) onApplied(kind, (performance.now() - changedAt) / 1000);
    for (const resource of names.filter((name) => this.rejections.has(kind, name))) {
      log.info({ proxy, kind, resource }, 'Envoy has accepted a resource that it had rejected');
      this.rejections.end(kind, resource);
    }
  }

  onNack(kind: ResourceKind, { names, isRetry }: SentResponse, error: string, culprit: string | undefined): void {
    const { id: proxy, fleet, log, onNack } = this.#options;
    const reason = shorten(redactEnvoyMessage(error)) + (error.endsWith(CUT_SHORT) ? SEE_ENVOYS_LOG : '');
    onNack(kind);
    // A repeat says nothing new, and nor do the steps of the search for the resource at fault.
    const isNews = culprit === undefined ? !isRetry : this.rejections.add({ fleet, kind, name: culprit, reason });
    const which = names.length === 1 ? { resource: names[0] } : { among: names.length };
    log[isNews ? 'error' : 'debug']({ proxy, kind, ...which, reason }, 'Envoy rejected a resource');
  }

  onFailed(error: unknown, resource?: { kind: ResourceKind; name: string }): void {
    const { id: proxy, fleet, log } = this.#options;
    if (resource) {
      log.error({ err: error, proxy, ...resource }, 'A bug in Portico: this resource could not be sent');
      this.rejections.add({
        fleet,
        ...resource,
        reason: "a bug in Portico kept it from being sent; see the controller's log",
      });
    } else {
      log.error({ err: error, proxy }, "A bug in Portico: this Envoy's stream is ended, so that it starts afresh");
      this.close();
    }
  }
}

/** Envoy puts the cause before or after the resource that it quotes. */
function shorten(reason: string): string {
  const text = reason.replace(/\s+/g, ' ').trim();
  const half = MAX_REASON_LENGTH / 2;
  return (text.length > MAX_REASON_LENGTH ? `${text.slice(0, half)} … ${text.slice(-half)}` : text).toWellFormed();
}
