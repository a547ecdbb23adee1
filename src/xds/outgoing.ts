import type { Catalog } from './catalog.ts';
import type { ProxyState } from './proxy-state.ts';
import { encodePart, encodeResource, type Resource, type ResourceKind } from './resource.ts';

/** The answer for a cluster that has gone, which would otherwise wait for its endpoints. */
function noEndpoints(name: string): Resource {
  return encodeResource('endpoints', { message: { cluster_name: name } });
}

/** Takes the place of a filter chain whose connections are to be drained, and serves as a gate. */
function emptyChain(name: string): Resource {
  return encodeResource('chains', { message: { name } });
}

/**
 * Envoy remembers the good scopes of a response that it refused, and skips them if they come again unchanged. A field
 * that occurs twice takes its last value, so this renames the route table without decoding it.
 */
function disguiseScope(scope: Resource): Resource {
  const name = `resent-${Math.random().toString(36).slice(2)}`;
  return { ...scope, bytes: scope.bytes + encodePart('scopes', { route_configuration: { name } }) };
}

/** What one proxy is sent under a name, which is not always the catalog's resource. Nothing means a removal. */
export function outgoing(state: ProxyState, catalog: Catalog, kind: ResourceKind, name: string): Resource | undefined {
  const resource = catalog.get(kind, name);
  if (kind === 'endpoints') return resource ?? noEndpoints(name);
  if (kind === 'chains') return resource ?? emptyChain(name);
  if (!resource) return undefined;
  if (kind === 'scopes' && state.ledgers.scopes.wasNacked(name)) return disguiseScope(resource);
  // While Envoy starts, chains ask for their secrets themselves.
  if (!resource.discoversChains || state.isNew) return resource;
  return state.chains.complete(name, resource, (chain) => state.hasBeenSent('chains', chain));
}
