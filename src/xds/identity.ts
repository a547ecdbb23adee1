import { unescape as unescapeComponent } from 'node:querystring';
import { MAIN_FLEET } from '../model/fleet.ts';

// Which fleet a proxy belongs to. It gets that fleet's keys, so its own word counts only where it could read them anyway.

const URI_PREFIX = 'urn:portico:fleet:';
const NODE_PREFIX = 'fleet:';

/** The one subject alternative name of a fleet's client certificates. */
export function fleetUri(fleet: string): string {
  return URI_PREFIX + encodeURIComponent(fleet);
}

/** The bootstrap's `node.cluster`. */
export function nodeClusterOf(fleet: string = MAIN_FLEET): string {
  return fleet === MAIN_FLEET ? 'portico' : NODE_PREFIX + fleet;
}

export interface PeerIdentity {
  /** The client's certificate, which TLS has verified. Absent without TLS. */
  certificate?: { subjectaltname?: string };
  /** ADS listens on loopback or on a socket file. */
  isLocal: boolean;
  nodeCluster: string;
}

/** A certificate that names no fleet, as an operator's own may, is the main fleet's. An ambiguous one gets nothing. */
export function fleetOfPeer({ certificate, isLocal, nodeCluster }: PeerIdentity): string | undefined {
  if (!certificate) {
    return isLocal && nodeCluster.startsWith(NODE_PREFIX) ? nodeCluster.slice(NODE_PREFIX.length) : MAIN_FLEET;
  }
  const names = certificate.subjectaltname ?? '';
  if (!names.includes(URI_PREFIX)) return MAIN_FLEET;
  const encoded = new RegExp(`^URI:${URI_PREFIX}([\\w.%~-]+)$`).exec(names)?.[1];
  return encoded && unescapeComponent(encoded);
}
