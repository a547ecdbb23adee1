import { ONLY } from '../incremental/reader.ts';
import { backendsOfHost } from '../model/assemble.ts';
import type { Host, Stream } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import type { ObjectRef, Problem } from '../model/problem.ts';
import { backendsOf, type Route } from '../model/route.ts';
import { objectKey } from '../objects/types.ts';
import { baseName } from '../xds/chains.ts';
import type { ResourceKind } from '../xds/resource.ts';
import { streamListenerName } from './listeners/listeners.ts';
import { chainNameOf, secretsOf } from './listeners/tls-listener.ts';

export type Owner = Pick<Problem, 'object' | 'field'>;

/** The objects that stand for what no Ingress asks for. */
export interface Operators {
  /** For the listeners of HTTP and HTTPS, and whatever else all hosts share. */
  general(): ObjectRef;
  /** The keys of the ConfigMaps that list the streams. */
  streams: Partial<Record<Stream['protocol'], string>>;
}

function routesUsing(host: Host, kind: ResourceKind, name: string): Route[] {
  const { handshake, routes } = host;
  if (kind === 'secrets') return handshake?.kind === 'terminate' && secretsOf(handshake).includes(name) ? routes : [];
  if (kind === 'chains') return handshake && chainNameOf(handshake) === baseName(name) ? routes : [];
  if (kind !== 'clusters' && kind !== 'endpoints') return [];
  const using = routes.filter((route) => backendsOf(route).some(({ id }) => id === name));
  const isPassedThrough = using.length === 0 && backendsOfHost(host).some(({ id }) => id === name);
  return isPassedThrough ? routes : using;
}

function ingressesUsing(model: Model, kind: ResourceKind, name: string): Owner[] {
  const routes =
    kind === 'scopes'
      ? (model.hosts.get(name)?.routes ?? [])
      : [...model.hosts.values()].flatMap((host) => routesUsing(host, kind, name));
  const keys = routes.flatMap(({ origin }) => (origin.ingress ? [objectKey(origin.namespace, origin.ingress)] : []));
  return [...new Set(keys)].map((key) => ({ object: { kind: 'Ingress', key }, field: '' }));
}

function streamsUsing(model: Model, operators: Operators, kind: ResourceKind, name: string): Owner[] {
  const isOfBackend = kind === 'clusters' || kind === 'endpoints';
  const isOfListener = kind === 'listeners' || kind === 'extensions';
  return (model.streams.get(ONLY) ?? []).flatMap((stream) => {
    const uses = (isOfBackend && stream.backend.id === name) || (isOfListener && streamListenerName(stream) === name);
    const key = operators.streams[stream.protocol];
    return uses && key ? [{ object: { kind: 'ConfigMap', key }, field: `data[${stream.port}]` }] : [];
  });
}

/** The Ingresses and streams that a resource serves. Faults are rare, so they are searched for. */
export function usersOf(model: Model, operators: Operators, kind: ResourceKind, name: string): Owner[] {
  return [...ingressesUsing(model, kind, name), ...streamsUsing(model, operators, kind, name)];
}
