// What a route does to a request, in one spelling. Routes with equal effects treat every request alike.

import { loginsOf } from '../../model/access.ts';
import { mayBlock } from '../../model/firewall.ts';
import type { Fleet } from '../../model/fleet.ts';
import { type HeaderEdit, SUCCESS_STATUSES, setHeader } from '../../model/headers.ts';
import { checksIdentity } from '../../model/identity.ts';
import type { ErrorPages, Fallback, Forward, Reply, Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import { describeFirewall } from '../explain/summaries.ts';
import { backendEffect, type ShareEffect, splitEffect } from './backend-effects.ts';
import { accessEffect, admitsEveryone, rateLimitEffect } from './guard-effects.ts';
import { evenData, evenEdits, evenText, type Resolve } from './spelling.ts';

/** What is known of the requests that the route takes. */
export interface EffectContext {
  fleet: Fleet;
  overTls: boolean;
  scheme?: 'http' | 'https';
  /** Their Host, if they all have the same. */
  host?: string;
}

/** These choose the route, or only describe it. */
type WithoutEffect = 'path' | 'when' | 'origin' | 'written' | 'logName' | 'labels' | 'policies' | 'idleShare';

/** A field that is added to the model does not compile until it is given a place here. */
type Fields<T, Omitted extends keyof T> = Record<Exclude<keyof T, Omitted>, unknown>;

interface ForwardEffect extends Fields<Forward, 'cause'> {
  kind: 'forward';
  shares: ShareEffect[];
}

interface ReplyEffect extends Fields<Reply, 'cause'> {
  kind: 'reply';
  status: number;
}

/** Plain data, to be compared with `equal`. It holds secrets. `hsts` is among its response headers. */
export interface RouteEffect extends Fields<Route, WithoutEffect | 'hsts'> {
  action: ForwardEffect | ReplyEffect;
  access: object;
  /** 0 is unlimited. Absent where it makes no difference. */
  maxBodyBytes: number | undefined;
  /** In place of `responseHeaders`, where the status makes a difference. */
  successHeaders: unknown;
}

const [FORBIDDEN, TOO_LARGE] = [403, 413];

const inOrder = (statuses: readonly number[]): number[] => [...new Set(statuses)].sort((left, right) => left - right);

function backendLabelOf({ action }: Route, name: string): string {
  const shares = action.kind === 'forward' ? action.shares : [];
  const values = shares.map(({ backend }) => backend.labels?.[name] ?? '');
  if (new Set(values).size <= 1) return values[0] ?? '';
  const byBackend = shares.map(({ backend }, at) => `${backendEffect(backend).name}=${values[at]}`);
  return `{backend label ${name}: ${byBackend.sort().join(', ')}}`;
}

function resolverOf(route: Route, { fleet, scheme, host }: EffectContext): Resolve {
  const mayBeToldHost = fleet.http.trustedProxies?.believeOrigin;
  return (variable) => {
    switch (variable.fact) {
      case 'host':
        return host ?? variable;
      case 'publicHost':
        return mayBeToldHost ? variable : (host ?? { fact: 'host' });
      case 'publicAuthority':
        return mayBeToldHost ? variable : { fact: 'authority' };
      case 'scheme':
        return scheme ?? variable;
      // Names and labels count once a header or a redirect tells them.
      case 'routeName':
        return route.logName;
      case 'label':
        return route.labels[variable.name] ?? '';
      case 'backendLabel':
        return backendLabelOf(route, variable.name);
      default:
        return variable;
    }
  };
}

function forwardEffect(forward: Forward, resolve: Resolve): ForwardEffect {
  const { retries, rewrite, hash, responseRewrites } = forward;
  const authority = forward.authority && evenText(forward.authority, resolve);
  const location = responseRewrites?.location;
  const mirrors = forward.mirrors?.map((mirror) => ({
    ...mirror,
    backend: backendEffect(mirror.backend),
    uri: mirror.uri && evenText(mirror.uri, resolve),
    fraction: mirror.fraction === 1 ? undefined : mirror.fraction,
  }));
  return {
    kind: 'forward',
    shares: splitEffect(forward.shares),
    rewrite: rewrite && { ...rewrite, path: evenText(rewrite.path, resolve) },
    authority: equal(authority, [{ fact: 'authority' }]) ? undefined : authority,
    requestHeaders: evenEdits(forward.requestHeaders, resolve),
    readTimeoutSeconds: forward.readTimeoutSeconds,
    sendTimeoutSeconds: forward.sendTimeoutSeconds,
    deadlines: forward.deadlines,
    retries: { ...retries, onStatuses: inOrder(retries.onStatuses) },
    hash: hash && { ...hash, key: evenText(hash.key, resolve) },
    affinity: forward.affinity,
    mirrors: unlessEmpty(mirrors),
    responseRewrites: responseRewrites && {
      ...responseRewrites,
      location: location && { ...location, to: evenText(location.to, resolve) },
    },
    responseKibPerSecond: forward.responseKibPerSecond,
    spoolsBody: forward.spoolsBody,
  };
}

function replyEffect({ status, location, body }: Reply, resolve: Resolve): ReplyEffect {
  return {
    kind: 'reply',
    status,
    location: location && evenText(location, resolve),
    body: body && evenText(body, resolve),
  };
}

function responseEdits(route: Route, { fleet, overTls }: EffectContext, resolve: Resolve): HeaderEdit[][] {
  const { action } = route;
  const hsts = overTls && (route.hsts ?? fleet.http.hsts);
  const edits = [...(hsts ? [setHeader('strict-transport-security', hsts)] : []), ...route.responseHeaders];
  if (action.kind === 'forward') return [evenEdits(edits, resolve, false), evenEdits(edits, resolve, true)];
  const isIdle = (edit: HeaderEdit): boolean =>
    edit.action === 'remove' && edit.name === 'server' && !fleet.http.namesServer;
  const own = evenEdits(edits, resolve, SUCCESS_STATUSES.includes(action.status)).filter((edit) => !isIdle(edit));
  return [own, own];
}

/** Whether a request of this route can end with a status. */
function mayEndWith({ action, access, firewall, rateLimit }: Route, maxBodyBytes: number): (status: number) => boolean {
  if (mayBlock(firewall) || checksIdentity(access)) return () => true;
  if (action.kind === 'forward' || loginsOf(access).some(({ basic, external }) => basic || external)) return () => true;
  const statuses = [action.status, access && FORBIDDEN, rateLimit?.status, maxBodyBytes > 0 && TOO_LARGE];
  return (status) => statuses.includes(status);
}

function pagesEffect(pages: ErrorPages, isPossible: (status: number) => boolean, resolve: Resolve): object | undefined {
  const statuses = inOrder(pages.statuses.filter(isPossible));
  if (statuses.length === 0) return undefined;
  const backend = pages.backend && backendEffect(pages.backend);
  return { ...pages, statuses, backend, headers: evenEdits(pages.headers, resolve) };
}

function fallbackEffect({ to, ...fallback }: Fallback, resolve: Resolve): Fallback {
  if (to.kind === 'restart') return { ...fallback, to: { ...to, target: evenText(to.target, resolve) } };
  return { ...fallback, to: { ...to, location: evenText(to.location, resolve) } };
}

/** A request that is refused anyway may as well be refused for its size, unless an error page tells the two apart. */
function ignoresBodyLimit({ action, access, rateLimit, errorPages, fallbacks = [] }: Route): boolean {
  const replacesTooLarge = errorPages?.statuses.includes(TOO_LARGE) || fallbacks.some(({ on }) => on === TOO_LARGE);
  const isRestarted = action.kind === 'reply' && fallbacks.some(({ on }) => on === action.status);
  return action.kind === 'reply' && action.status >= 400 && !access && !rateLimit && !replacesTooLarge && !isRestarted;
}

export function effectOf(written: Route, context: EffectContext): RouteEffect {
  const route = written.access && admitsEveryone(written.access) ? { ...written, access: undefined } : written;
  const { action, access, firewall, rateLimit, errorPages } = route;
  const { http, telemetry } = context.fleet;
  const resolve = resolverOf(route, context);
  const forwards = action.kind === 'forward';
  const maxBodyBytes = route.maxBodyBytes ?? http.defaultMaxBodyBytes;
  const isTraced = telemetry.tracing && (route.tracing?.enabled ?? telemetry.tracing.byDefault);
  const isPossible = mayEndWith(route, maxBodyBytes);
  const fallbacks = route.fallbacks?.filter(({ on }) => isPossible(on));
  const [responseHeaders, successHeaders] = responseEdits(route, context, resolve);
  const effect: RouteEffect = {
    access: access ? accessEffect(access, resolve) : {},
    firewall: firewall && { rules: describeFirewall(firewall), transactionId: firewall.transactionId },
    rateLimit: rateLimit && rateLimitEffect(rateLimit),
    clientSource: route.clientSource,
    action: forwards ? forwardEffect(action, resolve) : replyEffect(action, resolve),
    maxBodyBytes: ignoresBodyLimit(route) ? undefined : maxBodyBytes,
    bufferBody: forwards && route.bufferBody,
    streamsBody: forwards && route.streamsBody,
    tolerates: route.tolerates,
    clearedPrefixes: unlessEmpty(route.clearedPrefixes?.toSorted()),
    fallbacks: unlessEmpty(fallbacks?.map((fallback) => fallbackEffect(fallback, resolve))),
    errorPages: errorPages && pagesEffect(errorPages, isPossible, resolve),
    responseHeaders,
    successHeaders: equal(successHeaders, responseHeaders) ? undefined : successHeaders,
    responseChanges: route.responseChanges,
    compression: route.compression,
    unlogged: route.unlogged,
    tracing: isTraced && { operation: route.tracing?.operation },
  };
  return evenData(effect, resolve) as RouteEffect;
}
