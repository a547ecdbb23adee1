import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import { ONLY, type Reader } from '../../incremental/reader.ts';
import type { Edge } from '../../model/edge.ts';
import type { Draft } from '../../xds/resource.ts';
import { gathered, type Rendering } from '../rendering.ts';
import { chooseChains } from './chain-choices.ts';
import { httpListener, streamListener, streamListenerName, tcpProxyOf } from './listeners.ts';
import { redirectListener, redirectListenerName } from './redirect-listener.ts';
import {
  chainNameOf,
  chainOf,
  DEFAULT_CHAIN,
  DEFAULT_HANDSHAKE,
  type HttpsEdge,
  httpsListener,
  namedByContent,
} from './tls-listener.ts';

/** Each is by its resources' names. */
export interface ListenerResources<T> {
  chains: Collection<T>;
  listeners: Collection<T>;
  /** The extensions that the listeners of TCP services ask for. */
  streamProxies: Collection<T>;
}

type FinishListener<T> = (draft: Draft, read: Reader) => T;

function listenerPartOf(edge: Edge): HttpsEdge {
  const { httpPort, httpsPort, ipv6, proxyProtocol, streamTimeoutSeconds, streamAttempts } = edge;
  const { tls, http2, sessionTickets, sessionCache, sessionSeconds, rejectUnknownNames } = edge;
  return {
    httpPort,
    httpsPort,
    ipv6,
    proxyProtocol,
    streamTimeoutSeconds,
    streamAttempts,
    tls,
    http2,
    sessionTickets,
    sessionCache,
    sessionSeconds,
    rejectUnknownNames,
  };
}

function renderHttps<T>(
  { graph, model, options: { inlineChains = false }, finish }: Rendering<T>,
  edge: Collection<HttpsEdge>,
  finishListener: FinishListener<T>,
): { https: Collection<T>; chains: Collection<T> } {
  const handshakes = graph.derive('handshakes', model.hosts, (host) => host.handshake);
  const chainUses = graph.group(
    'chainUses',
    feed(handshakes, (handshake) => [[chainNameOf(handshake), handshake] as const]),
    feed(edge, () => [[DEFAULT_CHAIN, DEFAULT_HANDSHAKE] as const]),
  );
  const built = graph.derive('chains', chainUses, ([handshake], read, name) => {
    if (!handshake) return undefined;
    const inline = chainOf(name, handshake, read.require(edge));
    const chain = inlineChains ? inline : namedByContent(inline);
    return { chain, resource: inlineChains ? undefined : finish('chains', chain) };
  });
  const allChains = graph.group(
    'allChains',
    feed(built, ({ chain }, name) => [[ONLY, [name, chain] as const]]),
  );
  const choices = chooseChains(graph, model, handshakes, edge);
  const https = graph.derive('httpsListener', edge, (settings, read) => {
    const names = read.get(choices, ONLY)?.flat() ?? [];
    return finishListener(httpsListener(names, new Map(read.require(allChains)), inlineChains, settings), read);
  });
  const chains = gathered<T>(
    graph,
    'envoyChains',
    feed(built, ({ chain, resource }) => (resource ? [[chain.message.name, resource]] : [])),
  );
  return { https, chains };
}

export function renderListeners<T>(rendering: Rendering<T>): ListenerResources<T> {
  const { graph, model, finish } = rendering;
  const edge = graph.derive('listenerEdge', model.edge, listenerPartOf);
  const ipv6Disabled = graph.derive('ipv6Disabled', model.edge, (settings) => settings.ipv6Disabled || undefined);
  const finishListener: FinishListener<T> = (draft, read) =>
    finish('listeners', { ...draft, refusesIpv6: read.get(ipv6Disabled, ONLY) });
  const { https, chains } = renderHttps(rendering, edge, finishListener);
  const http = graph.derive('httpListener', edge, (settings, read) => finishListener(httpListener(settings), read));
  const streams = gathered(
    graph,
    'streamsByListener',
    feed(model.streams, (all) => all.map((stream) => [streamListenerName(stream), stream] as const)),
  );
  const streamListeners = graph.derive('streamListeners', streams, (stream, read) =>
    finishListener(streamListener(stream, read.require(edge)), read),
  );
  const streamProxies = graph.derive('streamProxies', streams, (stream, read) =>
    stream.protocol === 'tcp' ? finish('extensions', tcpProxyOf(stream, read.require(edge))) : undefined,
  );
  const redirects = graph.derive('redirectListeners', model.edge, (settings, read) =>
    settings.redirectPorts.map((redirect): [string, T] => [
      redirectListenerName(redirect),
      finishListener(redirectListener(redirect, settings), read),
    ]),
  );
  const listeners = gathered(
    graph,
    'envoyListeners',
    feed(https, (listener) => [['https', listener]]),
    feed(http, (listener) => [['http', listener]]),
    feed(streamListeners, (listener, name) => [[name, listener]]),
    feed(redirects, (all) => all),
  );
  return { chains, listeners, streamProxies };
}
