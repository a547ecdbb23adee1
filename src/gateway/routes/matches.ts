// A rule's matches, as the model's paths and conditions.

import type { Condition, PathMatch, Test } from '../../model/route.ts';
import { EVERY_PATH } from '../../model/route.ts';
import type { RouteMatchSpec, ValueMatch } from '../../objects/gateway-api/types.ts';
import type { Pattern } from '../../regex/pattern.ts';
import { RegexError } from '../../regex/tokens.ts';
import { translateRegex } from '../../regex/translate.ts';
import { normalisePath } from '../../support/url-paths.ts';
import { InvalidRule, unknownValue } from './context.ts';

export interface BuiltMatch {
  path: PathMatch;
  when: Condition[];
  /** Compared from the left. The match with the greater number takes a request that both could. */
  specificity: number[];
}

const EXACT = 'Exact';
const REGEX = 'RegularExpression';

export function quoteRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Throws unless the regex can stand alone, so that it cannot reach out of a group that is put around it. */
function checkedRegex(regex: string, field: string, forPath: boolean): Pattern {
  const fix = "Write it in RE2's syntax.";
  try {
    const { pattern, constraints } = translateRegex(regex, { forPath });
    if (constraints.length > 0) throw new RegexError('uses a look-around');
    return pattern;
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    throw new InvalidRule(field, `The regular expression ${error.message}.`, fix);
  }
}

/** A regex must match the whole value. */
function wholePattern(regex: string, field: string, forPath = false): Pattern {
  checkedRegex(regex, field, forPath);
  return checkedRegex(`^(?:${regex})\\z`, field, forPath);
}

/** The proxy compares a query's values as they are sent, so one that a client may escape is matched in either spelling. */
function exactTest(fact: 'header' | 'queryParameter', value: string): Test {
  if (fact === 'header' || /^[\w.~%-]*$/.test(value)) return { equals: value };
  const spelt = value.replace(/[^\w~%-]/gu, (character) => {
    const escaped = Buffer.from(character).toString('hex').replace(/../g, '%$&');
    return `(?:${character === ' ' ? '\\+' : quoteRegex(character)}|(?i:${escaped}))`;
  });
  return { matches: { source: `^${spelt}$` } };
}

function valueConditions(
  fact: 'header' | 'queryParameter',
  matches: readonly ValueMatch[],
  field: string,
): { when: Condition[]; count: number } {
  const byName = new Map<string, Condition[]>();
  for (const [at, { type, name: written, value }] of matches.entries()) {
    const name = fact === 'header' ? written.toLowerCase() : written;
    if (byName.has(name)) continue;
    if (type !== EXACT && type !== REGEX) throw unknownValue(`${field}[${at}].type`, type, [EXACT, REGEX]);
    const subject = { fact, name };
    const test =
      type === EXACT
        ? exactTest(fact, value.toWellFormed())
        : { matches: wholePattern(value, `${field}[${at}].value`) };
    // The model takes an absent header for an empty one, which a regex may match.
    const mustExist = fact === 'header' && type === REGEX ? [{ subject, test: { present: true } } as const] : [];
    byName.set(name, [...mustExist, { subject, test }]);
  }
  return { when: [...byName.values()].flat(), count: byName.size };
}

const PATH_TYPES = ['PathPrefix', REGEX, EXACT];

function pathMatchOf({ type, value }: NonNullable<RouteMatchSpec['path']>, field: string): PathMatch {
  if (!PATH_TYPES.includes(type)) throw unknownValue(`${field}.type`, type, PATH_TYPES);
  if (type === REGEX) return { kind: 'pattern', pattern: wholePattern(value, `${field}.value`, true), written: value };
  const normal = normalisePath(value);
  if ('fault' in normal)
    throw new InvalidRule(`${field}.value`, `No request can match: ${normal.fault}.`, 'Correct it.');
  if (type === EXACT) return { kind: 'exact', path: normal.path };
  return normal.path === '/' ? EVERY_PATH : { kind: 'segments', path: normal.path.replace(/\/$/, '') };
}

export function httpMatchOf(match: RouteMatchSpec, field: string): BuiltMatch {
  const { path: written = { type: 'PathPrefix', value: '/' }, method } = match;
  const path = pathMatchOf(written, `${field}.path`);
  const methods: Condition[] =
    typeof method === 'string' ? [{ subject: { fact: 'method' }, test: { equals: method } }] : [];
  const headers = valueConditions('header', match.headers ?? [], `${field}.headers`);
  const query = valueConditions('queryParameter', match.queryParams ?? [], `${field}.queryParams`);
  const length = path.kind === 'pattern' ? written.value.length : path.path.length;
  return {
    path,
    when: [...methods, ...headers.when, ...query.when],
    specificity: [PATH_TYPES.indexOf(written.type), length, methods.length, headers.count, query.count],
  };
}

type MethodMatch = Exclude<RouteMatchSpec['method'], string | undefined>;

function grpcPathOf({ type, service, method }: MethodMatch, field: string): PathMatch {
  if (type !== EXACT && type !== REGEX) throw unknownValue(`${field}.type`, type, [EXACT, REGEX]);
  if (type === EXACT && service) {
    return method ? { kind: 'exact', path: `/${service}/${method}` } : { kind: 'segments', path: `/${service}` };
  }
  const part = (name: string, text: string | undefined): string => {
    if (!text) return '[^/]+';
    if (type === EXACT) return quoteRegex(text);
    checkedRegex(text, `${field}.${name}`, true);
    // The part is matched whole anyway, and its own anchors would stand in the middle of the path.
    return `(?:${text.replace(/^\^|(?<!\\)\$$/g, '')})`;
  };
  const written = `/${part('service', service)}/${part('method', method)}`;
  return { kind: 'pattern', pattern: wholePattern(written, field, true), written };
}

/** So a GRPCRoute and an HTTPRoute can share a hostname, and each gets only its own requests. */
export const IS_GRPC_REQUEST: Condition = {
  subject: { fact: 'header', name: 'content-type' },
  test: { matches: { source: '^application/grpc' } },
};

export function grpcMatchOf({ method, headers = [] }: RouteMatchSpec, field: string): BuiltMatch {
  const named = typeof method === 'object' ? method : undefined;
  const { when, count } = valueConditions('header', headers, `${field}.headers`);
  return {
    path: named ? grpcPathOf(named, `${field}.method`) : EVERY_PATH,
    when: [IS_GRPC_REQUEST, ...when],
    // It comes before every match of an HTTPRoute.
    specificity: [PATH_TYPES.length, named?.service?.length ?? 0, named?.method?.length ?? 0, count],
  };
}

export function bySpecificity(left: Pick<BuiltMatch, 'specificity'>, right: Pick<BuiltMatch, 'specificity'>): number {
  for (const [at, number] of left.specificity.entries()) {
    const other = right.specificity[at] ?? 0;
    if (number !== other) return other - number;
  }
  return 0;
}
