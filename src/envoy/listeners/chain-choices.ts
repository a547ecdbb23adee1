import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import { ONLY, type Reader } from '../../incremental/reader.ts';
import { CATCH_ALL, type Handshake, wildcardOver } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { certificateSecret } from '../names.ts';
import { type ChainChoice, chainNameOf, type HttpsEdge } from './tls-listener.ts';

/**
 * Envoy reads the whole listener whenever one name is added to it. So from this many hosts under one wildcard
 * certificate, the wildcard stands for them all, and also for their siblings that would get the default certificate.
 */
export const HOSTS_FOR_A_WILDCARD = 100;

interface Sibling {
  choice: ChainChoice;
  /** Set if the chain has nothing of its own but this. */
  certificate?: string;
}

function siblingOf(handshake: Handshake, host: string): Sibling {
  const chain = chainNameOf(handshake);
  const isPlain = handshake.kind === 'terminate' && chain === certificateSecret(handshake.certificate);
  return { choice: [host, chain], certificate: isPlain ? handshake.certificate : undefined };
}

function commonestCertificate(siblings: readonly Sibling[]): string | undefined {
  const counts = new Map<string, number>();
  let [commonest, most]: [string | undefined, number] = [undefined, HOSTS_FOR_A_WILDCARD - 1];
  for (const { certificate } of siblings) {
    if (certificate === undefined) continue;
    const count = (counts.get(certificate) ?? 0) + 1;
    counts.set(certificate, count);
    if (count > most) [commonest, most] = [certificate, count];
  }
  return commonest;
}

/** One value: which names get which filter chain, in lists. */
export function chooseChains(
  graph: Graph,
  model: Model,
  handshakes: Collection<Handshake>,
  edge: Collection<HttpsEdge>,
): Collection<readonly ChainChoice[][]> {
  const mayStandIn = (wildcard: string, id: string, read: Reader): boolean => {
    const served = read.get(model.certificates, id);
    const isTaken = read.get(handshakes, wildcard) || read.get(handshakes, CATCH_ALL);
    return (
      typeof served === 'object' &&
      served.names.includes(wildcard) &&
      !isTaken &&
      !read.require(edge).rejectUnknownNames
    );
  };
  const families = graph.group(
    'siblingHosts',
    feed(handshakes, (handshake, host) => [[wildcardOver(host) ?? host, siblingOf(handshake, host)] as const]),
  );
  const choices = graph.derive('siblingChoices', families, (siblings, read, wildcard): ChainChoice[] => {
    const shared = commonestCertificate(siblings);
    if (shared === undefined || !mayStandIn(wildcard, shared, read)) return siblings.map(({ choice }) => choice);
    const others = siblings.filter(({ certificate }) => certificate !== shared);
    return [[wildcard, certificateSecret(shared)], ...others.map(({ choice }) => choice)];
  });
  return graph.group(
    'chainChoices',
    feed(choices, (list) => [[ONLY, list] as const]),
  );
}
