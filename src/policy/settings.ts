// Gives a route all that its policies ask for besides their guards.

import { type Backend, type BackendSettings, mayHaveSeveralPods } from '../model/backend.ts';
import type { HeaderEdit } from '../model/headers.ts';
import type { Forward, PathMatch, Reply, Route, Share } from '../model/route.ts';
import type { Text } from '../model/text.ts';
import { resolveService } from '../references/services.ts';
import { makeBackend, placeOf } from '../references/targets.ts';
import { affinityTag, pinnedTo } from '../route-parts/affinity.ts';
import { bodyHoldingOf } from '../route-parts/body.ts';
import { escapedInQuery } from '../route-parts/url-text.ts';
import { equal } from '../support/equal.ts';
import type { CombinedPolicies } from './combine.ts';
import { healthCheckFor } from './pod-health-fields.ts';
import type { PolicyParts } from './policies.ts';
import type { PolicyScope } from './scope.ts';
import { groupsSourceOf, withGroupsOf } from './templates.ts';

const urlFor = (path: PathMatch, text: Text): Text => escapedInQuery(withGroupsOf(path, text));

function editsFor(path: PathMatch, edits: readonly HeaderEdit[] = []): HeaderEdit[] {
  return edits.map((edit) => (edit.action === 'remove' ? edit : { ...edit, value: withGroupsOf(path, edit.value) }));
}

function viaClusterIp(
  { read, references }: PolicyScope,
  backend: Backend,
): { place: string; target: Backend['target'] } {
  const [service = '', port = ''] = placeOf(backend).split(':');
  const query = { service, port, onlyByNumber: true, viaClusterIp: true } as const;
  const resolution = backend.target.kind === 'pods' ? resolveService(read, references, query) : undefined;
  return resolution && 'place' in resolution ? resolution : { place: placeOf(backend), target: backend.target };
}

function balancingFor(
  { loadBalancing, sessionAffinity }: PolicyParts,
  { kind }: Backend['target'],
): Partial<BackendSettings> {
  if (sessionAffinity) return { balancing: sessionAffinity.mode === 'hash' ? 'hash' : 'round-robin' };
  if (!loadBalancing) return {};
  // Addresses from DNS cannot be grouped, so the hash's own `spread` does the work there.
  const groupSize = kind === 'pods' ? loadBalancing.hash?.spread : undefined;
  return groupSize ? { balancing: 'round-robin', groupSize } : { balancing: loadBalancing.algorithm };
}

function backendWith(scope: PolicyScope, parts: PolicyParts, backend: Backend): Backend {
  const { place, target } = parts.loadBalancing?.viaClusterIp
    ? viaClusterIp(scope, backend)
    : { ...backend, place: placeOf(backend) };
  // TLS that the backend has already is its Service's owner's wish, and may check more than the policy's would.
  const added = backend.settings.tls ? undefined : parts.backendTLS;
  const { circuitLimits } = parts;
  const healthCheck = mayHaveSeveralPods(target) ? parts.healthCheck : undefined;
  const protocol = parts.backendConnections?.protocol ?? backend.settings.protocol;
  const settings: BackendSettings = {
    ...backend.settings,
    ...balancingFor(parts, target),
    ...parts.timeouts?.ofBackend,
    ...parts.backendConnections,
    ...parts.ejection,
    ...(healthCheck && { healthCheck: healthCheckFor(healthCheck, protocol) }),
    ...(circuitLimits && { circuitLimits }),
    ...(added && { tls: added.tls }),
  };
  if (target === backend.target && equal(settings, backend.settings)) return backend;
  // Its old id stands for the certificates or the labels that had set it apart.
  const variant = backend.settings.tls || backend.labels ? backend.id : added?.secret;
  const changed = makeBackend(place, backend.label, target, settings, variant);
  return backend.labels && changed.id !== place ? { ...changed, labels: backend.labels } : changed;
}

function shareWith(scope: PolicyScope, parts: PolicyParts, share: Share): Share {
  const backend = backendWith(scope, parts, share.backend);
  return { ...share, backend, ...(parts.sessionAffinity && { affinityTag: affinityTag(placeOf(backend)) }) };
}

