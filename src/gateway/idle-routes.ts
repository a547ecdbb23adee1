// Routes that are accepted, as the specification demands, and yet get no traffic.

import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import { spellHostName } from '../model/host.ts';
import { ownerKey } from '../model/owner.ts';
import type { Problem } from '../model/problem.ts';
import { listenerFor, type NameClaims } from './claims.ts';
import { intersection } from './hostnames.ts';
import { firstByRank } from './precedence.ts';
import type { ServedAttachment, TranslatedRoute } from './routes/routes.ts';

type Idleness = Pick<Problem, 'message' | 'fix'>;

function idlenessOf(
  read: Reader,
  claims: NameClaims,
  { listener, claim }: ServedAttachment,
  own: string,
): Idleness | undefined {
  const name = intersection(own, listener.hostName) ?? own;
  if (listenerFor(read, claims, listener.socket, name)?.key !== listener.key) {
    const message = `A listener with a closer hostname has all the traffic for ${spellHostName(name)} on port ${listener.port}.`;
    return { message, fix: 'Attach the route to that listener.' };
  }
  if (listener.protocol.startsWith('HTTP')) return undefined;
  const oldest = firstByRank(read.get(claims.routes, `${listener.key} ${own}`));
  if (!oldest || ownerKey(oldest.object) === ownerKey(claim.object)) return undefined;
  const message = `An older route has the same connections on the listener ${listener.name}, and gets them all.`;
  return { message, fix: 'List all the backends in one route.' };
}

function problemsOf(read: Reader, claims: NameClaims, { attachments }: TranslatedRoute): Problem[] {
  const all = attachments.flatMap((attachment) => attachment.hostNames.map((own) => ({ attachment, own })));
  const found = all.map(({ attachment, own }) => ({ own, idleness: idlenessOf(read, claims, attachment, own) }));
  // A route that attaches to a whole Gateway is as a rule served by only the closest of its listeners.
  const served = new Set(found.filter(({ idleness }) => !idleness).map(({ own }) => own));
  const object = attachments[0]?.claim.object;
  return found.flatMap(({ own, idleness }) =>
    object && idleness && !served.has(own)
      ? { object, field: 'spec.parentRefs', reason: 'Overridden', ...idleness }
      : [],
  );
}

export function findIdleRoutes(
  graph: Graph,
  claims: NameClaims,
  routes: Collection<TranslatedRoute>,
): Collection<{ problems: Problem[] }> {
  return graph.derive(`idle ${routes.name}`, routes, (route, read) => {
    const problems = problemsOf(read, claims, route);
    return problems.length > 0 ? { problems } : undefined;
  });
}
