import { TYPE_URL_PREFIX } from '../protobuf/schema.ts';
import type { Catalog } from './catalog.ts';
import { newGate } from './gates.ts';
import { encodePart, type Resource } from './resource.ts';
import { Retirement } from './retirement.ts';

/** How many retired chains a proxy keeps, besides one for each chain in use. The oldest go first. */
const SPARE_CHAINS = 1000;

/** How many of them may be those of deleted hosts, whose connections nobody has been promised. */
const DELETED_HOSTS_CHAINS = 20;

/** In a chain's name, what follows this is a hash of its contents. */
export const CONTENT_MARK = ' #';

/** A proxy that reconnects tells only the names of its chains, so each says which listener it is of, unless of this one. */
const UNMARKED_LISTENER = 'https';
const LISTENER_MARK = ' @';

export function chainOfListener(name: string, listener: string): string {
  return listener === UNMARKED_LISTENER ? name : name + LISTENER_MARK + listener;
}

export function listenerOfChain(chain: string): string {
  return baseName(chain).split(LISTENER_MARK)[1] ?? UNMARKED_LISTENER;
}

export function baseName(chain: string): string {
  return chain.split(CONTENT_MARK)[0] as string;
}

/** A scope's name ends in its host's. */
export function hostOfScope(scope: string): string {
  return scope.slice(scope.lastIndexOf(' ') + 1);
}

/** No client can send this as its server name, since TLS forbids a NUL there. */
export function unreachableName(label: string): string {
  return `\0${label}`;
}

/** The part of a listener that gives these server names these filter chains. */
function entriesFor(chainsByName: Iterable<readonly [string, string]>): string {
  const entries = [...chainsByName].map(([name, value]) => [
    name,
    { action: { name: 'chain', typed_config: { '@type': `${TYPE_URL_PREFIX}google.protobuf.StringValue`, value } } },
  ]);
  const exact_match_map = { map: Object.fromEntries(entries) };
  return encodePart('listeners', { filter_chain_matcher: { matcher_tree: { exact_match_map } } });
}

/**
 * What one proxy's TLS listeners need besides the catalog's bytes, when their filter chains come by FCDS.
 *
 * Holders: a chain that comes after Envoy has started never asks for its secrets, and resets every connection. It does
 * share a secret that something else has asked for. So the listener that first names a chain carries a holder for each
 * new secret: an inline chain that no connection gets. The listener serves only once both have arrived.
 *
 * Retired chains: a chain that has left the catalog stays named, where no client can reach it, so that its connections
 * have time to end. It is then replaced by an empty chain, which drains the rest. Envoy 1.40.0 does not drain a chain
 * that the listener merely stops naming, although it lets go of it.
 */
export class ProxyChains {
  readonly retired: Retirement;
  /** By scope: hosts that keep their chain in this proxy, though the catalog gives them another. See waiting.ts. */
  keptHosts: ReadonlyMap<string, string> = new Map();
  readonly #catalog: Catalog;
  /** The secrets that the proxy's current chains use. */
  readonly #heldSecrets = new Set<string>();
  /** The base names of chains that a host has left, and is still served. */
  readonly #leftByServedHost = new Set<string>();
  /** The base names of chains that have lost a host to deletion since the last look. */
  readonly #leftByDeletedHost = new Set<string>();
  /** By the listener's name. See gates.ts. */
  readonly #gates = new Map<string, string>();
  /** The retired chains that only deleted hosts used, oldest first. */
  #abandoned: string[] = [];

  constructor(catalog: Catalog, graceMs: number, onDue: () => void) {
    this.#catalog = catalog;
    this.retired = new Retirement({ graceMs, inUse: () => [], onDue });
  }

  /** Only now may its holders go: until a chain has arrived, they alone keep Envoy from dropping the secrets. */
  delivered(chain: Resource): void {
    for (const name of chain.secrets ?? []) this.#heldSecrets.add(name);
  }

  /** For a secret that the proxy has dropped, or that only a retired chain still uses. */
  secretReleased(name: string): void {
    this.#heldSecrets.delete(name);
  }

  scopeChanged(current: Resource | undefined, previous: Resource | undefined): void {
    if (previous?.chain === undefined || previous.chain === current?.chain) return;
    (current ? this.#leftByServedHost : this.#leftByDeletedHost).add(previous.chain);
  }

  /** The retired chains whose time is over, or for which there is no room. They are no longer named after this. */
  takeDue(): string[] {
    const due = new Set([...this.retired.takeDue(), ...this.#excessOfDeletedHosts(), ...this.#excess()]);
    for (const name of this.keptHosts.values()) {
      if (due.delete(name)) this.retired.add(name, 'kept');
    }
    for (const name of due) {
      this.retired.recall(name);
      this.#leftByServedHost.delete(baseName(name));
    }
    return [...due];
  }

  /** The listener as this proxy needs it. Its version stays, since it serves the same. */
  complete(name: string, listener: Resource, hasChain: (chain: string) => boolean): Resource {
    const isAwaited = (chain: string): boolean => !hasChain(chain) && listenerOfChain(chain) === name;
    if ([...this.#catalog.names('chains')].some(isAwaited)) this.#gates.set(name, newGate());
    const gate = this.#gates.get(name);
    const retired = this.retired.names.map((chain) => [unreachableName(chain), chain] as const);
    const kept = [...this.keptHosts].map(([scope, chain]) => [hostOfScope(scope), chain] as const);
    const own = [...retired, ...kept].filter(([, chain]) => listenerOfChain(chain) === name);
    if (gate) own.push([unreachableName(gate), gate]);
    return { ...listener, bytes: listener.bytes + this.#holders() + entriesFor(own) };
  }

  #excess(): string[] {
    if (this.retired.size <= SPARE_CHAINS) return [];
    return this.retired.names.slice(0, -(SPARE_CHAINS + [...this.#catalog.names('chains')].length));
  }

  #excessOfDeletedHosts(): string[] {
    if (this.#leftByDeletedHost.size === 0) return [];
    const earlier = new Set(this.#abandoned);
    this.#abandoned = this.retired.names.filter((name) => {
      const base = baseName(name);
      return (earlier.has(name) || this.#leftByDeletedHost.has(base)) && !this.#leftByServedHost.has(base);
    });
    this.#leftByDeletedHost.clear();
    return this.#abandoned.slice(0, -DELETED_HOSTS_CHAINS);
  }

  #holders(): string {
    const lacking = [...this.#catalog.names('secrets')].filter((name) => !this.#heldSecrets.has(name));
    return lacking.map((name) => this.#catalog.get('secrets', name)?.holder ?? '').join('');
  }
}
