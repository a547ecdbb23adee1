import { canaryOptions } from '../../ingress/features/canary.ts';
import { fieldOf } from '../../ingress/options/values.ts';
import { backendKey, type ParsedIngress } from '../../ingress/site.ts';
import type { Findings } from './findings.ts';

function backendsOf({ info, sites }: ParsedIngress): string[] {
  return sites.flatMap(({ paths }) => paths.map(({ backend }) => backendKey(info.namespace, backend)));
}

/** In ingress-nginx a Service port is either a canary or an ordinary backend, and the older Ingress decides which. */
export function checkCanaries(served: readonly ParsedIngress[], findings: Findings): void {
  const ordinary = new Set(served.filter(({ info }) => !info.isCanary).flatMap(backendsOf));
  for (const canary of served.filter(({ info }) => info.isCanary)) {
    const shared = backendsOf(canary).find((backend) => ordinary.has(backend));
    if (shared === undefined) continue;
    findings.add('Ingress', canary.info.key, {
      severity: 'notice',
      reason: 'Differs',
      field: fieldOf(canary.info.values, canaryOptions.canary),
      message: `${shared} also serves an ordinary rule. Portico lets it do both, and ingress-nginx only what the older Ingress asks.`,
    });
  }
}
