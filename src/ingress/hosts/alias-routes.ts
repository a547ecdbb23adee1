// Envoy needs a copy of all a host's routes for each alias. The Ingress that asks for the aliases pays for the copies,
// and if they come to too much it is the aliases that close, not the host.
import type { Steps } from '../../incremental/steps.ts';
import type { Condition, Route } from '../../model/route.ts';
import { ROUTE_WEIGHT, weightOf } from '../../model/weight.ts';
import { onlyWhen } from '../../route-parts/conditions.ts';
import { reply } from '../../route-parts/replies.ts';
import { aliasOptions } from '../features/aliases.ts';
import { Allowance } from '../limits/allowance.ts';
import { MAX_ALIASES_WEIGHT, MAX_HOST_WEIGHT } from '../limits/limits.ts';
import type { HostRule } from '../parse/host-rule.ts';
import type { Context, Environment } from '../routes/context.ts';
import type { HostInfo } from '../routes/route-context.ts';
import { type HostRoutes, hostRoutes } from './host-routes.ts';
import { answerAll, chooseHostOwner } from './whole-host.ts';

interface Copy {
  /** The Ingress whose `server-alias` holds for the host. */
  owner: Context;
  /** The most that this copy may weigh. */
  limit: number;
  /** Tests of the Host header that are added to each route. An exact alias needs none. */
  when: readonly Condition[];
}

function* copyRoutes(
  copy: Copy,
  host: HostInfo,
  hostRules: readonly HostRule[],
  withCanaries: readonly HostRule[],
): Steps<HostRoutes> {
  const { owner, limit, when } = copy;
  const allowance = new Allowance(limit);
  const paths = hostRules.reduce((sum, hostRule) => sum + hostRule.paths.length, 0);
  const build = function* (): Steps<HostRoutes> {
    const built = yield* hostRoutes({ ...owner.env, allowance }, host, hostRules, withCanaries);
    allowance.spendInAdvance(built.routes.length * weightOf(when));
    return { ...built, routes: onlyWhen(when, built.routes) };
  };
  const built = paths * ROUTE_WEIGHT > limit ? undefined : yield* allowance.attemptInSteps(build());
  if (built) return built;
  const message = "Its aliases times the routes of their host exceed the limit. The aliases' requests get 503.";
  owner.reportClosing(
    aliasOptions.aliases,
    'TooLarge',
    message,
    'Use fewer aliases, or a wildcard. See docs/limits.md.',
  );
  const refusal = reply(503, 'the alias is closed: there are too many aliases for the routes of their host');
  return { routes: onlyWhen(when, answerAll(owner.env, host, refusal, owner.ingress)) };
}

function countAliases(owner: Context, kind: 'name' | 'pattern'): number {
  return owner.value(aliasOptions.aliases)?.filter((alias) => kind in alias).length ?? 1;
}

export function exactAliasRoutes(
  env: Environment,
  host: HostInfo,
  hostRules: readonly HostRule[],
  withCanaries: readonly HostRule[],
): Steps<HostRoutes> {
  const owner = chooseHostOwner(env, host.ingresses, aliasOptions.aliases);
  const limit = MAX_ALIASES_WEIGHT / countAliases(owner, 'name');
  return copyRoutes({ owner, limit, when: [] }, host, hostRules, withCanaries);
}

/** The copies for all wildcard and regex aliases are routes of one host, the catch-all, so they share one host's limit. */
export function* patternAliasRoutes(
  env: Environment,
  host: HostInfo,
  hostRules: readonly HostRule[],
  withCanaries: readonly HostRule[],
  when: readonly Condition[],
): Steps<Route[]> {
  const owner = chooseHostOwner(env, host.ingresses, aliasOptions.aliases);
  const weightShare = hostRules.find(({ ingress }) => ingress === owner.ingress)?.weightShare ?? 1;
  const limit = (MAX_HOST_WEIGHT * weightShare) / countAliases(owner, 'pattern');
  return (yield* copyRoutes({ owner, limit, when }, host, hostRules, withCanaries)).routes;
}
