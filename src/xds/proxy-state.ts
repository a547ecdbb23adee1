import { AwaitedClusters } from './awaited-clusters.ts';
import type { Catalog } from './catalog.ts';
import { ProxyChains } from './chains.ts';
import { isGate } from './gates.ts';
import { Ledger } from './ledger.ts';
import {
  FCDS_VERSION_PREFIX,
  RESOURCE_KINDS,
  type Resource,
  type ResourceChange,
  type ResourceKind,
} from './resource.ts';
import { Retirement } from './retirement.ts';
import type { Timing } from './timing.ts';
import type { Request } from './wire.ts';

/** The kinds of which a proxy gets every resource, and is told of removals. It asks for the others by name. */
export const WILDCARD_KINDS: readonly ResourceKind[] = ['clusters', 'listeners', 'scopes'];

/** What one proxy has subscribed to, and what it lacks. */
export class ProxyState {
  readonly ledgers = Object.fromEntries(RESOURCE_KINDS.map((kind) => [kind, new Ledger()])) as Record<
    ResourceKind,
    Ledger
  >;
  /** The kinds that it has asked for. Envoy drops a response of any other kind, and does not answer it. */
  readonly open = new Set<ResourceKind>();
  /** The wildcard kinds for whose first response it waits. It takes that one to be complete. */
  readonly starting = new Set<ResourceKind>();
  readonly retirement: Retirement;
  readonly chains: ProxyChains;
  /** It came with nothing, and has not been sent its listeners yet. */
  isNew = true;
  readonly #catalog: Catalog;
  readonly #awaited = new AwaitedClusters();
  /** Endpoints need no such list: a proxy has every cluster, and so wants them all. */
  readonly #subscribed: Partial<Record<ResourceKind, Set<string>>> = {
    secrets: new Set(),
    extensions: new Set(),
    chains: new Set(),
    tokenBuckets: new Set(),
  };

  constructor(catalog: Catalog, { graceMs, chainGraceMs }: Timing, onRetired: () => void) {
    this.#catalog = catalog;
    this.chains = new ProxyChains(catalog, chainGraceMs, onRetired);
    const inUse = (): (readonly string[])[] => [
      ...Object.values(this.ledgers).flatMap((ledger) => [...ledger.clusterLists()]),
      this.#awaited.names,
    ];
    this.retirement = new Retirement({ graceMs, inUse, onDue: onRetired });
  }

  get isInSync(): boolean {
    const hasAskedForAll = WILDCARD_KINDS.every((kind) => this.open.has(kind) || !this.#needs(kind));
    return hasAskedForAll && this.starting.size === 0 && [...this.open].every((kind) => this.ledgers[kind].isSettled);
  }

  hasBeenSent(kind: ResourceKind, name: string): boolean {
    return this.#subscribed[kind]?.has(name) === true && !this.ledgers[kind].dirty.has(name);
  }

  change({ kind, name, current, previous, at }: ResourceChange): void {
    if (!this.open.has(kind) || this.#subscribed[kind]?.has(name) === false) return;
    const ledger = this.ledgers[kind];
    if (kind === 'secrets' && !current) this.chains.secretReleased(name);
    if (kind === 'scopes') this.chains.scopeChanged(current, previous);
    if (kind === 'scopes') this.#awaited.scopeChanged(current, previous);
    if (kind === 'chains') this.#followChain(name, current, previous);
    if (!current && !WILDCARD_KINDS.includes(kind)) {
      // The proxy lets go of these itself, along with what uses them.
      if (kind !== 'endpoints' || !ledger.isRequested(name)) ledger.forget(name);
      return;
    }
    const retired = kind === 'clusters' ? this.retirement.recall(name) : undefined;
    if (retired !== undefined) ledger.differs(name, retired);
    ledger.change(name, current, previous, at);
    if (kind === 'clusters' && !current) this.#retire(name);
  }

  subscribe(kind: ResourceKind, request: Request): void {
    const isFirst = !this.open.has(kind);
    this.open.add(kind);
    if (Object.keys(request.versions).length > 0) this.isNew = false;
    if (!WILDCARD_KINDS.includes(kind)) this.#subscribeByName(kind, request);
    else if (isFirst || request.subscribe.includes('*')) this.#subscribeToAll(kind, request.versions);
  }

  /** Sends the TLS listeners again, since the chains that they keep for this proxy have changed. */
  resendChainNames(): void {
    for (const name of this.#catalog.tlsListeners) {
      if (!this.#catalog.get('listeners', name)?.discoversChains) continue;
      this.ledgers.listeners.differs(name, `${FCDS_VERSION_PREFIX}outdated`);
    }
  }

  #needs(kind: ResourceKind): boolean {
    const asksForScopes = (name: string): boolean => this.#catalog.get('listeners', name)?.asksForScopes === true;
    return kind !== 'scopes' || [...this.#catalog.names('listeners')].some(asksForScopes);
  }

  #subscribeToAll(kind: ResourceKind, versions: Request['versions']): void {
    const held = new Map(Object.entries(versions));
    if (held.size === 0) this.starting.add(kind);
    // What an unknown version uses is unknown, so it keeps every cluster that the proxy has now.
    const uses = kind === 'clusters' || held.size === 0 ? undefined : [this.#allClusters()];
    for (const name of this.#catalog.names(kind)) {
      const version = held.get(name);
      held.delete(name);
      if (version !== this.#catalog.get(kind, name)?.version) this.ledgers[kind].differs(name, version, uses);
    }
    for (const [name, version] of held) {
      if (kind === 'clusters') this.retirement.add(name, version);
      else this.ledgers[kind].differs(name, version, uses);
    }
  }

  #subscribeByName(kind: ResourceKind, { subscribe, unsubscribe, versions }: Request): void {
    const ledger = this.ledgers[kind];
    const subscribed = this.#subscribed[kind];
    for (const name of unsubscribe) {
      // A cluster that is removed and added again may have been sent its endpoints before this arrives.
      if (subscribed?.delete(name)) ledger.forget(name);
      if (kind === 'secrets') this.chains.secretReleased(name);
      if (kind === 'chains') this.#lostChain(name);
    }
    // Envoy asks for clusters first, unless one is warming: it then waits for endpoints that it seems to have.
    const isWarming = kind === 'endpoints' && !this.open.has('clusters');
    for (const name of subscribe) {
      subscribed?.add(name);
      const held = Object.hasOwn(versions, name) ? versions[name] : undefined;
      const current = this.#catalog.get(kind, name);
      if (kind === 'chains' && !isGate(name)) this.#subscribeToChain(name, current, held);
      const hasStandIn = kind === 'endpoints' || (kind === 'chains' && isGate(name));
      const needsAnswer = current ? isWarming || held !== current.version : hasStandIn && held === undefined;
      if (!needsAnswer) continue;
      // A secret that the proxy has is one that it may be told to keep.
      if (kind === 'secrets' && held !== undefined) ledger.differs(name, held);
      else ledger.requested(name);
    }
  }

  #subscribeToChain(name: string, current: Resource | undefined, held: string | undefined): void {
    if (held === undefined) this.#lostChain(name);
    else if (!current) this.chains.retired.add(name, held);
    else if (held === current.version) this.chains.delivered(current);
  }

  #followChain(name: string, current: Resource | undefined, previous: Resource | undefined): void {
    const ledger = this.ledgers.chains;
    if (current) this.chains.retired.recall(name);
    else if (previous && !ledger.isRequested(name) && !ledger.wasNacked(name)) {
      this.chains.retired.add(name, previous.version);
    }
  }

  /** A listener that names a chain which the proxy lacks would wait for it for ever. */
  #lostChain(name: string): void {
    if (this.chains.retired.recall(name) !== undefined) this.resendChainNames();
  }

  #allClusters(): string[] {
    return [...this.#catalog.names('clusters'), ...this.retirement.names];
  }

  #retire(name: string): void {
    const version = this.ledgers.clusters.forget(name);
    if (version !== undefined) this.retirement.add(name, version);
  }
}
