// The filters of an HTTPRoute or a GRPCRoute.
import * as z from 'zod';
import { enumField, port } from '../../schemas/fields.ts';
import { closedObject, isNot } from '../../schemas/validate.ts';
import type { CorsFilter, HeaderModifier, PathModifier, RequestMirror, RouteFilter } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import {
  constraint,
  distinct,
  distinctNames,
  distinctValues,
  fieldOfType,
  filledText,
  integerFrom,
  listUpTo,
  textLike,
  textUpTo,
} from './constraints.ts';
import { MATCHABLE_METHODS } from './matches.ts';
import { exactHostname, fieldToken } from './names.ts';
import { LOCAL_REFERENCE_FIELDS, serviceHasPort, serviceRefFields } from './references.ts';

/** The field that holds the settings of each type of filter. */
const GRPC_FILTER_FIELDS = {
  RequestHeaderModifier: 'requestHeaderModifier',
  ResponseHeaderModifier: 'responseHeaderModifier',
  RequestMirror: 'requestMirror',
  ExtensionRef: 'extensionRef',
} as const;

const HTTP_FILTER_FIELDS = {
  ...GRPC_FILTER_FIELDS,
  RequestRedirect: 'requestRedirect',
  URLRewrite: 'urlRewrite',
  CORS: 'cors',
} as const;

const REPEATABLE = ['RequestMirror', 'ExtensionRef'];
const REDIRECT_CODES = [301, 302, 303, 307, 308];
const ORIGIN = /^(?:\*|https?:\/\/(?:\*|(?:\*\.)?(?:[-a-zA-Z0-9]+\.)*[-a-zA-Z0-9]+)(?::\d{1,5})?)$/;

function headerModifier(): z.ZodType<HeaderModifier> {
  const headers = listUpTo(16, closedObject({ name: fieldToken, value: filledText(4096) })).check(distinctNames());
  const names = listUpTo(16, z.string()).check(distinctValues());
  return closedObject({ set: headers.optional(), add: headers.optional(), remove: names.optional() });
}

function checkShare({ percent, fraction }: RequestMirror, fault: ReportFault): void {
  if (!fraction) return;
  if (percent !== undefined) fault([], 'has both "percent" and "fraction". Remove one.');
  if (fraction.numerator > fraction.denominator) {
    fault(['fraction', 'numerator'], `is more than the denominator. Use at most ${fraction.denominator}.`);
  }
}

function requestMirror(): z.ZodType<RequestMirror> {
  return closedObject({
    backendRef: closedObject(serviceRefFields()).check(serviceHasPort),
    percent: integerFrom(0, 100).optional(),
    fraction: closedObject({ numerator: integerFrom(0), denominator: integerFrom(1).default(100) }).optional(),
  }).check(constraint(checkShare));
}

function pathModifier(): z.ZodType<PathModifier> {
  const path = textUpTo(1024).optional();
  return closedObject({
    type: enumField('ReplaceFullPath', 'ReplacePrefixMatch'),
    replaceFullPath: path,
    replacePrefixMatch: path,
  }).check(fieldOfType<PathModifier>({ ReplaceFullPath: 'replaceFullPath', ReplacePrefixMatch: 'replacePrefixMatch' }));
}

function allowList(max: number, item: z.ZodType<string>): z.ZodType<string[]> {
  return listUpTo(max, item)
    .check(distinctValues())
    .refine((items) => items.length === 1 || !items.includes('*'), 'has "*" beside other items. Remove it, or them.');
}

function cors(): z.ZodType<CorsFilter> {
  const origin = textLike(ORIGIN, 253, 'an origin', 'Write it like https://example.com, without a path, or use "*".');
  return closedObject({
    allowOrigins: allowList(64, origin).optional(),
    allowMethods: allowList(9, enumField(...MATCHABLE_METHODS, '*')).optional(),
    allowHeaders: allowList(64, fieldToken).optional(),
    exposeHeaders: listUpTo(64, fieldToken).check(distinctValues()).optional(),
    allowCredentials: z.boolean().optional(),
    maxAge: integerFrom(1).default(5),
  });
}

function checkRedirectAndRewrite(filters: RouteFilter[], fault: ReportFault): void {
  if (filters.some((filter) => filter.requestRedirect) && filters.some((filter) => filter.urlRewrite)) {
    fault([], 'has both RequestRedirect and URLRewrite. Remove one.');
  }
}

function commonSettings() {
  const headers = headerModifier().optional();
  return {
    requestHeaderModifier: headers,
    responseHeaderModifier: headers,
    requestMirror: requestMirror().optional(),
    extensionRef: closedObject(LOCAL_REFERENCE_FIELDS).optional(),
  };
}

function filterList(
  filter: z.ZodType<RouteFilter>,
  fields: Record<string, keyof RouteFilter>,
): z.ZodType<RouteFilter[]> {
  return listUpTo(16, filter.check(fieldOfType<RouteFilter>(fields))).check(
    distinct<RouteFilter>('type', ({ type }) => (REPEATABLE.includes(type) ? undefined : type)),
    constraint(checkRedirectAndRewrite),
  );
}

export function grpcFiltersSchema(): z.ZodType<RouteFilter[]> {
  const filter = closedObject({ type: enumField(...Object.keys(GRPC_FILTER_FIELDS)), ...commonSettings() });
  return filterList(filter, GRPC_FILTER_FIELDS);
}

export function httpFiltersSchema(): z.ZodType<RouteFilter[]> {
  const target = { hostname: exactHostname.optional(), path: pathModifier().optional() };
  const notARedirect = isNot("a redirect's status", `Use one of ${REDIRECT_CODES.join(', ')}, without quotes.`);
  const redirect = closedObject({
    ...target,
    scheme: enumField('http', 'https').optional(),
    port: port.optional(),
    statusCode: z.literal(REDIRECT_CODES, notARedirect).default(302),
  });
  const filter = closedObject({
    type: enumField(...Object.keys(HTTP_FILTER_FIELDS)),
    ...commonSettings(),
    requestRedirect: redirect.optional(),
    urlRewrite: closedObject(target).optional(),
    cors: cors().optional(),
  });
  return filterList(filter, HTTP_FILTER_FIELDS);
}
