// A rule's matches, as the model's paths and conditions.

import type { Condition, PathMatch, Test } from '../../model/route.ts';
import { EVERY_PATH } from '../../model/route.ts';
import type { RouteMatchSpec, ValueMatch } from '../../objects/gateway-api/types.ts';
import { quote, RegexError } from '../../regex/tokens.ts';
import { type RegexOptions, type TranslatedRegex, translateRegex } from '../../regex/translate.ts';
import { searchFormOf } from '../../regex/whole.ts';
import { constraintConditions, regexConditions } from '../../route-parts/conditions.ts';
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

function checkedRegex(regex: string, field: string, options: RegexOptions): TranslatedRegex {
  try {
    return translateRegex(regex, options);
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    throw new InvalidRule(field, `The regular expression ${error.message}.`, "Write it in RE2's syntax.");
  }
}

/** A regex must match the whole value. It must also stand alone, or it could reach out of a group that is put around it. */
function wholeRegex(regex: string, field: string, forPath = false): TranslatedRegex {
  // A look-ahead can be tested only at a fixed distance from the start.
  checkedRegex(/\(\?[=!]/.test(regex) ? `^${regex}` : regex, field, { forPath });
  const { sought, ignoreCase } = searchFormOf(regex);
  return checkedRegex(sought, field, { forPath, ignoreCase });
}

/** The proxy compares a query's values as they are sent, so one that a client may escape is matched in either spelling. */
function exactTest(fact: 'header' | 'queryParameter', value: string): Test {
  if (fact === 'header' || /^[\w.~%-]*$/.test(value)) return { equals: value };
  const spelt = value.replace(/[^\w~%-]/gu, (character) => {
    const escaped = Buffer.from(character).toString('hex').replace(/../g, '%$&');
    return `(?:${character === ' ' ? '\\+' : quote(character)}|(?i:${escaped}))`;
  });
  return { matches: { source: `^${spelt}$` } };
}

function regexMatchOf(
  subject: { fact: 'header' | 'queryParameter'; name: string },
  regex: string,
  field: string,
): Condition[] {
  const translated = wholeRegex(regex, field);
  // The model takes an absent header for an empty one, which a regex may match.
  if (subject.fact === 'header') return [{ subject, test: { present: true } }, ...regexConditions(subject, translated)];
  if (translated.constraints.length === 0) return regexConditions(subject, translated);
  throw new InvalidRule(field, 'The regular expression uses a look-around.', "Write it in RE2's syntax.");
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
    const exactly = (): Condition[] => [{ subject, test: exactTest(fact, value.toWellFormed()) }];
    byName.set(name, type === EXACT ? exactly() : regexMatchOf(subject, value, `${field}[${at}].value`));
  }
  return { when: [...byName.values()].flat(), count: byName.size };
}

const PATH_TYPES = ['PathPrefix', REGEX, EXACT];

/** `when` stands for the look-arounds of a regex. */
type BuiltPath = Pick<BuiltMatch, 'path' | 'when'>;

function regexPathOf(written: string, field: string): BuiltPath {
  const { pattern, constraints } = wholeRegex(written, field, true);
  return { path: { kind: 'pattern', pattern, written }, when: constraintConditions({ fact: 'path' }, constraints) };
}

function plainPathOf({ type, value }: NonNullable<RouteMatchSpec['path']>, field: string): PathMatch {
  if (!PATH_TYPES.includes(type)) throw unknownValue(`${field}.type`, type, PATH_TYPES);
  const normal = normalisePath(value);
  if ('fault' in normal)
    throw new InvalidRule(`${field}.value`, `No request can match: ${normal.fault}.`, 'Correct it.');
  if (type === EXACT) return { kind: 'exact', path: normal.path };
  return normal.path === '/' ? EVERY_PATH : { kind: 'segments', path: normal.path.replace(/\/$/, '') };
}

export function httpMatchOf(match: RouteMatchSpec, field: string): BuiltMatch {
  const { path: written = { type: 'PathPrefix', value: '/' }, method } = match;
  const { path, when } =
    written.type === REGEX
      ? regexPathOf(written.value, `${field}.path.value`)
      : { path: plainPathOf(written, `${field}.path`), when: [] };
  const methods: Condition[] =
    typeof method === 'string' ? [{ subject: { fact: 'method' }, test: { equals: method } }] : [];
  const headers = valueConditions('header', match.headers ?? [], `${field}.headers`);
  const query = valueConditions('queryParameter', match.queryParams ?? [], `${field}.queryParams`);
  const length = path.kind === 'pattern' ? Buffer.byteLength(searchFormOf(written.value).core) : path.path.length;
  return {
    path,
    when: [...when, ...methods, ...headers.when, ...query.when],
    specificity: [PATH_TYPES.indexOf(written.type), length, methods.length, headers.count, query.count],
  };
}

type MethodMatch = Exclude<RouteMatchSpec['method'], string | undefined>;

function grpcPathOf({ type, service, method }: MethodMatch, field: string): BuiltPath {
  if (type !== EXACT && type !== REGEX) throw unknownValue(`${field}.type`, type, [EXACT, REGEX]);
  if (type === EXACT && service) {
    const path: PathMatch = method
      ? { kind: 'exact', path: `/${service}/${method}` }
      : { kind: 'segments', path: `/${service}` };
    return { path, when: [] };
  }
  const part = (name: string, text: string | undefined): string => {
    if (!text) return '[^/]+';
    if (type === EXACT) return quote(text);
    checkedRegex(text, `${field}.${name}`, { forPath: true });
    // The part is matched whole anyway, and its own anchors would stand in the middle of the path.
    return `(?:${text.replace(/^\^|(?<!\\)\$$/g, '')})`;
  };
  const written = `/${part('service', service)}/${part('method', method)}`;
  return regexPathOf(written, field);
}

/** So a GRPCRoute and an HTTPRoute can share a hostname, and each gets only its own requests. */
export const IS_GRPC_REQUEST: Condition = {
  subject: { fact: 'header', name: 'content-type' },
  test: { matches: { source: '^application/grpc' } },
};

export function grpcMatchOf({ method, headers = [] }: RouteMatchSpec, field: string): BuiltMatch {
  const named = typeof method === 'object' ? method : undefined;
  const { when, count } = valueConditions('header', headers, `${field}.headers`);
  const called = named ? grpcPathOf(named, `${field}.method`) : { path: EVERY_PATH, when: [] };
  return {
    path: called.path,
    when: [IS_GRPC_REQUEST, ...called.when, ...when],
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
