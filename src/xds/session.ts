import type { Catalog } from './catalog.ts';
import { isGate, mayOpenGates } from './gates.ts';
import type { SentResponse } from './ledger.ts';
import { outgoing } from './outgoing.ts';
import { ListenerPace } from './pace.ts';
import { ProxyState, WILDCARD_KINDS } from './proxy-state.ts';
import type { Resource, ResourceChange, ResourceKind } from './resource.ts';
import { hostScopeOf, isShard, shardsFirst } from './shards.ts';
import type { Timing } from './timing.ts';
import { hasMoreToTell, isDue } from './turns.ts';
import { type IsWaiting, keepWhatWaits } from './waiting.ts';
import { Warming } from './warming.ts';
import type { Request, Response } from './wire.ts';

/** What is used goes before what uses it. Listeners go last, because Envoy is slow to apply them. */
const ORDER: readonly ResourceKind[] = [
  'clusters',
  'endpoints',
  'secrets',
  'scopes',
  'tokenBuckets',
  'extensions',
  'chains',
  'listeners',
];

/** Bounds what a refusal spoils, and how long Envoy is deaf to other changes. */
const MAX_RESOURCES = 1000;

export interface Peer {
  /** Absent while nothing waits. */
  readonly isWaiting?: IsWaiting;
  /** Returns false once the socket is full. `Session.drained` says when it no longer is. */
  write(response: Response): boolean;
  onAck(kind: ResourceKind, response: SentResponse): void;
  /** `culprit` is the resource at fault, once it is known. */
  onNack(kind: ResourceKind, response: SentResponse, reason: string, culprit: string | undefined): void;
  /** Portico's own code has thrown, for one resource or else for the whole stream. */
  onFailed(error: unknown, resource?: { kind: ResourceKind; name: string }): void;
}

/** One proxy's stream: it decides what is sent when. */
export class Session {
  readonly state: ProxyState;
  readonly #catalog: Catalog;
  readonly #peer: Peer;
  readonly #warming: Warming;
  readonly #pace: ListenerPace;
  #responses = 0;
  #isHeld = false;
  #isClosed = false;

  constructor(catalog: Catalog, peer: Peer, timing: Timing) {
    this.#catalog = catalog;
    this.#peer = peer;
    this.state = new ProxyState(catalog, timing, () => this.flush());
    this.#pace = new ListenerPace(timing.listenerBytesPerSecond, () => this.flush());
    this.#warming = new Warming(timing.warmingMs, () => this.flush());
  }

  receive(request: Request): void {
    this.#guarded(() => this.#take(request));
    this.flush();
  }

  change(change: ResourceChange): void {
    const { kind, name, current, previous } = change;
    const fitted = (resource?: Resource): Resource | undefined => this.#catalog.fitted(kind, name, resource);
    this.#guarded(() => this.state.change({ ...change, current: fitted(current), previous: fitted(previous) }));
  }

  sendAgain(kind: ResourceKind, name: string): void {
    this.state.ledgers[kind].retry(name);
    this.flush();
  }

  drained(): void {
    this.#isHeld = false;
    this.flush();
  }

  /** Sends all that may go. Each response starts the order afresh, so a full socket never lets one overtake another. */
  flush(): void {
    this.#guarded(() => {
      keepWhatWaits(this.state, this.#catalog, this.#peer.isWaiting);
      if (!this.#isHeld) this.#drainRetiredChains();
      let hasSent = true;
      while (hasSent && !this.#isHeld) hasSent = this.#sendFirstDue();
      const retired = this.#isHeld ? [] : this.state.retirement.takeDue();
      if (retired.length > 0) this.#send('clusters', retired);
    });
  }

  close(): void {
    this.#isClosed = true;
    this.state.retirement.stop();
    this.state.chains.retired.stop();
    this.#warming.stop();
    this.#pace.stop();
  }

  #guarded(work: () => void): void {
    if (this.#isClosed) return;
    try {
      work();
    } catch (error) {
      this.#peer.onFailed(error);
    }
  }

  #take(request: Request): void {
    const { kind, nonce, error } = request;
    if (!kind) return;
    const ledger = this.state.ledgers[kind];
    const response = ledger.inFlight.get(nonce);
    if (response) {
      ledger.inFlight.delete(nonce);
      this.#warming.end(nonce);
      if (error === undefined) {
        ledger.acked(response);
        this.#peer.onAck(kind, response);
      } else {
        this.#peer.onNack(kind, response, error, ledger.nacked(response));
      }
    }
    this.state.subscribe(kind, request);
  }

