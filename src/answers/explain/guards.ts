import type { AddressRule, BasicAuth, Cidr, ExternalAuth, Login, RateLimit } from '../../model/access.ts';
import { type Firewall, mayBlock } from '../../model/firewall.ts';
import type { IdentityChecks } from '../../model/identity.ts';
import type { Route } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { describeRange, rangeHolding } from './addresses.ts';
import type { Check, ReplyOutcome } from './explanation.ts';
import { jwtCheck, signInResult } from './identity.ts';
import type { GuardSources } from './policies.ts';
import { authUrlOf, describeFirewall, describeRate } from './summaries.ts';
import type { TracedRequest } from './traced-request.ts';

export interface GuardResults {
  checks: Check[];
  refusal?: ReplyOutcome;
}

interface Stage {
  checks: Check[];
  /** Where its 401 is redirected to. */
  signIn?: Text;
  /** How it answers the request itself, whatever its last check says. */
  reply?: Pick<ReplyOutcome, 'status' | 'location'>;
}

const REFUSALS: Partial<Record<Check['kind'], number>> = { 'body-size': 413, jwt: 401, 'basic-auth': 401 };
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

function external(auth: ExternalAuth, { signIn }: Login): Check {
  const otherwise = signIn ? 'a redirect to sign in, 403 or 500' : '401, 403 or 500';
  const detail = `${auth.method} ${authUrlOf(auth)} admits the request; else ${otherwise}`;
  return { kind: 'external-auth', result: 'assumed', detail };
}

/** Only the firewall itself can run the rules. */
function inspection(firewall: Firewall): Check {
  const rules = `the firewall's ${describeFirewall(firewall)}`;
  if (!mayBlock(firewall)) return { kind: 'firewall', result: 'passed', detail: `${rules} log what they match` };
  return { kind: 'firewall', result: 'assumed', detail: `${rules} admit the request; else usually 403` };
}

function upTo(checks: (Check | undefined)[], isLast: (check: Check) => boolean): Check[] {
  const made = checks.filter((check) => check !== undefined);
  const last = made.findIndex(isLast);
  return last < 0 ? made : made.slice(0, last + 1);
}

function loginChecks(login: Login, request: TracedRequest, sources: GuardSources): (Check | undefined)[] {
  return [
    login.basic && sources.basic(basic(login.basic, request), login.basic),
    login.external && sources.external(external(login.external, login), login.external),
  ];
}

function identityStages({ oidc, jwt = [] }: IdentityChecks, request: TracedRequest, sources: GuardSources): Stage[] {
  const ofTokens = {
    checks: upTo(
      jwt.map((auth, at) => sources.jwt(jwtCheck(auth, request, oidc), at)),
      hasFailed,
    ),
  };
  if (!oidc) return [ofTokens];
  const { check, reply } = signInResult(oidc, request);
  return [{ checks: [{ ...check, policies: [oidc.policy] }], reply }, ofTokens];
}

/** In the order in which a request meets them. It is refused by the first whose last check has failed. */
function stagesOf(route: Route, request: TracedRequest, sources: GuardSources): Stage[] {
  const { rateLimit, access = {} } = route;
  const { anyOf, confinedTo, otherLogins = [] } = access;
  const client = request.fact('clientAddress');
  const size = bodySize(route, request);
  const byRules =
    access.addresses && sources.addresses(addresses(access.addresses, client, anyOf === true), access.addresses);
  const first = [
    size && sources.bodySize(size),
    rateLimit && sources.rateLimit(rate(rateLimit, client)),
    access.blocked && sources.blocked(blocked(access.blocked, client), client),
    confinedTo && sources.confined(addresses([{ allow: true, ranges: confinedTo }], client, true), client),
    anyOf ? undefined : byRules,
    route.firewall && sources.firewall(inspection(route.firewall)),
  ];
  const own = loginChecks(access, request, sources);
  return [
    { checks: upTo(first, hasFailed) },
    ...identityStages(access, request, sources),
    ...otherLogins.map((login) => ({
      checks: upTo(loginChecks(login, request, sources), hasFailed),
      signIn: login.signIn,
    })),
    {
      checks: anyOf ? upTo([byRules, ...own], (check) => !hasFailed(check)) : upTo(own, hasFailed),
      signIn: access.signIn,
    },
  ];
}

/** Whether the address rules let nobody in, as after a snippet's `deny all`, or two policies' lists that share nothing. */
export function refusesEveryone({ access }: Route): boolean {
  if (access?.confinedTo?.length === 0) return true;
  if (!access?.addresses || (access.anyOf && (access.basic || access.external))) return false;
  const decisive = access.addresses.find(({ allow, ranges }) => allow || ranges === 'all');
  return decisive?.allow === false;
}

export function passGuards(route: Route, request: TracedRequest, sources: GuardSources): GuardResults {
  const checks: Check[] = [];
  for (const { checks: made, signIn, reply } of stagesOf(route, request, sources)) {
    checks.push(...made);
    const last = made.at(-1);
    if (last && reply) return { checks, refusal: { kind: 'reply', ...reply, cause: last.detail } };
    if (!last || !hasFailed(last)) continue;
    const refusal: ReplyOutcome = { kind: 'reply', status: REFUSALS[last.kind] ?? FORBIDDEN, cause: last.detail };
    if (refusal.status !== 401 || !signIn) return { checks, refusal };
    return { checks, refusal: { ...refusal, status: 302, location: request.fill(signIn, route) } };
  }
  return { checks };
}
