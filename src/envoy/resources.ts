import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import { type Feed, feed } from '../incremental/grouped.ts';
import { ONLY, type Reader } from '../incremental/reader.ts';
import type { Edge } from '../model/edge.ts';
import { closedHost, type Host } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import { variablesOf } from '../model/text.ts';
import type { Draft, ResourceKind, Resources } from '../xds/resource.ts';
import { chooseChains } from './chain-choices.ts';
import { assignmentOf, clusterOf, sidecarBackend } from './cluster.ts';
import { connectionManagerOf } from './connection-manager.ts';
import { ERROR_PAGES_SCOPE } from './filters/error-pages.ts';
import { CONNECTION_KINDS } from './filters/filter.ts';
import { chainNameOf, chainOf, DEFAULT_HANDSHAKE, type HttpsEdge, httpsListener } from './https-listener.ts';
import { httpListener, streamListener, streamListenerName } from './listeners.ts';
import { caSecret, certificateSecret, SIDECAR_CLUSTER } from './names.ts';
import type { RenderOptions } from './options.ts';
import { redirectListener, redirectListenerName } from './redirect-listener.ts';
import { errorPagesScope, scopeOf } from './scope.ts';
import { caDraft, certificateDraft } from './tls.ts';

/** Turns a resource into the form in which it is kept. */
export type Finish<T> = (kind: ResourceKind, draft: Draft) => T;

interface Rendering<T> {
  graph: Graph;
  model: Model;
  options: RenderOptions;
  finish: Finish<T>;
}

function listenerPartOf(edge: Edge): HttpsEdge {
  const { httpPort, httpsPort, ipv6, proxyProtocol, streamTimeoutSeconds } = edge;
  const { tls, http2, sessionTickets, rejectUnknownNames } = edge;
  return {
    httpPort,
    httpsPort,
    ipv6,
    proxyProtocol,
    streamTimeoutSeconds,
    tls,
    http2,
    sessionTickets,
    rejectUnknownNames,
  };
}

function asksForOrigins({ metrics, accessLog }: Edge): boolean {
  return metrics !== undefined || variablesOf(accessLog?.format ?? []).some(({ fact }) => fact === 'origin');
}

/** The resources of several feeds as one collection, by name. */
function gathered<T>(graph: Graph, name: string, ...feeds: Feed<T>[]): Collection<T> {
  return graph.derive(name, graph.group(`${name}ByName`, ...feeds), ([first]) => first);
}

function renderListeners<T>({ graph, model, finish }: Rendering<T>): Collection<T> {
  const edge = graph.derive('listenerEdge', model.edge, listenerPartOf);
  const handshakes = graph.derive('handshakes', model.hosts, (host) => host.handshake);
  const chainUses = graph.group(
    'chainUses',
    feed(handshakes, (handshake) => [[chainNameOf(handshake), handshake] as const]),
    feed(edge, () => [[chainNameOf(DEFAULT_HANDSHAKE), DEFAULT_HANDSHAKE] as const]),
  );
  const chains = graph.derive(
    'chains',
    chainUses,
    ([first], read, name) => first && chainOf(name, first, read.require(edge)),
  );
  const allChains = graph.group(
    'allChains',
    feed(chains, (chain) => [[ONLY, chain] as const]),
  );
  const choices = chooseChains(graph, model, handshakes, edge);
  const https = graph.derive('httpsListener', edge, (settings, read) =>
    finish('listeners', httpsListener(read.get(choices, ONLY)?.flat() ?? [], read.require(allChains), settings)),
  );
  const others = graph.derive('otherListeners', edge, (settings, read): [string, T][] => [
    ['http', finish('listeners', httpListener(settings))],
    ...read
      .require(model.streams)
      .map((stream): [string, T] => [
        streamListenerName(stream),
        finish('listeners', streamListener(stream, settings)),
      ]),
  ]);
  const redirects = graph.derive('redirectListeners', model.edge, (settings) =>
    settings.redirectPorts.map((redirect): [string, T] => [
      redirectListenerName(redirect),
      finish('listeners', redirectListener(redirect, settings)),
    ]),
  );
  return gathered(
    graph,
    'envoyListeners',
    feed(https, (listener) => [['https', listener]]),
    feed(others, (all) => all),
    feed(redirects, (all) => all),
  );
}

function renderSecrets<T>({ graph, model, options, finish }: Rendering<T>): Collection<T> {
  const certificates = graph.derive('certificateSecrets', model.certificates, (served, _, id) => {
    const draft = certificateDraft(id, served, options.selfSigned);
    return draft && finish('secrets', draft);
  });
  const caUses = graph.group(
    'caUses',
    feed(model.hosts, ({ handshake }) => {
      const ca = handshake?.kind === 'terminate' && handshake.clientCa;
      return ca ? [[ca.id, ca] as const] : [];
    }),
  );
  const authorities = graph.derive('caSecrets', caUses, ([ca]) => ca && finish('secrets', caDraft(ca)));
  return gathered(
    graph,
    'envoySecrets',
    feed(certificates, (secret, id) => [[certificateSecret(id), secret]]),
    feed(authorities, (secret, id) => [[caSecret(id), secret]]),
  );
}

function renderScopes<T>({ graph, model, options: { holdScopes }, finish }: Rendering<T>): Collection<T> {
  const withOrigins = graph.derive('withOrigins', model.edge, (edge, read) =>
    holdScopes && read.get(holdScopes, ONLY) ? undefined : asksForOrigins(edge),
  );
  const render = (host: Host, read: Reader): T | undefined => {
    const withOrigin = read.get(withOrigins, ONLY);
    return withOrigin === undefined ? undefined : finish('scopes', scopeOf(host, withOrigin));
  };
  return graph.derive('envoyScopes', model.hosts, render, {
    fixed: { [ERROR_PAGES_SCOPE]: finish('scopes', errorPagesScope()) },
    whenFailing: (name) => finish('scopes', scopeOf(closedHost(name), false)),
  });
}

/** The model as Envoy's resources, kept current. */
export function renderResources<T>(
  graph: Graph,
  model: Model,
  options: RenderOptions,
  finish: Finish<T>,
): Resources<T> {
  const rendering = { graph, model, options, finish };
  const managers = graph.derive('connectionManagers', model.edge, (edge) =>
    CONNECTION_KINDS.map((kind): [string, T] => [kind, finish('extensions', connectionManagerOf(kind, edge))]),
  );
  return {
    clusters: graph.derive('envoyClusters', model.backends, (backend) => finish('clusters', clusterOf(backend)), {
      fixed: { [SIDECAR_CLUSTER]: finish('clusters', clusterOf(sidecarBackend(options.sidecarPort))) },
    }),
    endpoints: graph.derive('envoyEndpoints', model.endpoints, (endpoints, _, id) =>
      finish('endpoints', { message: assignmentOf(id, endpoints) }),
    ),
    secrets: renderSecrets(rendering),
    extensions: gathered(
      graph,
      'envoyExtensions',
      feed(managers, (all) => all),
    ),
    listeners: renderListeners(rendering),
    scopes: renderScopes(rendering),
  };
}