  #drainRetiredChains(): void {
    const { listeners } = this.state.ledgers;
    // A proxy that stays on an earlier listener may still give clients any of the retired chains.
    if ([...this.#catalog.tlsListeners].some((name) => listeners.kept.has(name) || listeners.wasNacked(name))) return;
    const due = this.state.chains.takeDue();
    if (due.length === 0) return;
    this.#send('chains', due);
    this.state.resendChainNames();
  }

  /** Returns whether any kind had something to send. */
  #sendFirstDue(): boolean {
    for (const kind of ORDER) {
      if (this.#sendNext(kind)) return true;
    }
    return false;
  }

  #sendNext(kind: ResourceKind): boolean {
    const { ledgers, open, starting } = this.state;
    if (!open.has(kind)) return false;
    if (starting.delete(kind)) {
      this.#send(kind, [...ledgers[kind].dirty]);
      return true;
    }
    const retry = ledgers[kind].nextRetry();
    if (retry) {
      this.#resend(kind, retry);
      return true;
    }
    const names = isDue(this.state, kind) ? this.#sendable(kind) : [];
    // Envoy forgets a scope that a refused response removes, yet goes on serving it. So those go on their own.
    const isApart = (name: string): boolean => kind === 'scopes' && !this.#catalog.get(kind, name);
    for (const part of [names.filter((name) => !isApart(name)), names.filter(isApart)]) {
      if (part.length > 0) this.#send(kind, part);
    }
    return names.length > 0;
  }

  #resend(kind: ResourceKind, doubtful: string[]): void {
    const together = new Set(doubtful);
    for (const name of doubtful.filter((name) => this.#lacksShard(kind, name, together))) {
      together.delete(name);
      this.state.ledgers[kind].postpone(name);
    }
    if (together.size > 0) this.#send(kind, [...together], true);
  }

  #sendable(kind: ResourceKind): string[] {
    const names = new Set<string>();
    const { dirty } = this.state.ledgers[kind];
    for (const name of kind === 'scopes' ? shardsFirst(dirty) : dirty) {
      if (!this.#mustWait(kind, name) && !this.#lacksShard(kind, name, names)) names.add(name);
      if (names.size === MAX_RESOURCES) break;
    }
    return [...names];
  }

  /** Envoy takes or refuses the scopes of one response together, so an index may go with its new shards. */
  #lacksShard(kind: ResourceKind, name: string, together: ReadonlySet<string>): boolean {
    const shards = kind === 'scopes' ? this.#catalog.get(kind, name)?.shards : undefined;
    return shards?.some((shard) => !together.has(shard) && !this.state.ledgers.scopes.isCurrent(shard)) ?? false;
  }

  #mustWait(kind: ResourceKind, name: string): boolean {
    if (kind === 'chains' && isGate(name)) return !mayOpenGates(this.state.ledgers);
    const isTls = kind === 'listeners' && this.#catalog.tlsListeners.has(name);
    if (isTls && (!this.#pace.hasRoom || hasMoreToTell(this.state, name, this.#peer.isWaiting !== undefined)))
      return true;
    const resource = this.#catalog.get(kind, name);
    if (kind === 'scopes' && !resource && isShard(name)) return !this.state.ledgers.scopes.isCurrent(hostScopeOf(name));
    if (resource?.tokenBuckets?.some((bucket) => !this.state.hasBeenSent('tokenBuckets', bucket))) return true;
    return kind !== 'clusters' && this.#warming.includesAny(resource?.clusters);
  }

  #send(kind: ResourceKind, wanted: string[], isRetry = false): void {
    const nonce = String(++this.#responses);
    const resources = new Map<string, Resource>();
    const names: string[] = [];
    for (const name of wanted) {
      try {
        const resource = outgoing(this.state, this.#catalog, kind, name);
        if (resource) resources.set(name, resource);
        names.push(name);
      } catch (error) {
        this.state.ledgers[kind].skip(name);
        this.#peer.onFailed(error, { kind, name });
      }
    }
    if (kind === 'chains') this.#followChains(resources);
    const removed = WILDCARD_KINDS.includes(kind) ? names.filter((name) => !resources.has(name)) : [];
    this.state.ledgers[kind].sent(nonce, names, (name) => resources.get(name)?.version, isRetry);
    if (kind === 'listeners') this.#followListeners(resources);
    if (kind === 'clusters') this.#followClusters(nonce, resources);
    if (!this.#peer.write({ kind, nonce, resources: [...resources], removed })) this.#isHeld = true;
  }

  #followListeners(listeners: ReadonlyMap<string, Resource>): void {
    this.state.isNew = false;
    for (const { discoversChains, bytes } of listeners.values()) {
      if (discoversChains) this.#pace.spend(bytes.length);
    }
  }

  /** Only a chain that the proxy has asked for is sure to follow a listener, and so its holders. */
  #followChains(chains: ReadonlyMap<string, Resource>): void {
    for (const [name, chain] of chains) {
      if (this.state.ledgers.chains.isRequested(name)) this.state.chains.delivered(chain);
    }
  }

  /** A cluster that is added or changed waits for its endpoints, and Envoy does not ask again for those it has. */
  #followClusters(nonce: string, clusters: ReadonlyMap<string, Resource>): void {
    const canPush = this.state.open.has('endpoints');
    const slow: string[] = [];
    let checkSeconds = 0;
    for (const [name, cluster] of clusters) {
      const hasEndpoints = this.#catalog.get('endpoints', name) !== undefined;
      if (hasEndpoints) this.state.ledgers.endpoints.requested(name);
      if (cluster.resolves || (hasEndpoints && !canPush)) slow.push(name);
      checkSeconds = Math.max(checkSeconds, cluster.checkSeconds ?? 0);
    }
    this.#warming.begin(nonce, slow, checkSeconds * 1000);
  }
}
