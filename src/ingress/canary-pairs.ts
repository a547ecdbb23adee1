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

/** Finds the main route of each of a canary's paths. */
export function pairCanary(
  { info, sites }: ParsedIngress,
  read: Reader,
  claims: Collection<readonly Claim[]>,
  settings: Values,
): CanaryPairs {
  const pairs: [string, Canary][] = [];
  const problems: Problem[] = [];
  const discarded = new Set<string>();
  const orphan = (rule: PathRule, message: string, fix: string): void => {
    problems.push({ object: info.values.owner, field: rule.field, reason: 'OrphanCanary', message, fix });
  };

  for (const { host, paths } of sites) {
    const mains = sitesIn(read.get(claims, host)).filter(({ ingress }) => !ingress.isCanary);
    const routes = mains.flatMap((site) => site.paths.map((rule) => ({ ingress: site.ingress, rule })));
    for (const rule of paths) {
      const main = routes.find((route) => routeKey(route.rule) === routeKey(rule));
      const own = backendKey(info.namespace, rule.backend);
      if (!main) {
        if (mains.length > 0) discarded.add(own);
        const where = `${host === CATCH_ALL ? '' : host}${rule.path}`;
        const message = `No other Ingress serves ${where} with this path type, so the canary ${own} gets no traffic.`;
        orphan(rule, message, "Give the canary exactly the main Ingress's host, path and path type.");
      } else if (main.ingress.namespace !== info.namespace && !valueIn(settings, policyOptions.crossNamespace)) {
        const message = `The main Ingress ${main.ingress.key} is in another namespace, so the canary gets no traffic.`;
        orphan(rule, message, 'Move the canary there, or set allow-cross-namespace-resources in the ConfigMap.');
      } else if (backendKey(main.ingress.namespace, main.rule.backend) !== own) {
        pairs.push([backendKey(main.ingress.namespace, main.rule.backend), { ingress: info, rule }]);
      }
    }
  }
  const kept = pairs.filter(([, { rule }]) => !discarded.has(backendKey(info.namespace, rule.backend)));
  return { pairs: info.closedBecause ? [] : kept, problems };
}
