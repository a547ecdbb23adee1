import type { Resource } from './resource.ts';

/** In place of a version: the proxy waits for this resource, whatever it has. */
const REQUESTED = 'requested';
/** In place of a version: it was in a response that the proxy refused, and may have applied in part. */
const NACKED = 'nacked';

type ClusterLists = readonly (readonly string[])[];
const NO_CLUSTERS: ClusterLists = [];

interface Entry {
  /** What the proxy has, or will have once it accepts what is under way. */
  version: string | undefined;
  /** The clusters of the earlier versions that the proxy may still be using. */
  uses: ClusterLists;
  /** The latest response that holds it, until that is answered. */
  response: SentResponse | undefined;
  wasNacked: boolean;
}

/** A response that the proxy has yet to answer. */
export interface SentResponse {
  names: readonly string[];
  sentAt: number;
  /** When the oldest change in it reached the controller. Absent if it only answers a subscription. */
  changedAt?: number;
  isRetry: boolean;
}

/**
 * How one proxy differs from the catalog, in one kind of resource. An entry exists only while it differs, and is deleted
 * on ACK, so a proxy that is in sync costs no memory here.
 */
export class Ledger {
  /** The names to send, oldest first. */
  readonly dirty = new Set<string>();
  /** Names that would be dirty, but of which the proxy is to keep the version that it has. */
  readonly kept = new Set<string>();
  /** By nonce, oldest first. */
  readonly inFlight = new Map<string, SentResponse>();
  readonly #entries = new Map<string, Entry>();
  /** The halves of refused responses. */
  readonly #retries: string[][] = [];
  #changedAt: number | undefined;
  #hasRequested = false;

  /** Whether the proxy waits for one of the dirty names. */
  get hasRequested(): boolean {
    return this.#hasRequested && this.dirty.size > 0;
  }

  get isSettled(): boolean {
    return this.dirty.size === 0 && this.inFlight.size === 0 && this.#retries.length === 0;
  }

  /** Since when the proxy has lacked something. */
  get behindSince(): number | undefined {
    const [oldest] = this.inFlight.values();
    if (oldest) return oldest.changedAt ?? oldest.sentAt;
    return this.dirty.size > 0 ? this.#changedAt : undefined;
  }

  change(name: string, current: Resource | undefined, previous: Resource | undefined, changedAt: number): void {
    const entry = this.#entry(name, previous?.version);
    if (previous?.clusters && entry.version === previous.version) entry.uses = [...entry.uses, previous.clusters];
    if (entry.version !== current?.version) {
      this.#add(name);
      this.#changedAt ??= changedAt;
      return;
    }
    this.dirty.delete(name);
    this.kept.delete(name);
    if (!entry.response) this.#entries.delete(name);
  }

  /** The proxy has come with another version than the catalog's, or with none. */
  differs(name: string, version: string | undefined, uses: ClusterLists = NO_CLUSTERS): void {
    this.#entry(name, version).uses = uses;
    this.#add(name);
  }

  requested(name: string): void {
    this.#entry(name, REQUESTED).version = REQUESTED;
    this.#add(name);
    this.#hasRequested = true;
  }

  /** The proxy has accepted the catalog's version, or its removal. */
  isCurrent(name: string): boolean {
    return !this.#entries.has(name);
  }

  isRequested(name: string): boolean {
    return this.#entries.get(name)?.version === REQUESTED;
  }

  /** The version that the proxy has of a resource that it is yet to be sent, if that is known. */
  heldVersion(name: string): string | undefined {
    const version = this.#entries.get(name)?.version;
    return version === REQUESTED || version === NACKED ? undefined : version;
  }

  /** Decides anew which names are kept. The proxy can keep only what it has. */
  keep(isKept: (name: string) => boolean): void {
    for (const name of this.kept) {
      if (!isKept(name)) this.#add(name);
    }
    for (const name of this.dirty) {
      if (this.heldVersion(name) !== undefined && isKept(name)) this.withhold(name);
    }
  }

  /** The proxy stays as it is, with or without the resource, until `keep` decides otherwise. */
  withhold(name: string): void {
    this.dirty.delete(name);
    this.kept.add(name);
  }

  wasNacked(name: string): boolean {
    return this.#entries.get(name)?.wasNacked ?? false;
  }

  /** Stops tracking a name, and returns the version that the proxy has. */
  forget(name: string): string | undefined {
    const version = this.#entries.get(name)?.version;
    this.#entries.delete(name);
    this.dirty.delete(name);
    this.kept.delete(name);
    return version;
  }

  /** The clusters that the proxy may be using although the catalog's resources do not. */
  *clusterLists(): Generator<readonly string[]> {
    for (const { uses } of this.#entries.values()) yield* uses;
  }

  /** Treats a resource that could not be sent like one that was refused. */
  skip(name: string): void {
    Object.assign(this.#entry(name, NACKED), { version: NACKED, wasNacked: true });
    this.dirty.delete(name);
  }

  /** Has a refused resource sent again, unless a newer version is on its way. */
  retry(name: string): void {
    this.#retries.push([name]);
  }

  /** For a name of a retry that cannot go yet. It is sent like any change, once it can. */
  postpone(name: string): void {
    this.#add(name);
  }

  /** The names of the next retry that are still in doubt. */
  nextRetry(): string[] | undefined {
    for (let names = this.#retries.shift(); names; names = this.#retries.shift()) {
      const doubtful = names.filter((name) => this.#entries.get(name)?.version === NACKED && !this.dirty.has(name));
      if (doubtful.length > 0) return doubtful;
    }
    return undefined;
  }

  /** `versionOf` gives nothing for a removal. */
  sent(nonce: string, names: string[], versionOf: (name: string) => string | undefined, isRetry: boolean): void {
    const changedAt = names.some((name) => this.dirty.has(name)) ? this.#changedAt : undefined;
    const response = { names, sentAt: performance.now(), changedAt, isRetry };
    this.inFlight.set(nonce, response);
    for (const name of names) {
      const entry = this.#entry(name, undefined);
      entry.version = versionOf(name);
      entry.response = response;
      this.dirty.delete(name);
    }
  }

  acked(response: SentResponse): void {
    for (const name of this.#close(response)) {
      if (!this.dirty.has(name) && !this.kept.has(name)) this.#entries.delete(name);
    }
  }

  /** Splits the response in two, to be sent again. Returns the resource at fault, once it is alone and still current. */
  nacked(response: SentResponse): string | undefined {
    const names = this.#close(response).filter((name) => !this.isRequested(name));
    for (const name of names) Object.assign(this.#entry(name, NACKED), { version: NACKED, wasNacked: true });
    const unchanged = names.filter((name) => !this.dirty.has(name));
    if (response.names.length === 1) return unchanged[0];
    const half = Math.ceil(unchanged.length / 2);
    this.#retries.push(unchanged.slice(0, half), unchanged.slice(half));
    return undefined;
  }

  /** Returns the names that no later response holds. */
  #close(response: SentResponse): string[] {
    return response.names.filter((name) => {
      const entry = this.#entries.get(name);
      if (entry?.response !== response) return false;
      entry.response = undefined;
      return true;
    });
  }

  #add(name: string): void {
    if (this.dirty.size === 0) {
      this.#changedAt = undefined;
      this.#hasRequested = false;
    }
    this.kept.delete(name);
    this.dirty.add(name);
  }

  #entry(name: string, version: string | undefined): Entry {
    let entry = this.#entries.get(name);
    if (!entry) {
      entry = { version, uses: NO_CLUSTERS, response: undefined, wasNacked: false };
      this.#entries.set(name, entry);
    }
    return entry;
  }
}
