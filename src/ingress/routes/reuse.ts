// A change to one Ingress builds its host again. Where the host has many paths, those that it has not touched keep
// their routes. This only saves time: a path is built anew unless all that it was built from is the same.
import { areUnchanged, type LoggedReads, LoggingReader } from '../../incremental/logged-reads.ts';
import type { Problem } from '../../model/problem.ts';
import type { Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { snippetOptions } from '../features/snippets.ts';
import { given } from '../options/values.ts';
import { type PathRule, routeKey } from '../parse/host-rule.ts';
import type { HostVariant } from './entry-routes.ts';
import type { HostInfo, PathEntry } from './route-context.ts';

/** With fewer paths, building them all takes a few milliseconds, and is not worth the memory. */
const LEAST_PATHS = 50;

interface Built {
  inputs: unknown[];
  reads: LoggedReads;
  routes: Route[];
  problems: Problem[];
  weight: number;
}

/** A rule is the same object until its Ingress changes. */
const builtByRule = new WeakMap<PathRule, Built>();

/** A snippet can lead to the host's other paths. */
function standsAlone({ env, named }: HostVariant, { ingress }: PathEntry): boolean {
  const hasSnippet = ingress && given(ingress.values, snippetOptions.configuration);
  return !hasSnippet && !given(env.settings, snippetOptions.everyLocation) && named.length === 0;
}

/** A path's routes never look at the list of the host's Ingresses. */
const factsOf = oncePerObject((host: HostInfo): HostInfo => ({ ...host, ingresses: [] }));

function inputsOf({ env, host, callerHeaders, outcome }: HostVariant, entry: PathEntry): unknown[] {
  return [entry, factsOf(host), callerHeaders, outcome, env.settings, env.controller, env.inherits];
}

/** What `build` gives for the entry, with the same problems and at the same expense. */
export function reusingRoutes(
  variant: HostVariant,
  entry: PathEntry,
  build: (variant: HostVariant) => Route[],
): Route[] {
  const { env, entries, closedPaths } = variant;
  const { rule } = entry;
  const isSpecialRun = env.isFaultSearch || env.onUnknownVariable;
  if (!rule || entries.length < LEAST_PATHS || isSpecialRun || !standsAlone(variant, entry)) return build(variant);

  const inputs = inputsOf(variant, entry);
  const earlier = builtByRule.get(rule);
  if (earlier && equal(earlier.inputs, inputs) && areUnchanged(earlier.reads, env.read)) {
    env.problems.push(...earlier.problems);
    env.allowance.spend(earlier.weight);
    return earlier.routes;
  }

  const [read, problemsBefore] = [new LoggingReader(env.read), env.problems.length];
  const { result: routes, weight } = env.allowance.metered(() => build({ ...variant, env: { ...env, read } }));
  // Closing a path has effects on the rest of the host.
  if (weight !== undefined && !closedPaths.culprits.has(routeKey(rule))) {
    builtByRule.set(rule, { inputs, reads: read.reads, routes, weight, problems: env.problems.slice(problemsBefore) });
  }
  return routes;
}
