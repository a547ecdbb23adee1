import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { ListenerStatus, StatusCondition } from '../../objects/gateway-api/statuses.ts';
import { GATEWAY_GROUP } from '../../objects/gateway-api/types.ts';
import { describeFaults, failing, holding, holdingUnless, observedAt } from '../faults.ts';
import { nameKey, splitNameKey, widening } from '../hostnames.ts';
import type { AttachableListener, CheckedListener, CheckedOwner } from '../listeners/listeners.ts';
import type { GatewayTranslation } from '../translate.ts';

function programmed({ isServed, refusal, isConflicted, unresolved }: CheckedListener): StatusCondition {
  if (isServed) return holding('Programmed');
  const message = describeFaults(refusal ? [refusal] : unresolved);
  return failing('Programmed', refusal && isConflicted ? refusal.reason : 'Invalid', message);
}

const GATEWAY_REFUSED = failing(
  'Programmed',
  'Pending',
  'The Gateway is not accepted, so its Service is left as it is.',
);

function conflicted({ isConflicted, refusal }: CheckedListener): StatusCondition {
  if (!isConflicted || !refusal) return failing('Conflicted', 'NoConflicts', '');
  return holding('Conflicted', refusal.reason, describeFaults([refusal]));
}

const OVERLAPPING = holding(
  'OverlappingTLSConfig',
  'OverlappingHostnames',
  "Another listener's hostname overlaps this one's. A request on a connection that was made for the other gets 421.",
);

const OVERLAPPING_ON_SHARED = {
  ...OVERLAPPING,
  message:
    "Another listener's hostname overlaps this one's. A request goes by its Host, whichever its connection was made for.",
};

type Overlaps = (read: Reader, listener: AttachableListener) => boolean;

function overlapFinder(graph: Graph, { claims }: GatewayTranslation): Overlaps {
  const widerKeys = (socket: string, name: string): string[] =>
    widening(name)
      .slice(1)
      .map((wider) => nameKey(socket, wider));
  const narrower = graph.count(
    'narrowerHttpsListeners',
    feed(claims.listeners, ({ protocol }, key) =>
      protocol === 'HTTPS' ? widerKeys(...splitNameKey(key)).map((wider) => [wider, true] as const) : [],
    ),
  );
  return (read, { protocol, socket, hostName, ownsName }) => {
    if (protocol !== 'HTTPS' || !ownsName) return false;
    const hasWider = widerKeys(socket, hostName).some((key) => read.get(claims.listeners, key)?.protocol === 'HTTPS');
    return hasWider || read.get(narrower, nameKey(socket, hostName)) !== undefined;
  };
}

/** By the `ownerKey` of a Gateway or a ListenerSet. */
export function listenerStatuses(graph: Graph, translation: GatewayTranslation): Collection<ListenerStatus[]> {
  const attachedRoutes = graph.count(
    'attachedRoutes',
    ...Object.values(translation.routes).map((ofKind) =>
      feed(ofKind, ({ countedBy }) => countedBy.map((listener) => [listener, true] as const)),
    ),
  );
  const refused = graph.derive('refusedGateways', translation.checkedGateways, ({ refusal }) => refusal && true);
  const overlaps = overlapFinder(graph, translation);
  return graph.derive(
    'listenerStatuses',
    translation.owners,
    ({ generation, gateway, listeners }: CheckedOwner, read) =>
      listeners.map((listener) => {
        const { attachable, refusal, unresolved } = listener;
        return {
          name: attachable.name,
          supportedKinds: attachable.routeKinds.map((kind) => ({ group: GATEWAY_GROUP, kind })),
          attachedRoutes: read.get(attachedRoutes, attachable.key) ?? 0,
          conditions: observedAt(generation, [
            holdingUnless('Accepted', refusal),
            listener.isServed && read.get(refused, gateway) ? GATEWAY_REFUSED : programmed(listener),
            holdingUnless('ResolvedRefs', ...unresolved),
            conflicted(listener),
            ...(overlaps(read, attachable) ? [attachable.isShared ? OVERLAPPING_ON_SHARED : OVERLAPPING] : []),
          ]),
        };
      }),
  );
}
