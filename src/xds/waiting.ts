import type { Catalog } from './catalog.ts';
import { baseName, hostOfScope } from './chains.ts';
import type { ProxyState } from './proxy-state.ts';
import { chainIn, RESOURCE_KINDS, type ResourceKind } from './resource.ts';
import { hostScopeOf } from './shards.ts';

/**
 * Whether the catalog's resource, or its absence, only stands in for something that cannot be worked out yet. A proxy
 * that has a version of its own keeps that. One that has none gets the stand-in.
 */
export type IsWaiting = (kind: ResourceKind, name: string) => boolean;

/** The filter chains that kept hosts have in the proxy, where the catalog's listener would give them another. */
function chainsToKeep({ ledgers, open, chains }: ProxyState, catalog: Catalog): Map<string, string> | 'cannot' {
  const kept = new Map<string, string>();
  if (ledgers.scopes.kept.size === 0) return kept;
  const isInline = (name: string): boolean => !catalog.get('listeners', name)?.discoversChains;
  if (!open.has('chains') || [...catalog.tlsListeners].some(isInline)) return 'cannot';
  const known = new Map([...chains.retired.names, ...catalog.names('chains')].map((name) => [baseName(name), name]));
  for (const host of ledgers.scopes.kept) {
    const base = chainIn(ledgers.scopes.heldVersion(host) ?? '');
    if (base === undefined || base === catalog.get('scopes', host)?.chain) continue;
    const chain = known.get(base);
    // Only an exact name can be added to the listener's bytes, which a wildcard and the catch-all are not.
    if (chain === undefined || /^[*_]/.test(hostOfScope(host))) return 'cannot';
    kept.set(host, chain);
  }
  return kept;
}

/** Sets aside what the proxy is to keep. If it cannot keep a host's chain in any other way, it keeps its TLS listeners. */
export function keepWhatWaits(state: ProxyState, catalog: Catalog, isWaiting: IsWaiting | undefined): void {
  const { ledgers, chains } = state;
  if (!isWaiting && chains.keptHosts.size === 0 && Object.values(ledgers).every(({ kept }) => kept.size === 0)) return;
  for (const kind of RESOURCE_KINDS) {
    if (kind !== 'listeners') ledgers[kind].keep((name) => isWaiting?.(kind, name) ?? false);
  }
  // A kept index leads to no new shard, and these would pile up, since the shards that a proxy has are kept too.
  for (const name of ledgers.scopes.dirty) {
    if (ledgers.scopes.kept.has(hostScopeOf(name))) ledgers.scopes.withhold(name);
  }
  const keptHosts = chainsToKeep(state, catalog);
  if (
    keptHosts !== 'cannot' &&
    JSON.stringify([...keptHosts].sort()) !== JSON.stringify([...chains.keptHosts].sort())
  ) {
    chains.keptHosts = keptHosts;
    state.resendChainNames();
  }
  ledgers.listeners.keep((name) =>
    catalog.tlsListeners.has(name) ? keptHosts === 'cannot' : (isWaiting?.('listeners', name) ?? false),
  );
}
