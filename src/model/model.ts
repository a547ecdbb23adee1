import type { Collection } from '../incremental/collection.ts';
import type { Backend, Endpoint } from './backend.ts';
import type { ServedCertificate } from './certificate.ts';
import type { RuleSet } from './firewall.ts';
import type { Fleet } from './fleet.ts';
import type { Host } from './host.ts';
import type { OidcSecrets } from './identity.ts';
import type { Port } from './port.ts';
import type { Problem } from './problem.ts';
import type { Handshake, ServerName } from './server-name.ts';

/** A backend, with the fleets that use it. */
export interface UsedBackend extends Backend {
  fleets: readonly string[];
}

/** Rule sets that some routes have together, with the fleets that have such a route. */
export interface UsedFirewall {
  ruleSets: readonly RuleSet[];
  fleets: readonly string[];
}

/** All that is served, kept current. Both the proxy's configuration and every answer to a person come from it. */
export interface Model {
  /** By id. A fleet is absent while its settings cannot be read. */
  fleets: Collection<Fleet>;
  /** By `portKey`. */
  ports: Collection<Port>;
  /** By `serverNameKey`. */
  serverNames: Collection<ServerName>;
  /** By `hostKey`. */
  hosts: Collection<Host>;
  /** Every backend in use, by id. Fleets share them. */
  backends: Collection<UsedBackend>;
  /** The addresses in use of each backend whose target is pods, by the backend's id. */
  endpoints: Collection<Endpoint[]>;
  /** By `idOfFirewall`. */
  firewalls: Collection<UsedFirewall>;
  /** Every certificate in use, by id. */
  certificates: Collection<ServedCertificate>;
  /** By the same id: the fleets that present it, which alone may have its key. */
  certificateFleets: Collection<readonly string[]>;
  /** By the key of the policy that has them. */
  oidcSecrets: Collection<OidcSecrets>;
  /** By `ownerKey`. */
  problems: Collection<Problem[]>;
}

export function handshakeOfHost({ serverNames }: Model, { serverName }: Host): Handshake | undefined {
  return serverName === undefined ? undefined : serverNames.get(serverName)?.handshake;
}
