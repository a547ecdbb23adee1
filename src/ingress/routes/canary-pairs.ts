// Matches each path of a canary Ingress with the main Ingress's path that it splits.
import type { Collection } from '../../incremental/collection.ts';
import type { Reader } from '../../incremental/reader.ts';
import { CATCH_ALL } from '../../model/host.ts';
import type { Problem } from '../../model/problem.ts';
import { policyOptions } from '../features/policy.ts';
import { type Values, valueIn } from '../options/values.ts';
import {
  backendKey,
  type HostClaim,
  hostRulesIn,
  type IngressInfo,
  type ParsedIngress,
  type PathRule,
  pathsByPrecedence,
  routeKey,
} from '../parse/host-rule.ts';

export interface Canary {
  ingress: IngressInfo;
  rule: PathRule;
}

/** One path of a canary, and the route that it joins. */
export interface Pair extends Canary {
  /** A `hostRouteKey`. */
  route: string;
  mainIngress: string;
  mainBackend: string;
  /** The canary's Service port also serves an ordinary rule, so it splits only this route. See canary-reach.ts. */
  isConfined: boolean;
}

export interface CanaryPairs {
  pairs: Pair[];
  problems: Problem[];
}

export interface PairingLookups {
  /** By host. */
  mainRoutes: Collection<MainRoutes>;
  /** By `backendKey`. */
  servesOrdinaryRule: Collection<boolean>;
  settings: Collection<Values>;
}

export function hostRouteKey(host: string, rule: PathRule): string {
  return `${host} ${routeKey(rule)}`;
}

/** Who serves a path that a canary may join. */
interface MainRoute {
  ingress: string;
  namespace: string;
  backend: string;
}

/** By `routeKey`. */
export type MainRoutes = Readonly<Record<string, MainRoute>>;

/** The routes of a host that canaries may join. Nothing if the host has only canaries. */
export function mainRoutesOf(claims: readonly HostClaim[] | undefined): MainRoutes | undefined {
  const hostRules = hostRulesIn(claims).filter(({ ingress }) => !ingress.isCanary);
  if (hostRules.length === 0) return undefined;
  const routes: Record<string, MainRoute> = {};
  for (const { ingress, rule } of pathsByPrecedence(hostRules)) {
    const { key, namespace } = ingress;
    routes[routeKey(rule)] ??= { ingress: key, namespace, backend: backendKey(namespace, rule.backend) };
  }
  return routes;
}

/** Finds the main route of each of a canary's paths. */
export function pairCanary({ info, hostRules }: ParsedIngress, read: Reader, lookups: PairingLookups): CanaryPairs {
  const settings = read.require(lookups.settings);
  const pairs: Pair[] = [];
  const problems: Problem[] = [];
  if (info.tooLarge) return { pairs, problems };
  // As in ingress-nginx, a canary backend with one unmatched path on a served host is dropped for all its paths.
  const discarded = new Set<string>();
  const orphan = (rule: PathRule, message: string, fix: string): void => {
    problems.push({ object: info.values.owner, field: rule.field, reason: 'OrphanCanary', message, fix });
  };

  for (const { host, paths } of hostRules) {
    const mains = read.get(lookups.mainRoutes, host);
    for (const rule of paths) {
      const main = mains?.[routeKey(rule)];
      const own = backendKey(info.namespace, rule.backend);
      const isConfined = read.require(lookups.servesOrdinaryRule, own);
      if (!main) {
        if (mains && !isConfined) discarded.add(own);
        const where = `${host === CATCH_ALL ? '' : host}${rule.path}`;
        const loser = isConfined ? 'this path of the canary' : `the canary ${own}`;
        const message = `No other Ingress serves ${where} with this path type, so ${loser} gets no traffic.`;
        orphan(rule, message, "Give the canary exactly the main Ingress's host, path and path type.");
      } else if (main.namespace !== info.namespace && !valueIn(settings, policyOptions.crossNamespace)) {
        const message = `The main Ingress ${main.ingress} is in another namespace, so the canary gets no traffic.`;
        orphan(rule, message, 'Move the canary there, or set allow-cross-namespace-resources in the ConfigMap.');
      } else if (main.backend !== own) {
        const route = hostRouteKey(host, rule);
        pairs.push({ ingress: info, rule, route, mainIngress: main.ingress, mainBackend: main.backend, isConfined });
      }
    }
  }
  const kept = pairs.filter(({ rule }) => !discarded.has(backendKey(info.namespace, rule.backend)));
  return { pairs: info.closedBecause ? [] : kept, problems };
}
