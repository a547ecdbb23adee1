// What a list of filters does to a request, gathered in their order.

import type { HeaderEdit } from '../../model/headers.ts';
import type { ObjectRef } from '../../model/owner.ts';
import type { Mirror, PathMatch, Rewrite } from '../../model/route.ts';
import type { CorsFilter, RouteFilter } from '../../objects/gateway-api/types.ts';
import { objectKey, splitKey } from '../../objects/keys.ts';
import { POLICY_GROUP, ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
import { describeKind } from '../certificates.ts';
import type { GatewayFault } from '../faults.ts';
import type { Traffic } from '../routes/backends.ts';
import { InvalidRule, type RuleContext } from '../routes/context.ts';
import { checkedCors } from './cors.ts';
import { headerEditsOf, withoutHost } from './headers.ts';
import { mirrorOf } from './mirror.ts';
import { modifiedPath } from './paths.ts';
import { type RedirectFilter, redirectOf } from './redirect.ts';

export interface FilterEffects {
  requestHeaders: readonly HeaderEdit[];
  responseHeaders: readonly HeaderEdit[];
  mirrors: readonly Mirror[];
  authority?: string;
  rewrite?: Rewrite;
  redirect?: RedirectFilter;
  cors?: CorsFilter;
  /** The RoutePolicies that they name. */
  policies: readonly { key: string; field: string }[];
  /** A filter that cannot be found may be a guard, so the requests get an error. */
  missing?: GatewayFault;
}

export const NO_FILTER_EFFECTS: FilterEffects = { requestHeaders: [], responseHeaders: [], mirrors: [], policies: [] };

/** What the filters of one match work with. */
export interface FilterScope {
  context: RuleContext;
  traffic: Traffic;
  path: PathMatch;
}

/** The key of the RoutePolicy that the filter names, if it does. */
export function policyNamedBy(route: ObjectRef, { extensionRef: named }: RouteFilter): string | undefined {
  return named?.group === POLICY_GROUP && named.kind === ROUTE_POLICY
    ? objectKey(splitKey(route.key)[0], named.name)
    : undefined;
}

function changesOf(
  { context, traffic, path }: FilterScope,
  before: FilterEffects,
  filter: RouteFilter,
  field: string,
): Partial<FilterEffects> {
  const { requestHeaderModifier, responseHeaderModifier, urlRewrite, requestRedirect, requestMirror } = filter;
  if (requestHeaderModifier) {
    const own = `${field}.requestHeaderModifier`;
    const { rest, host = before.authority } = withoutHost(requestHeaderModifier, own);
    return { requestHeaders: [...before.requestHeaders, ...headerEditsOf(rest, own)], authority: host };
  }
  if (responseHeaderModifier) {
    const edits = headerEditsOf(responseHeaderModifier, `${field}.responseHeaderModifier`);
    return { responseHeaders: [...before.responseHeaders, ...edits] };
  }
  if (urlRewrite) {
    const rewritten = urlRewrite.path && modifiedPath(urlRewrite.path, path, `${field}.urlRewrite.path`);
    return {
      authority: urlRewrite.hostname ?? before.authority,
      rewrite: rewritten ? { path: rewritten } : before.rewrite,
    };
  }
  if (requestRedirect) {
    return { redirect: redirectOf(requestRedirect, path, context, `${field}.requestRedirect`) };
  }
  if (requestMirror) {
    return { mirrors: [...before.mirrors, ...mirrorOf(context, requestMirror, traffic, `${field}.requestMirror`)] };
  }
  if (filter.cors) return { cors: checkedCors(filter.cors, `${field}.cors`) };
  if (!filter.extensionRef) {
    throw new InvalidRule(`${field}.type`, `Portico has no filter of the type ${filter.type}.`, 'Remove it.');
  }
  const key = policyNamedBy(context.route, filter);
  if (key) return { policies: [...before.policies, { key, field: `${field}.extensionRef` }] };
  const missing: GatewayFault = {
    reason: 'InvalidKind',
    field: `${field}.extensionRef`,
    message: `Portico has no filter of the kind ${describeKind(filter.extensionRef)}, so the requests get an error.`,
    fix: `Name a ${ROUTE_POLICY} of ${POLICY_GROUP}, or remove it.`,
  };
  context.findings.unresolved.push(missing);
  return { missing };
}

/** `before` holds what the rule's filters do, when these are a backend's. */
export function applyFilters(
  scope: FilterScope,
  before: FilterEffects,
  filters: readonly RouteFilter[] = [],
  field: string,
): FilterEffects {
  let effects = before;
  for (const [at, filter] of filters.entries()) {
    effects = { ...effects, ...changesOf(scope, effects, filter, `${field}.filters[${at}]`) };
  }
  return effects;
}
