// Where very many hosts share one wildcard certificate, the wildcard itself becomes a server name, so that Envoy need
// not be told of each host. Their siblings without `tls` then get that certificate too, in place of the default one.

import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { ServedCertificate } from '../../model/certificate.ts';
import { CATCH_ALL } from '../../model/host.ts';
import { wildcardOver } from '../../model/match.ts';
import type { Handshake, ServerName } from '../../model/server-name.ts';
import { NAMES_FOR_A_WILDCARD } from '../../model/server-name.ts';
import { equal } from '../../support/equal.ts';
import { tlsOptions } from '../features/tls.ts';
import type { Values } from '../options/values.ts';
import { valueIn } from '../options/values.ts';
import { serverNameOf } from './fleet.ts';

export interface StandInLookups {
  /** By name: what the hosts themselves ask for. */
  handshakes: Collection<Handshake>;
  settings: Collection<Values>;
  certificateOf(id: string, read: Reader): ServedCertificate;
}

/** The certificate's id, if the host asks for nothing else, such as a client CA or ciphers of its own. */
function plainCertificateOf(handshake: Handshake): string | undefined {
  if (handshake.kind !== 'terminate') return undefined;
  const { certificate } = handshake;
  return equal(handshake, { kind: 'terminate', certificate }) ? certificate : undefined;
}

/** The certificate that most hosts have, if at least `NAMES_FOR_A_WILDCARD` do. */
function commonest(certificates: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  let [winner, most]: [string | undefined, number] = [undefined, NAMES_FOR_A_WILDCARD - 1];
  for (const certificate of certificates) {
    const count = (counts.get(certificate) ?? 0) + 1;
    counts.set(certificate, count);
    if (count > most) [winner, most] = [certificate, count];
  }
  return winner;
}

/** The wildcard server names that stand in for their hosts, by name. */
export function wildcardStandIns(
  graph: Graph,
  { handshakes, settings, certificateOf }: StandInLookups,
): Collection<ServerName> {
  const siblings = graph.group(
    'siblingCertificates',
    feed(handshakes, (handshake, name) => {
      const [wildcard, certificate] = [wildcardOver(name), plainCertificateOf(handshake)];
      return wildcard && certificate ? [[wildcard, certificate] as const] : [];
    }),
  );
  return graph.derive('wildcardStandIns', siblings, (certificates, read, wildcard) => {
    const certificate = commonest(certificates);
    if (certificate === undefined) return undefined;
    const served = certificateOf(certificate, read);
    if (served === 'self-signed' || !served.names.includes(wildcard)) return undefined;
    // Not where a wildcard or catch-all host already has the unlisted names, or `ssl-reject-handshake` refuses them.
    const isTaken = read.get(handshakes, wildcard) ?? read.get(handshakes, CATCH_ALL);
    if (isTaken || valueIn(read.require(settings), tlsOptions.rejectHandshake)) return undefined;
    return serverNameOf(wildcard, { kind: 'terminate', certificate });
  });
}
