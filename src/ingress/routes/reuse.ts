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
import type { Environment } from './context.ts';
import { entryRoutes, type HostVariant, openOrClosedRoutes } from './entry-routes.ts';
import type { PathEntry } from './route-context.ts';

/** With fewer paths, building them all takes a few milliseconds, and is not worth the memory. */
const LEAST_PATHS = 50;

interface Built {
  entry: PathEntry;
  surroundings: Surroundings;
  reads: LoggedReads;
  routes: Route[];
  problems: Problem[];
  weight: number;
}

/** A rule is the same object until its Ingress changes. */
const builtByRule = new WeakMap<PathRule, Built>();

/** What all the paths of a host are built from, besides what they read. None looks at the list of its Ingresses. */
type Surroundings = unknown[];

function surroundingsOf({ env, host, callerHeaders, outcome }: HostVariant): Surroundings {
  return [{ ...host, ingresses: [] }, callerHeaders, outcome, env.settings, env.controller, env.inherits];
}

/** A snippet can lead to the host's other paths. */
function mayReuse({ env, entries, named }: HostVariant): boolean {
  const isSpecialRun = env.isFaultSearch || env.onUnknownVariable;
  const hasSnippets = named.length > 0 || given(env.settings, snippetOptions.everyLocation);
  return entries.length >= LEAST_PATHS && !isSpecialRun && !hasSnippets;
}

/** For the paths of one variant of a host. Each `env` is that of the Ingress which pays for the path. */
export class PathRoutes {
  readonly #variant: HostVariant;
  /** Absent if nothing is reused. */
  readonly #surroundings: Surroundings | undefined;
  /** Most paths were built together, so this is asked only a few times. */
  readonly #isAsNow = oncePerObject((earlier: Surroundings) => equal(earlier, this.#surroundings));

  constructor(variant: HostVariant) {
    this.#variant = variant;
    this.#surroundings = mayReuse(variant) ? surroundingsOf(variant) : undefined;
  }

  /** The routes that the entry had before, with the same problems and at the same expense, if they still hold. */
  reused(entry: PathEntry, env: Environment): Route[] | undefined {
    const earlier = this.#surroundings && entry.rule && builtByRule.get(entry.rule);
    if (!earlier || !this.#isAsNow(earlier.surroundings) || !equal(earlier.entry, entry)) return undefined;
    if (!areUnchanged(earlier.reads, env.read)) return undefined;
    env.problems.push(...earlier.problems);
    env.allowance.spend(earlier.weight);
    env.allowance.spendOnRoutes(earlier.routes);
    return earlier.routes;
  }

  built(entry: PathEntry, env: Environment): Route[] {
    const { rule, ingress } = entry;
    const surroundings = this.#surroundings;
    if (!surroundings || !rule || given(ingress.values, snippetOptions.configuration)) {
      return entryRoutes({ ...this.#variant, env }, entry);
    }
    const [read, problemsBefore] = [new LoggingReader(env.read), env.problems.length];
    const logging = { ...this.#variant, env: { ...env, read } };
    const { result: routes, weight } = env.allowance.metered(() => openOrClosedRoutes(logging, entry));
    // Closing a path has effects on the rest of the host.
    if (weight !== undefined && !this.#variant.closedPaths.culprits.has(routeKey(rule))) {
      const problems = env.problems.slice(problemsBefore);
      builtByRule.set(rule, { entry, surroundings, reads: read.reads, routes, weight, problems });
    }
    env.allowance.spendOnRoutes(routes);
    return routes;
  }
}