function forwardWith(scope: PolicyScope, parts: PolicyParts, path: PathMatch, forward: Forward): Forward {
  const { rewrite, retries, sessionAffinity, loadBalancing, mirror, responseRewrites, responseRate } = parts;
  // Only a rule's own `retry` has a backoff.
  const hasOwnRetries = forward.retries.backoffSeconds !== undefined;
  return {
    ...forward,
    shares: forward.shares.map((share) => shareWith(scope, parts, share)),
    requestHeaders: [...forward.requestHeaders, ...editsFor(path, parts.requestHeaders)],
    ...parts.timeouts?.ofRoute,
    ...(retries && !hasOwnRetries && { retries }),
    ...(rewrite?.rewrite && { rewrite: { ...rewrite.rewrite, path: urlFor(path, rewrite.rewrite.path) } }),
    ...(rewrite?.authority && { authority: withGroupsOf(path, rewrite.authority) }),
    ...(loadBalancing && { hash: loadBalancing.hash }),
    ...(sessionAffinity && {
      hash: undefined,
      affinity: { ...sessionAffinity, tracksSide: sessionAffinity.tracksSide || forward.shares.length > 1 },
    }),
    ...(mirror && { mirrors: [...(forward.mirrors ?? []), mirror] }),
    ...(responseRewrites && { responseRewrites }),
    ...(responseRate && { responseKibPerSecond: responseRate }),
  };
}

/** What the policies answer in place of a rule's backends, if they do. */
export function policyReplyFor(
  { settings: { respond, conditions } }: CombinedPolicies,
  match: PathMatch,
): Reply | undefined {
  const path = groupsSourceOf(match, conditions);
  const { location, body } = respond ?? {};
  return (
    respond && { ...respond, location: location && urlFor(path, location), body: body && withGroupsOf(path, body) }
  );
}

function withBodyHandling({ traits }: PolicyScope, { requestBody }: PolicyParts, route: Route): Route {
  if (!requestBody) return route;
  const { bufferBody: _buffers, streamsBody: _streams, action, ...rest } = route;
  const unheld = action.kind === 'forward' ? { ...action, spoolsBody: undefined } : action;
  return {
    ...rest,
    maxBodyBytes: requestBody.limit,
    ...bodyHoldingOf(requestBody, unheld, traits.addsLengthUpToBytes),
  };
}

export function withPolicySettings(
  scope: PolicyScope,
  { settings: parts, applied }: CombinedPolicies,
  route: Route,
): Route {
  const { action } = route;
  const path = groupsSourceOf(route.path, parts.conditions);
  const { clientAddress, headerNames, errorPages, strictTransportSecurity: hsts } = parts;
  const { accessLog, tracing, spanName } = parts.observability ?? {};
  return withBodyHandling(scope, parts, {
    ...route,
    policies: applied,
    action: action.kind === 'forward' ? forwardWith(scope, parts, path, action) : action,
    responseHeaders: [...route.responseHeaders, ...editsFor(path, parts.responseHeaders)],
    ...(hsts !== undefined && { hsts }),
    ...(clientAddress && { clientSource: clientAddress }),
    ...(headerNames && { tolerates: { ...route.tolerates, names: headerNames } }),
    ...(errorPages && { errorPages }),
    ...(accessLog !== undefined && { unlogged: accessLog ? undefined : true }),
    ...((tracing ?? spanName) !== undefined && { tracing: { enabled: tracing ?? true, operation: spanName } }),
  });
}

/** Before a route that shares its requests out, one for each backend that an affinity cookie may name. */
export function withPinnedSides(route: Route): Route[] {
  const { action } = route;
  if (action.kind !== 'forward' || !action.affinity || action.shares.length < 2) return [route];
  const { affinity } = action;
  const pinned = action.shares.flatMap((share): Route | [] => {
    if (share.affinityTag === undefined) return [];
    const forward = { ...action, shares: [{ ...share, weight: 1 }], cause: 'the affinity cookie names this side' };
    return { ...route, when: [...route.when, pinnedTo(affinity, share.affinityTag)], action: forward };
  });
  return [...pinned, route];
}
