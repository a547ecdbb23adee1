import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Reader } from '../../incremental/reader.ts';
import { keyInFleet } from '../../model/fleet.ts';
import type { Port } from '../../model/port.ts';
import { portKey } from '../../model/port.ts';
import type { Handshake } from '../../model/server-name.ts';
import type { Draft, Resources } from '../../xds/resource.ts';
import type { Rendering } from '../rendering.ts';
import { type Choosing, chooseChains } from './chain-choices.ts';
import type { Chain } from './chains.ts';
import { chainNameOf, chainOf, namedByContent } from './chains.ts';
import type { ListenerSettings } from './listeners.ts';
import { httpListener, streamListener, tcpProxyOf } from './listeners.ts';
import { redirectListener } from './redirect-listener.ts';
import { choose, tlsListener } from './tls-listener.ts';

interface ChainUse {
  /** A `portKey`. */
  port: string;
  handshake: Handshake;
}

function chainUse(fleet: string, port: string, handshake: Handshake): [key: string, ChainUse] {
  return [keyInFleet(fleet, chainNameOf(handshake, port)), { port: portKey({ fleet, name: port }), handshake }];
}

interface BuiltChain {
  fleet: string;
  /** A `portKey`. */
  port: string;
  chain: Chain;
}

function buildChains<T>({ graph, model, options }: Rendering<T>): Collection<BuiltChain> {
  const uses = graph.group(
    'chainUses',
    feed(model.serverNames, ({ fleet, port, handshake }) => [chainUse(fleet, port, handshake)]),
    feed(model.ports, (port) =>
      port.kind === 'tls' && port.defaultHandshake ? [chainUse(port.fleet, port.name, port.defaultHandshake)] : [],
    ),
  );
  return graph.derive('chains', uses, ([use], read) => {
    const port = use && read.get(model.ports, use.port);
    if (!use || port?.kind !== 'tls') return undefined;
    const name = chainNameOf(use.handshake, port.name);
    const inline = chainOf(name, use.handshake, port);
    return { fleet: port.fleet, port: use.port, chain: options.inlineChains ? inline : namedByContent(inline) };
  });
}

/** A listener for each port, and the filter chains and TCP proxies that those ask for. */
export function renderListeners<T>(rendering: Rendering<T>): Resources<T> {
  const {
    graph,
    model,
    options: { inlineChains = false },
    place,
  } = rendering;
  const settingsByFleet = graph.derive(
    'listenerSettings',
    model.fleets,
    ({ ipv6, ipv6Disabled, http }): ListenerSettings => ({ ipv6, ipv6Disabled, proxyProtocol: http.proxyProtocol }),
  );
  const built = buildChains(rendering);
  const chainsByPort = graph.group(
    'chainsByPort',
    feed(built, ({ port, chain }) => [[port, chain] as const]),
  );
  const choosing: Choosing = (fleet, chain, read) => choose(read.get(built, keyInFleet(fleet, chain))?.chain);
  const choicesOf = chooseChains(graph, model, choosing);

  const listenerOf = (port: Port, settings: ListenerSettings, read: Reader): Draft => {
    switch (port.kind) {
      case 'http':
        return httpListener(port, settings);
      case 'tls': {
        const { fleet, name, defaultHandshake } = port;
        const chains = {
          all: read.get(chainsByPort, portKey(port)) ?? [],
          choices: choicesOf(portKey(port), read),
          defaultChain: defaultHandshake && choosing(fleet, chainNameOf(defaultHandshake, name), read),
        };
        return tlsListener(port, settings, chains, inlineChains);
      }
      case 'redirect':
        return redirectListener(port, settings);
      default:
        return streamListener(port, settings);
    }
  };
  const listeners = graph.derive('listeners', model.ports, (port, read) => {
    const settings = read.get(settingsByFleet, port.fleet);
    if (!settings) return undefined;
    const draft = { ...listenerOf(port, settings, read), refusesIpv6: settings.ipv6Disabled || undefined };
    return [place([port.fleet], 'listeners', port.name, draft)];
  });
  const tcpProxies = graph.derive('tcpProxies', model.ports, (port) =>
    port.kind === 'tcp' ? [place([port.fleet], 'extensions', port.name, tcpProxyOf(port))] : undefined,
  );
  const chains = graph.derive('discoveredChains', built, ({ fleet, chain }) =>
    inlineChains ? undefined : [place([fleet], 'chains', chain.message.name, chain)],
  );
  return [chains, listeners, tcpProxies];
}
