// The changes to the main fleet, and to the backends of all fleets.

import type { Endpoint } from '../../model/backend.ts';
import { DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import { CATCH_ALL, type Host } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { handshakeOfHost } from '../../model/model.ts';
import type { StreamPort } from '../../model/port.ts';
import { backendsOfShares, isStreamPort } from '../../model/port.ts';
import type { Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { entranceOf, hostsOfMainFleet, tlsPortOf } from '../explain/matching.ts';
import { endpointsOf, nameOfBackend, summariseCertificate } from '../explain/summaries.ts';
import { type Change, paired, typeOf } from './change.ts';
import { detailsOf } from './details.ts';
import { routeChanges } from './routes.ts';
import { backendView } from './shares.ts';

function certificateView(model: Model, id: string): object {
  const { secret, source, names, expires } = summariseCertificate(model, id);
  const served = model.certificates.get(id);
  const pair = typeof served === 'object' ? { chain: served.chain, privateKey: served.key } : {};
  return { secret, source, names, expires, ...pair };
}

function tlsView(model: Model, host: Host): object | undefined {
  const handshake = handshakeOfHost(model, host);
  if (handshake?.kind !== 'terminate')
    return handshake && { passedThroughTo: backendView(handshake.shares[0]?.backend) };
  const { kind, certificate, ...rest } = handshake;
  return { ...certificateView(model, certificate), ...rest };
}

/** The host's routes, with the fleet's default body limit written into each, so that a change shows both numbers. */
export function routesToCompare(model: Model, host: Host | undefined): Route[] {
  const usual = host && model.fleets.get(host.fleet)?.http.defaultMaxBodyBytes;
  return (host?.routes ?? []).map((route) => ({ ...route, maxBodyBytes: route.maxBodyBytes ?? usual }));
}

function hostChanges(old: Model, next: Model): Change[] {
  const byName = (model: Model): Map<string, Host> => new Map(hostsOfMainFleet(model).map((host) => [host.name, host]));
  const hosts = paired(byName(old), byName(next)).sort(([left], [right]) => (left < right ? -1 : 1));
  return hosts.flatMap(([name, before, after]) => {
    const host = name === CATCH_ALL ? '*' : name;
    const details = detailsOf(before && tlsView(old, before), after && tlsView(next, after), ['tls']);
    const own: Change = { type: typeOf(before, after), subject: 'host', host, details };
    const routes = equal(before?.routes, after?.routes)
      ? []
      : routeChanges(host, routesToCompare(old, before), routesToCompare(next, after));
    return own.type === 'changed' && details.length === 0 ? routes : [own, ...routes];
  });
}

function describePod({ address, port, weight, terminating, zones }: Endpoint): string {
  const traits = [
    weight !== undefined && `weight ${weight}`,
    terminating && 'terminating',
    zones && `for ${zones.join(' and ')}`,
  ].filter(Boolean);
  return `${address}:${port}${traits.length > 0 ? ` (${traits.join('; ')})` : ''}`;
}

/** A Service may have a TCP and a UDP port of one number, so the latter's name ends in `/udp`. */
function podsByBackend(model: Model): Map<string, string[]> {
  const entries = [...model.backends.values()].map((backend): [string, string[]] => {
    const pods = endpointsOf(model, backend).map(describePod);
    return [nameOfBackend(backend) + (/:\d+\/udp/.test(backend.id) ? '/udp' : ''), pods.sort()];
  });
  return new Map(entries);
}

/** A backend that comes or goes is told by the routes that use it. */
function backendChanges(old: Model, next: Model): Change[] {
  const pods = podsByBackend(next);
  return paired(podsByBackend(old), pods).flatMap(([key, before, after]): Change[] => {
    const bare = key.replace(/\/udp$/, '');
    const name = pods.has(bare) ? key : bare;
    const details = before && after ? detailsOf(before, after, ['pods']) : [];
    return details.length > 0 ? [{ type: 'changed', subject: 'backend', name, details }] : [];
  });
}

function portChanges(old: Model, next: Model): Change[] {
  const byPort = ({ ports }: Model): Map<string, StreamPort> => {
    const own = [...ports.values()].filter(isStreamPort).filter(({ fleet }) => fleet === MAIN_FLEET);
    return new Map(own.map((port) => [`${port.bind}/${port.kind}`, port]));
  };
  const view = ({ shares, proxyProtocol, idleSeconds, attempts }: StreamPort): object => ({
    backend: backendView(shares[0]?.backend),
    proxyProtocol,
    idleSeconds,
    attempts,
  });
  return paired(byPort(old), byPort(next)).flatMap(([name, before, after]): Change[] => {
    const change: Change = { type: typeOf(before, after), subject: 'port', name, details: [] };
    const only = before && after ? undefined : (before ?? after);
    if (only)
      return [{ ...change, summary: `goes to ${backendsOfShares(only.shares).map(nameOfBackend).join(' and ')}` }];
    const details = detailsOf(before && view(before), after && view(after));
    return details.length > 0 ? [{ ...change, details }] : [];
  });
}

/** The fleet's settings and those of its ports, side by side. */
function settingsView(model: Model): object {
  const { ipv6, ipv6Disabled, http, telemetry } = model.fleets.get(MAIN_FLEET) ?? {};
  const [plain, secure] = [entranceOf(model).port, tlsPortOf(model)];
  const { parameters, ...sessions } = secure.tls;
  const redirects = [...model.ports.values()].filter((port) => port.kind === 'redirect');
  return {
    httpPort: plain.bind,
    httpsPort: secure.bind,
    tlsOffloaded: plain.public.scheme === 'https',
    redirectPorts: redirects.map(({ bind, status, proxyProtocol }) => ({ port: bind, status, proxyProtocol })),
    ipv6,
    ipv6Disabled,
    tls: parameters,
    ...sessions,
    rejectUnknownNames: secure.refusesOtherNames,
    streamTimeoutSeconds: secure.idleSeconds,
    ...http,
    ...telemetry,
    defaultCertificate: certificateView(model, DEFAULT_CERTIFICATE),
  };
}

function settingsChanges(old: Model, next: Model): Change[] {
  const details = detailsOf(settingsView(old), settingsView(next));
  return details.length > 0 ? [{ type: 'changed', subject: 'settings', details }] : [];
}

export function changesBetween(old: Model, next: Model): Change[] {
  return [settingsChanges, hostChanges, backendChanges, portChanges].flatMap((find) => find(old, next));
}
