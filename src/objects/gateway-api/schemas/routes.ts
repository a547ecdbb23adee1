// The specs of the five kinds of route.
import * as z from 'zod';
import { ipFamily } from '../../schemas/fields.ts';
import { closedObject, isNot } from '../../schemas/validate.ts';
import type { RouteFilter, RouteRule, RouteSpec } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import { constraint, distinctNames, filledList, listUpTo } from './constraints.ts';
import { grpcFiltersSchema, httpFiltersSchema } from './filters.ts';
import { grpcMatchSchema, httpMatchSchema } from './matches.ts';
import { sectionName, wildcardHostname } from './names.ts';
import { backendRefFields, parentRefsSchema, serviceHasPort } from './references.ts';
import { retrySchema, timeoutsSchema } from './timing.ts';

const MAX_MATCHES = 128;

function checkMatchCount(rules: RouteRule[], fault: ReportFault): void {
  const count = rules.flatMap(({ matches = [] }) => matches).length;
  if (count > MAX_MATCHES)
    fault([], `has ${count} matches in all. Split the route, so that each has at most ${MAX_MATCHES}.`);
}

function checkRedirect({ filters = [], backendRefs = [] }: RouteRule, fault: ReportFault): void {
  if (backendRefs.length > 0 && filters.some((filter) => filter.requestRedirect)) {
    fault(['backendRefs'], 'does not go with a RequestRedirect filter. Remove one of them.');
  }
}

function checkPrefixReplacement({ matches = [], filters = [], backendRefs = [] }: RouteRule, fault: ReportFault): void {
  if (matches.length === 1 && matches[0]?.path?.type === 'PathPrefix') return;
  const replacesPrefixBy = (field: 'requestRedirect' | 'urlRewrite'): boolean => {
    const replaces = (filter: RouteFilter): boolean => filter[field]?.path?.type === 'ReplacePrefixMatch';
    // The API server lets it pass if several backends do so.
    return filters.some(replaces) || backendRefs.filter((backend) => backend.filters?.some(replaces)).length === 1;
  };
  if (replacesPrefixBy('requestRedirect') || replacesPrefixBy('urlRewrite')) {
    fault(['matches'], 'must be a single PathPrefix match for ReplacePrefixMatch. Give each prefix a rule of its own.');
  }
}

/** What the rules of HTTPRoutes and GRPCRoutes have in common. */
function requestRuleFields(filters: z.ZodType<RouteFilter[]>) {
  const backend = closedObject({ ...backendRefFields(), filters: filters.optional() }).check(serviceHasPort);
  return { name: sectionName.optional(), filters: filters.optional(), backendRefs: listUpTo(16, backend).optional() };
}

function requestRouteFields() {
  return { parentRefs: parentRefsSchema().optional(), hostnames: listUpTo(16, wildcardHostname).optional() };
}

export function httpRouteSpecSchema(): z.ZodType<RouteSpec> {
  const rule = closedObject({
    ...requestRuleFields(httpFiltersSchema()),
    matches: listUpTo(64, httpMatchSchema()).prefault([{}]),
    timeouts: timeoutsSchema().optional(),
    retry: retrySchema().optional(),
  }).check(constraint(checkRedirect), constraint(checkPrefixReplacement));
  const rules = filledList(16, rule).check(distinctNames(), constraint(checkMatchCount));
  return closedObject({ ...requestRouteFields(), rules: rules.prefault([{}]) });
}

export function grpcRouteSpecSchema(): z.ZodType<RouteSpec> {
  const rule = closedObject({
    ...requestRuleFields(grpcFiltersSchema()),
    matches: listUpTo(64, grpcMatchSchema()).optional(),
  });
  const rules = listUpTo(16, rule).check(distinctNames(), constraint(checkMatchCount));
  return closedObject({ ...requestRouteFields(), rules: rules.optional() });
}

function streamRouteFields() {
  const backend = closedObject(backendRefFields()).check(serviceHasPort);
  const rule = closedObject({ name: sectionName.optional(), backendRefs: filledList(16, backend) });
  return {
    parentRefs: parentRefsSchema().optional(),
    rules: z.array(rule).length(1, 'must have exactly one rule. List all the backends in it.'),
  };
}

/** Of a TCPRoute or a UDPRoute. */
export function streamRouteSpecSchema(): z.ZodType<RouteSpec> {
  return closedObject(streamRouteFields());
}

export function tlsRouteSpecSchema(): z.ZodType<RouteSpec> {
  const hostname = wildcardHostname.refine(
    (name) => ipFamily(name) === 0,
    isNot('a name that TLS clients can ask for', 'Use a DNS name instead of an IP address.'),
  );
  return closedObject({ ...streamRouteFields(), hostnames: filledList(1024, hostname) });
}
