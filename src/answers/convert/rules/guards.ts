// A route's guards, as a policy's fields.

import type { Access, AddressRule, BasicAuth, ExternalAuth, RateLimit } from '../../../model/access.ts';
import type { Backend } from '../../../model/backend.ts';
import { type HeaderEdit, removeHeader } from '../../../model/headers.ts';
import type { PathMatch, Route } from '../../../model/route.ts';
import { literalOf, type Text } from '../../../model/text.ts';
import { splitKey } from '../../../objects/keys.ts';
import type { PolicyField, RoutePolicySpec } from '../../../objects/route-policy/schema.ts';
import { PASSWORD_FORMATS, PERIOD_SECONDS } from '../../../policy/guard-fields.ts';
import { copyingFromAuth, describingRequest } from '../../../route-parts/external-auth.ts';
import { equal } from '../../../support/equal.ts';
import { shortHash } from '../../../support/hash.ts';
import { unlessEmpty } from '../../../support/unless-empty.ts';
import { Inexpressible, type RuleSource } from './draft.ts';
import { asDuration, asHeaderChanges, asRanges, asReference, asTemplate } from './values.ts';

const EVERYONE = ['0.0.0.0/0', '::/0'];

const rangesOfRules = (rules: readonly AddressRule[]): string[] =>
  rules.flatMap(({ ranges }) => (ranges === 'all' ? EVERYONE : (asRanges(ranges) ?? [])));

/** A policy has one list of each kind, and its `deny` comes first. */
function listsOf({ addresses = [], anyOf }: Access): { deny?: string[]; allow?: string[] } {
  const last = addresses.findIndex(({ ranges }) => ranges === 'all');
  const rules = last < 0 ? addresses : addresses.slice(0, last + 1);
  const refusesOthers = rules.at(-1)?.ranges === 'all' && !rules.at(-1)?.allow;
  const listed = refusesOthers ? rules.slice(0, -1) : rules;
  const [denying, allowing] = [listed.filter(({ allow }) => !allow), listed.filter(({ allow }) => allow)];
  if (!equal(listed, [...denying, ...allowing])) throw new Inexpressible('an allow that comes before a deny');
  const [deny, allow] = [unlessEmpty(rangesOfRules(denying)), unlessEmpty(rangesOfRules(allowing))];
  if (refusesOthers && !allow) return { deny: EVERYONE };
  return { deny, allow: refusesOthers || anyOf ? allow : undefined };
}

function addressesOf(access: Access): PolicyField<'addresses'> | undefined {
  const lists = { block: asRanges(access.blocked), ...listsOf(access) };
  return Object.values(lists).some(Boolean) ? lists : undefined;
}

function basicAuthOf(source: RuleSource, { realm, passwordFile }: BasicAuth): PolicyField<'basicAuth'> {
  const [secret = '', format] = passwordFile.id.split(' ');
  return {
    secretRef: asReference(source, secret),
    format: format === PASSWORD_FORMATS.KeyPerUser ? 'KeyPerUser' : undefined,
    realm: realm || undefined,
  };
}

/** For the backend of an auth service or a mirror. */
export function urlOfServer(
  { target, settings }: Backend,
  host: string | undefined,
  uri: Text,
  path: PathMatch,
): string {
  const server = target.kind === 'servers' ? target.servers[0] : undefined;
  if (!server) throw new Inexpressible('a URL whose host varies');
  const [scheme, usualPort] = settings.tls ? ['https', 443] : ['http', 80];
  const name = host ?? (server.address.includes(':') ? `[${server.address}]` : server.address);
  return `${scheme}://${name}${server.port === usualPort ? '' : `:${server.port}`}${asTemplate(uri, path, 'a URL')}`;
}

function answerCacheOf(
  { key, secondsByStatus }: NonNullable<ExternalAuth['cache']>,
  path: PathMatch,
): PolicyField<'externalAuth'>['cache'] {
  const lifetimes = Object.entries(secondsByStatus).map(([status, seconds]) => ({
    status: Number(status) || undefined,
    duration: asDuration(seconds),
  }));
  // What comes before the space tells routes and hosts apart, as a policy does by itself.
  return { key: asTemplate(key.slice(key.indexOf(' ') + 1), path, "the key of the auth service's cache"), lifetimes };
}

const isCopy = (edit: HeaderEdit): boolean => equal(edit, copyingFromAuth(edit.name));

function externalAuthOf({ path, action }: Route, auth: ExternalAuth, signIn?: Text): PolicyField<'externalAuth'> {
  const usual = describingRequest();
  const changes = auth.headers.filter((edit, at) => !equal(edit, usual[at]));
  // The service's verdict may rest on any of them.
  for (const edit of changes)
    if (edit.action !== 'remove') asTemplate(edit.value, path, 'a header for the auth service');
  const copies = action.kind === 'forward' ? action.requestHeaders.filter(isCopy) : [];
  return {
    url: urlOfServer(auth.backend, literalOf(auth.authority), auth.uri, path),
    method: auth.method === 'GET' ? undefined : (auth.method as PolicyField<'externalAuth'>['method']),
    signInURL: signIn && asTemplate(signIn, path, 'the URL for signing in'),
    copiedHeaders: unlessEmpty(copies.map(({ name }) => name)),
    requestHeaders: asHeaderChanges(changes, path),
    setsCookiesOnErrors: auth.alwaysSetCookies || undefined,
    cache: auth.cache && answerCacheOf(auth.cache, path),
  };
}

function rateLimitFieldOf({ ingress }: RuleSource, { key, buckets, exempt }: RateLimit): PolicyField<'rateLimit'> {
  const limits = buckets.map(({ requests, perSeconds, burst }) => {
    const per = Object.entries(PERIOD_SECONDS).find(([, seconds]) => seconds === perSeconds)?.[0];
    if (!per) throw new Inexpressible('the period of its rate limit');
    return { requests, per: per as keyof typeof PERIOD_SECONDS, burst };
  });
  return { limits, exempt: asRanges(exempt), group: key === ingress.key ? splitKey(key)[1] : `zone-${shortHash(key)}` };
}

export function guardFieldsOf(source: RuleSource, route: Route): RoutePolicySpec {
  const { access = {}, rateLimit, clientSource, clearedPrefixes } = route;
  const { basic, external, signIn } = access;
  if (access.confinedTo ?? access.otherLogins) throw new Inexpressible('the guards of several owners');
  if (clearedPrefixes?.length) throw new Inexpressible('the clearing of request headers by a prefix');
  if (signIn && basic && !external) throw new Inexpressible('a sign-in page without an auth service');
  return {
    addresses: addressesOf(access),
    basicAuth: basic && basicAuthOf(source, basic),
    externalAuth: external && externalAuthOf(route, external, signIn),
    admit: access.anyOf && 'AnyGuard',
    rateLimit: rateLimit && rateLimitFieldOf(source, rateLimit),
    clientAddress: clientSource && {
      trustedProxies: asRanges(clientSource.proxies) ?? [],
      header: clientSource.header,
      onlyLastEntry: !clientSource.recursive || undefined,
    },
  };
}

/** Without the edits that the policy's guards make by themselves. */
export function withoutGuardsEdits({ access }: Route, edits: readonly HeaderEdit[]): HeaderEdit[] {
  const hiding = access?.basic ? edits.findIndex((edit) => equal(edit, removeHeader('authorization'))) : -1;
  return edits.filter((edit, at) => at !== hiding && !(access?.external && isCopy(edit)));
}
