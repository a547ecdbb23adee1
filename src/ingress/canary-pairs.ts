import type { Collection } from '../incremental/collection.ts';
import type { Reader } from '../incremental/reader.ts';
import { CATCH_ALL } from '../model/host.ts';
import type { Problem } from '../model/problem.ts';
import { policyOptions } from './features/policy.ts';
import { type Values, valueIn } from './options/values.ts';
import {
  backendKey,
  type Claim,
  type IngressInfo,
  type ParsedIngress,
  type PathRule,
  routeKey,
  sitesIn,
} from './site.ts';

export interface Canary {
  ingress: IngressInfo;
  rule: PathRule;
}

export interface CanaryPairs {
  /** By the key of the main backend: as in ingress-nginx, every route to that backend is split. */
  pairs: [string, Canary][];
  problems: Problem[];
}

/** Who serves a path that a canary may join. */
interface MainRoute {
  ingress: string;
  namespace: string;
  backend: string;
}

/** By `routeKey`. */
export type MainRoutes = Readonly<Record<string, MainRoute>>;

/** Worked out once for a host's canaries. Nothing if it has only canaries. */
export function mainRoutesOf(claims: readonly Claim[] | undefined): MainRoutes | undefined {
  const sites = sitesIn(claims).filter(({ ingress }) => !ingress.isCanary);
  const routes: Record<string, MainRoute> = {};
  for (const { ingress, paths } of sites) {
    const { key, namespace } = ingress;
    for (const rule of paths) {
      routes[routeKey(rule)] ??= { ingress: key, namespace, backend: backendKey(namespace, rule.backend) };
    }
  }
  return sites.length > 0 ? routes : undefined;
}

/** Finds the main route of each of a canary's paths. */
export function pairCanary(
  { info, sites }: ParsedIngress,
  read: Reader,
  mainRoutes: Collection<MainRoutes>,
  settings: Values,
): CanaryPairs {
  const pairs: [string, Canary][] = [];
  const problems: Problem[] = [];
  if (info.tooLarge) return { pairs, problems };
  const discarded = new Set<string>();
  const orphan = (rule: PathRule, message: string, fix: string): void => {
    problems.push({ object: info.values.owner, field: rule.field, reason: 'OrphanCanary', message, fix });
  };

  for (const { host, paths } of sites) {
    const mains = read.get(mainRoutes, host);
    for (const rule of paths) {
      const main = mains?.[routeKey(rule)];
      const own = backendKey(info.namespace, rule.backend);
      if (!main) {
        if (mains) discarded.add(own);
        const where = `${host === CATCH_ALL ? '' : host}${rule.path}`;
        const message = `No other Ingress serves ${where} with this path type, so the canary ${own} gets no traffic.`;
        orphan(rule, message, "Give the canary exactly the main Ingress's host, path and path type.");
      } else if (main.namespace !== info.namespace && !valueIn(settings, policyOptions.crossNamespace)) {
        const message = `The main Ingress ${main.ingress} is in another namespace, so the canary gets no traffic.`;
        orphan(rule, message, 'Move the canary there, or set allow-cross-namespace-resources in the ConfigMap.');
      } else if (main.backend !== own) {
        pairs.push([main.backend, { ingress: info, rule }]);
      }
    }
  }
  const kept = pairs.filter(([, { rule }]) => !discarded.has(backendKey(info.namespace, rule.backend)));
  return { pairs: info.closedBecause ? [] : kept, problems };
}
