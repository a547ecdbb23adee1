// Which host and which path a request meets. Envoy is configured to do the same.

import { mayMatchPath, search } from '../regex/match.ts';
import type { Host } from './host.ts';
import { ANY_DEPTH, CATCH_ALL, hostKey, isExactName } from './host.ts';
import type { Model } from './model.ts';
import type { TlsPort, WebPort } from './port.ts';
import type { PathMatch } from './route.ts';
import type { Handshake, ServerName } from './server-name.ts';
import { serverNameKey } from './server-name.ts';

/** The wildcard host that covers a name. */
export function wildcardOver(name: string): string | undefined {
  const dot = name.indexOf('.');
  return dot > 0 && !name.startsWith('*') ? `*${name.slice(dot)}` : undefined;
}

/** The wildcards of any depth that cover a name or a narrower wildcard, the longest first. */
export function anyDepthWildcardsOver(name: string): string[] {
  const labels = name.split('.').slice(name.startsWith(ANY_DEPTH) ? 2 : 1);
  return labels.map((_, at) => ANY_DEPTH + labels.slice(at).join('.'));
}

/** The names of the hosts that could take a request for `name`, best first. */
export function namesFor(name: string): string[] {
  const wildcard = /^[\w-]+\./.test(name) ? wildcardOver(name) : undefined;
  const exact = isExactName(name) ? [name] : [];
  return [...exact, ...(wildcard ? [wildcard] : []), ...anyDepthWildcardsOver(name), CATCH_ALL];
}

export function matchesPath(match: PathMatch, path: string): boolean {
  switch (match.kind) {
    case 'exact':
      return path === match.path;
    case 'segments':
      return path === match.path || path.startsWith(`${match.path}/`);
    case 'startsWith':
      return path.startsWith(match.path);
    case 'pattern':
      return mayMatchPath(match.pattern, path) && search(match.pattern, path) !== undefined;
  }
}

/** The hosts that could take a request for `name` on the port. The first does, and the others are never asked. */
export function hostsOnPort({ hosts }: Model, { fleet, table }: WebPort, name: string): Host[] {
  return namesFor(name).flatMap((candidate) => hosts.get(hostKey({ fleet, table, name: candidate })) ?? []);
}

/** The entry for this very name, or else for the wildcard above it. */
export function serverNameOnPort({ serverNames }: Model, port: TlsPort, name: string): ServerName | undefined {
  const candidates = [name, ...namesFor(name)].filter((candidate) => candidate !== CATCH_ALL);
  const keys = candidates.map((candidate) => serverNameKey({ fleet: port.fleet, port: port.name, name: candidate }));
  return keys.map((key) => serverNames.get(key)).find(Boolean);
}

/** What becomes of a TLS connection that asks for `name`. Without a handshake, it is refused. */
export function handshakeOnPort(model: Model, port: TlsPort, name: string): Handshake | undefined {
  const named = serverNameOnPort(model, port, name);
  if (named || port.refusesOtherNames) return named?.handshake;
  const catchAll = model.serverNames.get(serverNameKey({ fleet: port.fleet, port: port.name, name: CATCH_ALL }));
  return catchAll?.handshake ?? port.defaultHandshake;
}
