// The changes on one port of one Gateway.

import { widening } from '../../gateway/hostnames.ts';
import { CATCH_ALL, type Host } from '../../model/host.ts';
import { isStreamPort } from '../../model/port.ts';
import type { Route } from '../../model/route.ts';
import { type Handshake, streamOf } from '../../model/server-name.ts';
import { equal } from '../../support/equal.ts';
import { isUnasked } from '../explain/gateways.ts';
import { type GatewayPort, spellAnyHost } from '../gateways/ports.ts';
import { type Change, paired, typeOf } from './change.ts';
import { routesToCompare } from './changes.ts';
import { describeHandshake, handshakeDetails } from './handshakes.ts';
import { routeChanges } from './routes.ts';
import { describeSplit, shareDetails } from './shares.ts';

type Side = GatewayPort | undefined;

const byName = ([left]: [string, ...unknown[]], [right]: [string, ...unknown[]]): number => (left < right ? -1 : 1);

export function nameOfPort({ port, number }: GatewayPort): string {
  return `${number}/${port.kind === 'udp' ? 'udp' : 'tcp'}`;
}

/** A port for HTTP or TLS has nothing but what its listeners and hosts tell. */
export function streamPortChanges(old: Side, next: Side): Change[] {
  const [before, after] = [old, next].map((side) => (side && isStreamPort(side.port) ? side.port.shares : undefined));
  const [side, shares] = after ? [next, after] : [old, before];
  if (!side || !shares) return [];
  const object = side.streamOwnerOf(CATCH_ALL);
  const change: Change = { type: typeOf(before, after), subject: 'port', name: nameOfPort(side), object, details: [] };
  if (!before || !after) return [{ ...change, summary: `goes to ${describeSplit(shares)}` }];
  const details = shareDetails(before, after);
  return details.length > 0 ? [{ ...change, details }] : [];
}

export function handshakeChanges(old: Side, next: Side): Change[] {
  const names = paired(old?.handshakes ?? new Map<string, Handshake>(), next?.handshakes ?? new Map());
  return names.sort(byName).flatMap(([name, before, after]): Change[] => {
    const either = after ?? before;
    if (!either) return [];
    const object = streamOf(either) && (after ? next : old)?.streamOwnerOf(name);
    const change: Change = {
      type: typeOf(before, after),
      subject: 'tls',
      host: spellAnyHost(name),
      object,
      details: [],
    };
    if (!old || !next || !before || !after) return [{ ...change, summary: describeHandshake(either) }];
    const details = handshakeDetails({ model: old.model, handshake: before }, { model: next.model, handshake: after });
    return details.length > 0 ? [{ ...change, details }] : [];
  });
}

/** Where the name has no host of its own, a wider one takes its requests. */
function routesForName(side: Side, name: string): Route[] {
  const host = widening(name)
    .map((candidate) => side?.hosts.get(candidate))
    .find(Boolean);
  return side ? routesToCompare(side.model, host).filter((route) => !isUnasked(route)) : [];
}

export function hostChangesOnPort(old: Side, next: Side): Change[] {
  const names = paired(old?.hosts ?? new Map<string, Host>(), next?.hosts ?? new Map());
  return names.sort(byName).flatMap(([name, before, after]): Change[] => {
    if (equal(before?.routes, after?.routes)) return [];
    const host = spellAnyHost(name);
    const routes = routeChanges(host, routesForName(old, name), routesForName(next, name));
    const comesOrGoes = name !== CATCH_ALL && !(before && after) && routes.length > 0;
    return comesOrGoes ? [{ type: typeOf(before, after), subject: 'host', host, details: [] }, ...routes] : routes;
  });
}
