import { hostRouteKey } from '../../ingress/canary-pairs.ts';
import { canaryOptions } from '../../ingress/features/canary.ts';
import { fieldOf } from '../../ingress/options/values.ts';
import { backendKey, type ParsedIngress } from '../../ingress/site.ts';
import type { Findings } from './findings.ts';

function routesOf({ info, sites }: ParsedIngress): { backend: string; route: string }[] {
  return sites.flatMap(({ host, paths }) =>
    paths.map((rule) => ({ backend: backendKey(info.namespace, rule.backend), route: hostRouteKey(host, rule) })),
  );
}

/** In ingress-nginx a Service port is either a canary or an ordinary backend, and the older Ingress decides which. */
export function checkCanaries(served: readonly ParsedIngress[], findings: Findings): void {
  const routes = served.filter(({ info }) => !info.isCanary).flatMap(routesOf);
  const ordinary = new Set(routes.map(({ backend }) => backend));
  // A canary to its main route's own backend does nothing in either proxy.
  const idle = new Set(routes.map(({ backend, route }) => `${backend} ${route}`));
  for (const canary of served.filter(({ info }) => info.isCanary)) {
    const shared = routesOf(canary).find(
      ({ backend, route }) => ordinary.has(backend) && !idle.has(`${backend} ${route}`),
    );
    if (shared === undefined) continue;
    findings.add('Ingress', canary.info.key, {
      severity: 'notice',
      reason: 'Differs',
      field: fieldOf(canary.info.values, canaryOptions.canary),
      message: `${shared.backend} also serves an ordinary rule. Portico lets it do both, and ingress-nginx only what the older Ingress asks.`,
    });
  }
}
