import type { Steps } from '../../incremental/steps.ts';
import type { Condition, Route } from '../../model/route.ts';
import { ROUTE_WEIGHT, weightOf } from '../../model/weight.ts';
import { aliasOptions } from '../features/aliases.ts';
import { Allowance } from '../limits/allowance.ts';
import { MAX_ALIASES_WEIGHT, MAX_HOST_WEIGHT } from '../limits/limits.ts';
import type { Site } from '../parse/site.ts';
import type { Context, Environment } from '../routes/context.ts';
import { type HostFacts, onlyWhen, reply } from '../routes/route-context.ts';
import { type HostRoutes, hostRoutes } from './host-routes.ts';
import { answerAll, holderFor } from './whole-host.ts';

// Envoy needs a copy of all a host's routes for each alias. The Ingress that asks for the aliases pays for the copies,
// and if they come to too much it is the aliases that close, not the host.

interface Copy {
  holder: Context;
  limit: number;
  when: readonly Condition[];
}

function* copyOf(copy: Copy, host: HostFacts, sites: readonly Site[], all: readonly Site[]): Steps<HostRoutes> {
  const { holder, limit, when } = copy;
  const allowance = new Allowance(limit);
  const paths = sites.reduce((sum, site) => sum + site.paths.length, 0);
  const build = function* (): Steps<HostRoutes> {
    const built = yield* hostRoutes({ ...holder.env, allowance }, host, sites, all);
    allowance.spendInAdvance(built.routes.length * weightOf(when));
    return { ...built, routes: onlyWhen(when, built.routes) };
  };
  const built = paths * ROUTE_WEIGHT > limit ? undefined : yield* allowance.attemptInSteps(build());
  if (built) return built;
  const message = "Its aliases times the routes of their host exceed the limit. The aliases' requests get 503.";
  holder.reportClosing(
    aliasOptions.aliases,
    'TooLarge',
    message,
    'Use fewer aliases, or a wildcard. See docs/limits.md.',
  );
  const refusal = reply(503, 'the alias is closed: there are too many aliases for the routes of their host');
  return { routes: onlyWhen(when, answerAll(holder.env, host, refusal, holder.ingress)) };
}

function countAliases(holder: Context, kind: 'name' | 'pattern'): number {
  return holder.value(aliasOptions.aliases)?.filter((alias) => kind in alias).length ?? 1;
}

export function exactAliasRoutes(
  env: Environment,
  host: HostFacts,
  sites: readonly Site[],
  all: readonly Site[],
): Steps<HostRoutes> {
  const holder = holderFor(env, host.ingresses, aliasOptions.aliases);
  const limit = MAX_ALIASES_WEIGHT / countAliases(holder, 'name');
  return copyOf({ holder, limit, when: [] }, host, sites, all);
}

/** The copies for all wildcard and regex aliases are routes of one host, the catch-all, so they share one host's limit. */
export function* patternAliasRoutes(
  env: Environment,
  host: HostFacts,
  sites: readonly Site[],
  all: readonly Site[],
  when: readonly Condition[],
): Steps<Route[]> {
  const holder = holderFor(env, host.ingresses, aliasOptions.aliases);
  const portion = sites.find(({ ingress }) => ingress === holder.ingress)?.portion ?? 1;
  const limit = (MAX_HOST_WEIGHT * portion) / countAliases(holder, 'pattern');
  return (yield* copyOf({ holder, limit, when }, host, sites, all)).routes;
}
