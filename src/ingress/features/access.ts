// Puts a route's guards together: address lists, basic auth, external auth and rate limits.
import type { Access } from '../../model/access.ts';
import { type HeaderEdit, removeHeader } from '../../model/headers.ts';
import type { Route } from '../../model/route.ts';
import { ALWAYS, onlyWhen } from '../../route-parts/conditions.ts';
import { annotation } from '../options/option.ts';
import { exactlyOneOf } from '../options/parsers.ts';
import type { RouteContext } from '../routes/route-context.ts';
import type { Effects } from '../snippets/effects.ts';
import { buildBasicAuth } from './basic-auth.ts';
import { planExternalAuth } from './external-auth.ts';
import { externalAuthOptions } from './external-auth-options.ts';
import { rateLimitOf } from './rate-limit.ts';
import { addressRulesOf, sourceRangeOptions } from './source-ranges.ts';

export const accessOptions = {
  satisfy: annotation('satisfy', {
    parse: exactlyOneOf('all', 'any'),
    default: 'all',
    help: '`any` admits a request that passes one of the allow list, basic auth and external auth.',
  }),
};

export interface AccessInputs {
  /**
   * The effects of the route's snippets. Their address rules follow the annotations' lists, unless they replace them.
   */
  effects: Effects;
  /** The effects of the host's snippets. They hold where the route says nothing itself. */
  inherited: Effects;
  /** What an auth service is told about the client's certificate. */
  callerHeaders: readonly HeaderEdit[];
}

/** The entry's guards, worked out once and put in front of whatever serves it. */
export interface Guards {
  isGuarded: boolean;
  /** What the guards tell the backend, and keep from it. */
  requestHeaders: HeaderEdit[];
  protect(routes: Route[]): Route[];
}

export function buildGuards(context: RouteContext, { effects, inherited, callerHeaders }: AccessInputs): Guards {
  const isExempt = context.value(externalAuthOptions.exemptPaths).some((path) => context.entry.path.startsWith(path));
  const basic = isExempt || effects.withoutBasicAuth ? undefined : buildBasicAuth(context);
  // The ConfigMap's auth and lists are written into the locations of Ingresses, and not into those of a snippet.
  const isOwnLocation = context.entry.snippet !== undefined;
  const planned = isExempt || isOwnLocation ? undefined : planExternalAuth(context, callerHeaders);
  const plan = effects.withoutExternalAuth ? undefined : planned;
  // Where the service is not asked, a client still cannot send the headers that it would have answered with.
  const requestHeaders = [...(basic ? [removeHeader('authorization')] : []), ...(planned?.requestHeaders ?? [])];
  const listed = isOwnLocation ? [] : addressRulesOf(context);
  const own = [...(effects.replacesLists ? [] : listed), ...effects.addressRules];
  const rules = own.length > 0 ? own : inherited.addressRules;
  const blocked = context.value(sourceRangeOptions.blockedRanges);
  const isDryRun = effects.isDryRun ?? inherited.isDryRun;
  const rateLimit = isDryRun ? undefined : rateLimitOf(context, effects.zoneLimits, inherited.zoneLimits);
  const isGuarded = Boolean(basic || plan || blocked || rateLimit || rules.length > 0);
  if (!isGuarded) return { isGuarded, requestHeaders, protect: (routes) => routes };

  const satisfy = effects.satisfy ?? context.annotated(accessOptions.satisfy) ?? inherited.satisfy;
  const anyOf = satisfy === 'any' && (basic || plan) ? true : undefined;
  const common: Access = {
    blocked,
    addresses: rules.length > 0 ? rules : undefined,
    basic,
    anyOf,
    signIn: plan?.signIn,
  };
  const protect = (routes: Route[]): Route[] =>
    (plan?.variants ?? [{ when: ALWAYS }]).flatMap(({ when, external, refusal }) => {
      if (refusal) return [context.route(refusal, when)];
      // With `satisfy: any`, a request that `auth-snippet` admits needs to pass no other guard.
      const hasPassedOne = anyOf && plan && !external;
      const access = hasPassedOne ? { blocked } : { ...common, external };
      return onlyWhen(when, routes).map((route) => ({ ...route, rateLimit, access }));
    });
  return { isGuarded, requestHeaders, protect };
}
