// Which hosts exist: those in rules, their aliases and www redirects, and the catch-all.
import type { Steps } from '../../incremental/steps.ts';
import { covers, DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import { CATCH_ALL, isExactName } from '../../model/host.ts';
import { wildcardOver } from '../../model/match.ts';
import type { Route } from '../../model/route.ts';
import type { Handshake } from '../../model/server-name.ts';
import { ALWAYS } from '../../route-parts/conditions.ts';
import { reply } from '../../route-parts/replies.ts';
import { type Alias, aliasConditions, aliasOptions } from '../features/aliases.ts';
import { hasBackendTlsSecret } from '../features/backend-tls.ts';
import { redirectOptions, wwwCounterpartOf, wwwRedirect } from '../features/redirects.ts';
import { NO_LABELS } from '../fleet/labels.ts';
import { given } from '../options/values.ts';
import { byAge, type HostClaim, type HostRule, hostRulesIn, type ParsedIngress } from '../parse/host-rule.ts';
import { Context, type Environment } from '../routes/context.ts';
import type { HostInfo } from '../routes/route-context.ts';
import { exactAliasRoutes, patternAliasRoutes } from './alias-routes.ts';
import { chooseCertificate } from './choose-certificate.ts';
import { buildHandshake } from './handshake.ts';
import { hostRoutes } from './host-routes.ts';
import { answerAll, chooseHostOwner } from './whole-host.ts';

/** In an Ingress, one name decides both the routes and the TLS handshake. */
export interface IngressHost {
  name: string;
  routes: Route[];
  /** If absent, the wildcard host above it decides, and failing that the default certificate is served. */
  handshake?: Handshake;
}

/** The host names that an Ingress asks for, and how. */
export function hostClaimsOf({ info, hostRules }: ParsedIngress): Map<string, HostClaim> {
  const claims = new Map<string, HostClaim>();
  const named = hostRules.map(({ host }) => host).filter((host) => host !== CATCH_ALL);
  // One closed host is enough to close the aliases of an Ingress that is too large.
  const hosts = info.tooLarge ? named.slice(0, 1) : named;
  if (!info.isCanary) {
    for (const host of given(info.values, redirectOptions.www) ? hosts : []) {
      const counterpart = wwwCounterpartOf(host);
      if (counterpart) claims.set(counterpart, { kind: 'www-redirect', hosts: [host], claimant: info.key });
    }
    for (const alias of given(info.values, aliasOptions.aliases) ?? []) {
      claims.set('name' in alias ? alias.name : PATTERN_ALIASES, { kind: 'alias', hosts, claimant: info.key });
    }
  }
  for (const hostRule of hostRules) claims.set(hostRule.host, hostRule);
  return claims;
}

/** The key among the claims under which the hosts with wildcard or regex aliases are listed. */
export const PATTERN_ALIASES = '~';

/** The rules of all Ingresses for one host, oldest first. */
interface MergedRules {
  name: string;
  /** Canaries are left out. */
  hostRules: HostRule[];
  withCanaries: HostRule[];
}

function rulesIn(name: string, claims: readonly HostClaim[] | undefined): MergedRules {
  const withCanaries = hostRulesIn(claims);
  return { name, withCanaries, hostRules: withCanaries.filter(({ ingress }) => !ingress.isCanary) };
}

/** The hosts that claims of one kind point to, oldest first. */
function hostsBehind(
  env: Environment,
  claims: readonly HostClaim[] | undefined,
  kind: 'alias' | 'www-redirect',
): MergedRules[] {
  const names = new Set((claims ?? []).flatMap((claim) => (claim.kind === kind ? claim.hosts : [])));
  const found = [...names].sort().map((name) => rulesIn(name, env.read.get(env.lookups.claims, name)));
  const served = found.flatMap((rules) => (rules.hostRules[0] ? [{ rules, oldest: rules.hostRules[0].ingress }] : []));
  return served.sort((left, right) => byAge(left.oldest, right.oldest)).map(({ rules }) => rules);
}

function aliasesOf(env: Environment, rules: MergedRules): Alias[] {
  const ingresses = rules.hostRules.map(({ ingress }) => ingress);
  return chooseHostOwner(env, ingresses, aliasOptions.aliases).value(aliasOptions.aliases) ?? [];
}

/** The id of the certificate for `name`. An alias or www redirect gets its host's only if that covers it. */
function pickCertificate(env: Environment, name: string, rules: MergedRules): string | undefined {
  if (rules.name === CATCH_ALL) return undefined;
  const choice = chooseCertificate(env.read, env.lookups.coverage, rules.hostRules);
  env.problems.push(...(choice?.problems ?? []));
  if (!choice || name === rules.name) return choice?.id;
  const coverage = choice.id === DEFAULT_CERTIFICATE ? undefined : env.read.get(env.lookups.coverage, choice.id);
  return coverage && 'names' in coverage && covers(coverage, name) ? choice.id : undefined;
}

/** `name` is the one that requests arrive with. It is absent for a wildcard or regex alias. */
function hostInfoOf(name: string | undefined, rules: MergedRules, hasTls: boolean): HostInfo {
  const literal = name !== undefined && isExactName(name) ? name : undefined;
  const ingresses = rules.hostRules.map(({ ingress }) => ingress);
  const withBackendTls = ingresses.filter(hasBackendTlsSecret);
  const isCatchAll = rules.name === CATCH_ALL;
  const hasCanaries = rules.withCanaries.length > rules.hostRules.length;
  return {
    ruleName: rules.name,
    literal,
    isCatchAll,
    isOpenEnded: isCatchAll,
    hasTls,
    hasCanaries,
    ingresses,
    withBackendTls,
  };
}

/** `name` is the host of `rules`, or an exact alias of it. */
function* namedHost(env: Environment, name: string, rules: MergedRules): Steps<IngressHost> {
  const own = pickCertificate(env, name, rules);
  const wildcard = own ? undefined : wildcardOver(name);
  const inherited = wildcard && env.read.get(env.lookups.wildcardCertificates, wildcard);
  const info = hostInfoOf(name, rules, Boolean(own ?? inherited));
  const isAlias = name !== rules.name;
  const build = isAlias ? exactAliasRoutes : hostRoutes;
  const { routes, clientCa } = yield* build(env, info, rules.hostRules, rules.withCanaries);
  return { name, routes, handshake: buildHandshake(env, info, rules.hostRules, { own, inherited, clientCa }) };
}

function wwwRedirectHost(env: Environment, name: string, rules: MergedRules): IngressHost {
  const certificate = pickCertificate(env, name, rules);
  const asking = rules.hostRules.find(({ ingress }) => given(ingress.values, redirectOptions.www))?.ingress;
  const routes = answerAll(env, hostInfoOf(name, rules, false), wwwRedirect(new Context(env, asking), rules.name));
  return { name, routes, handshake: certificate === undefined ? undefined : { kind: 'terminate', certificate } };
}

/** Load balancers probe this path with no Host that an Ingress names. */
export const HEALTH_ROUTE: Route = {
  logName: '-',
  labels: NO_LABELS,
  path: { kind: 'exact', path: '/healthz' },
  when: ALWAYS,
  action: reply(200, "the proxy's own health check", { body: [] }),
  responseHeaders: [],
  unlogged: true,
  tracing: { enabled: false },
};

/** Takes every Host that no other has. Wildcard and regex aliases are routes of it that test the Host header. */
function* catchAllHost(env: Environment, rules: MergedRules): Steps<IngressHost> {
  const patterns = hostsBehind(env, env.read.get(env.lookups.claims, PATTERN_ALIASES), 'alias').flatMap((aliased) =>
    aliasesOf(env, aliased).flatMap((alias) => ('pattern' in alias ? [{ ...alias, aliased }] : [])),
  );
  const aliasRoutes: Route[][] = [];
  for (const { pattern, isOpenEnded, aliased } of patterns.sort((left, right) => left.rank - right.rank)) {
    const info = { ...hostInfoOf(undefined, aliased, false), isOpenEnded };
    aliasRoutes.push(
      yield* patternAliasRoutes(env, info, aliased.hostRules, aliased.withCanaries, aliasConditions(pattern)),
    );
    yield;
  }
  const ownsHealth = rules.hostRules.some(({ paths }) => paths.some(({ path }) => path === '/healthz'));
  const host = yield* namedHost(env, CATCH_ALL, rules);
  return { ...host, routes: [...aliasRoutes.flat(), ...(ownsHealth ? [] : [HEALTH_ROUTE]), ...host.routes] };
}

/** A name in a rule beats an alias, and an alias beats a www redirect. */
export function* buildHost(
  env: Environment,
  name: string,
  claims: readonly HostClaim[],
): Steps<IngressHost | undefined> {
  const rules = rulesIn(name, claims);
  if (name === CATCH_ALL) return yield* catchAllHost(env, rules);
  if (rules.hostRules.length > 0) return yield* namedHost(env, name, rules);
  const isAlias = (alias: Alias): boolean => 'name' in alias && alias.name === name;
  const aliased = hostsBehind(env, claims, 'alias').find((other) => aliasesOf(env, other).some(isAlias));
  if (aliased) return yield* namedHost(env, name, aliased);
  const [redirectTarget] = hostsBehind(env, claims, 'www-redirect');
  return redirectTarget && wwwRedirectHost(env, name, redirectTarget);
}
