import type { Access, AddressRule, BasicAuth, Cidr, ExternalAuth, RateLimit } from '../../model/access.ts';
import type { Route } from '../../model/route.ts';
import { describeRange, rangeHolding } from './addresses.ts';
import type { Check, ReplyOutcome } from './explanation.ts';
import { authUrlOf, describeRate } from './summaries.ts';
import type { TracedRequest } from './traced-request.ts';

export interface GuardResults {
  checks: Check[];
  refusal?: ReplyOutcome;
}

const REFUSALS: Partial<Record<Check['kind'], number>> = { 'body-size': 413, 'basic-auth': 401 };
const FORBIDDEN = 403;

const hasFailed = (check: Check): boolean => check.result === 'failed';

function bodySize({ maxBodyBytes }: Route, request: TracedRequest): Check | undefined {
  const limit = maxBodyBytes ?? request.http.defaultMaxBodyBytes;
  const length = Number(request.header('content-length'));
  if (limit === 0 || !(length > 0)) return undefined;
  const fits = length <= limit;
  const detail = `the body of ${length} bytes is ${fits ? 'within' : 'over'} the limit of ${limit}`;
  return { kind: 'body-size', result: fits ? 'passed' : 'failed', detail };
}

function rate(limit: RateLimit, client: string): Check {
  const kind = 'rate-limit';
  if (rangeHolding(limit.exempt, client)) return { kind, result: 'passed', detail: `${client} has no rate limit` };
  return { kind, result: 'assumed', detail: `the client stays within ${describeRate(limit)}; else ${limit.status}` };
}

function blocked(ranges: Cidr[], client: string): Check {
  const kind = 'blocked-addresses';
  const range = rangeHolding(ranges, client);
  if (!range) return { kind, result: 'passed', detail: `${client} is in no blocked range` };
  return { kind, result: 'failed', detail: `${client} is in the blocked range ${describeRange(range)}` };
}

function addresses(rules: AddressRule[], client: string, mustBeAllowed: boolean): Check {
  const kind = 'addresses';
  for (const { allow, ranges } of rules) {
    const result = allow ? 'passed' : 'failed';
    if (ranges === 'all') return { kind, result, detail: `${client} is in no ${allow ? 'denied' : 'allowed'} range` };
    const range = rangeHolding(ranges, client);
    if (!range) continue;
    return {
      kind,
      result,
      detail: `${client} is in the ${allow ? 'allowed' : 'denied'} range ${describeRange(range)}`,
    };
  }
  if (mustBeAllowed) return { kind, result: 'failed', detail: `${client} is in no allowed range` };
  return { kind, result: 'passed', detail: `${client} is in no denied range` };
}

/** The password file is never read: whoever can ask for an explanation could otherwise try passwords. */
function basic({ realm }: BasicAuth, request: TracedRequest): Check {
  const subject = realm === '' ? 'basic auth' : `basic auth for ${JSON.stringify(realm)}`;
  if (request.user === undefined) {
    return { kind: 'basic-auth', result: 'failed', detail: `${subject} needs a password, and the request has none` };
  }
  return { kind: 'basic-auth', result: 'assumed', detail: `${subject} accepts the password; else 401` };
}

function external(auth: ExternalAuth, { signIn }: Access): Check {
  const otherwise = signIn ? 'a redirect to sign in, 403 or 500' : '401, 403 or 500';
  const detail = `${auth.method} ${authUrlOf(auth)} admits the request; else ${otherwise}`;
  return { kind: 'external-auth', result: 'assumed', detail };
}

function upTo(checks: (Check | undefined)[], isLast: (check: Check) => boolean): Check[] {
  const made = checks.filter((check) => check !== undefined);
  const last = made.findIndex(isLast);
  return last < 0 ? made : made.slice(0, last + 1);
}

/** The checks that the request meets. If the last has failed, it is refused. */
function checksOf(route: Route, request: TracedRequest): Check[] {
  const { rateLimit, access = {} } = route;
  const client = request.fact('clientAddress');
  const first = upTo(
    [bodySize(route, request), rateLimit && rate(rateLimit, client), access.blocked && blocked(access.blocked, client)],
    hasFailed,
  );
  if (first.some(hasFailed)) return first;
  const others = [
    access.addresses && addresses(access.addresses, client, access.anyOf === true),
    access.basic && basic(access.basic, request),
    access.external && external(access.external, access),
  ];
  return [...first, ...upTo(others, access.anyOf ? (check) => !hasFailed(check) : hasFailed)];
}

/** Whether the address rules let nobody in, as after a snippet's `deny all`. */
export function refusesEveryone({ access }: Route): boolean {
  if (!access?.addresses || (access.anyOf && (access.basic || access.external))) return false;
  const decisive = access.addresses.find(({ allow, ranges }) => allow || ranges === 'all');
  return decisive?.allow === false;
}

export function passGuards(route: Route, request: TracedRequest): GuardResults {
  const checks = checksOf(route, request);
  const last = checks.at(-1);
  if (!last || !hasFailed(last)) return { checks };
  const refusal: ReplyOutcome = { kind: 'reply', status: REFUSALS[last.kind] ?? FORBIDDEN, cause: last.detail };
  const signIn = refusal.status === 401 ? route.access?.signIn : undefined;
  return { checks, refusal: signIn ? { ...refusal, status: 302, location: request.fill(signIn, route) } : refusal };
}
