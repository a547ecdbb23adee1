// All that one route of the model does, as a rule's filters, backends and policy.

import { DEFAULT_MAX_BODY_BYTES } from '../../../ingress/features/body.ts';
import { hstsOf } from '../../../ingress/features/tls.ts';
import { removeHeader, setHeader } from '../../../model/headers.ts';
import type { ErrorPages, Route } from '../../../model/route.ts';
import type { PolicyField } from '../../../objects/route-policy/schema.ts';
import { bodyHoldingOf } from '../../../route-parts/body.ts';
import { equal } from '../../../support/equal.ts';
import { serviceRefTo } from './backends.ts';
import type { ListenerScheme } from './cases.ts';
import { clientCertificateOf } from './client-certificates.ts';
import { corsBehaviourOf, type RouteWithCors } from './cors.ts';
import type { Behaviour, RuleSource } from './draft.ts';
import { firewallFieldOf } from './firewall.ts';
import { forwardBehaviourOf } from './forwards.ts';
import { guardFieldsOf } from './guards.ts';
import { splitEdits } from './headers.ts';
import { replyBehaviourOf } from './replies.ts';
import { asHeaderChanges, asSize, withoutUndefined } from './values.ts';

function requestBodyOf({
  maxBodyBytes: limit = DEFAULT_MAX_BODY_BYTES,
  action,
  ...route
}: Route): PolicyField<'requestBody'> {
  const maxSize = asSize(limit);
  if (action.kind !== 'forward') return { maxSize, buffering: 'WithoutLength' };
  if (route.bufferBody) return { maxSize, buffering: 'Always' };
  const { spoolsBody, ...unheld } = action;
  const usual = bodyHoldingOf({ limit, holdsAll: false, addsLength: true }, unheld, DEFAULT_MAX_BODY_BYTES);
  const isUsual = usual.streamsBody === route.streamsBody && (usual.action !== unheld) === Boolean(spoolsBody);
  return { maxSize, buffering: isUsual ? 'WithoutLength' : 'Never' };
}

function errorPagesFieldOf(source: RuleSource, { path }: Route, pages: ErrorPages): PolicyField<'errorPages'> {
  return {
    statuses: pages.statuses,
    backendRef: pages.backend && serviceRefTo(source, pages.backend),
    onlyOwnErrors: pages.onlyOwnErrors || undefined,
    requestHeaders: asHeaderChanges(pages.headers, path),
  };
}

const WITHOUT_SERVER = removeHeader('server');

/** The defaults' policy removes Server and adds HSTS. Without policies, the filter does. */
function responseHeaders(
  source: RuleSource,
  route: Route,
  scheme: ListenerScheme,
): Pick<Behaviour, 'filters' | 'policy'> {
  const { isStandardOnly, settings, host } = source;
  const hsts = isStandardOnly && scheme === 'https' && host.serverName ? hstsOf(settings) : undefined;
  const edits = [...(hsts ? [setHeader('strict-transport-security', hsts)] : []), ...route.responseHeaders];
  const isServersOnlyEdit = edits.filter(({ name }) => name === 'server').length === 1;
  const byDefault = edits.filter((edit) => !isStandardOnly && isServersOnlyEdit && equal(edit, WITHOUT_SERVER));
  const { modifier, rest } = splitEdits(edits.filter((edit) => !byDefault.includes(edit)));
  return {
    filters: modifier ? [{ type: 'ResponseHeaderModifier', responseHeaderModifier: modifier }] : [],
    policy: { responseHeaders: asHeaderChanges([...byDefault, ...rest], route.path) },
  };
}

const HEADER_NAMES = { underscores: 'AllowUnderscores', any: 'AllowAny' } as const;

/** Throws `Inexpressible`. */
export function behaviourOf(source: RuleSource, route: RouteWithCors, scheme: ListenerScheme): Behaviour {
  const { action, path, errorPages, tolerates, unlogged, tracing } = route;
  const own =
    action.kind === 'forward' ? forwardBehaviourOf(source, route, action) : replyBehaviourOf(source, action, path);
  const headers = responseHeaders(source, route, scheme);
  const cors = route.hasCors && corsBehaviourOf(source);
  const observability = { accessLog: unlogged && false, tracing: tracing?.enabled, spanName: tracing?.operation };
  return withoutUndefined({
    filters: [...(cors?.filters ?? []), ...own.filters, ...headers.filters],
    backendRefs: own.backendRefs,
    policy: {
      clientCertificate: clientCertificateOf(source),
      ...guardFieldsOf(source, route),
      firewall: firewallFieldOf(route),
      headerNames: tolerates?.names && HEADER_NAMES[tolerates.names],
      requestBody: requestBodyOf(route),
      ...own.policy,
      ...cors?.policy,
      ...headers.policy,
      errorPages: errorPages && errorPagesFieldOf(source, route, errorPages),
      observability: unlogged || tracing ? observability : undefined,
    },
  });
}
