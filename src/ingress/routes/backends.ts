import type { Backend, BackendSettings } from '../../model/backend.ts';
import type { Problem } from '../../model/problem.ts';
import { FIRST_PORT, type Resolution, type ServiceFault } from '../../references/services.ts';
import { backendId, makeBackend, PLAIN_SETTINGS } from '../../references/targets.ts';
import { withEjectionSetting } from '../features/ejection.ts';
import { CANARY_LABEL } from '../fleet/labels.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import type { Context } from './context.ts';

export type Resolved = Exclude<Resolution, { fault: ServiceFault }>;

/** `key` is a `backendKey`; its label is ingress-nginx's name for the upstream. */
export function serviceBackend(
  key: string,
  { place, target }: Resolved,
  settings: BackendSettings,
  variant?: string,
): Backend {
  return makeBackend(place, key.replace(/[/:]/g, '-'), target, settings, variant);
}

/** A canary gets a backend apart from any ordinary use of its Service, so that logs and metrics can tell them apart. */
export function canaryBackend(key: string, resolved: Resolved, settings: BackendSettings, variant?: string): Backend {
  const backend = serviceBackend(key, resolved, settings, variant);
  const id = backendId(resolved.place, { ...settings, role: 'canary' }, variant);
  return { ...backend, id, labels: { [CANARY_LABEL]: backend.label } };
}

/** Whether the Service has a ready pod. The host then depends on that, though never on which pods there are. */
export function isReady(context: Context, { target }: Resolved): boolean {
  return target.kind !== 'pods' || context.env.read.require(context.env.lookups.hasEndpoints, target.key);
}

/** The first port of a default backend or an error page's Service. Nothing while it has no ready pod. */
export function auxiliaryBackend(context: Context, service: string): Backend | ServiceFault | undefined {
  const { resolution } = context.env.read.require(context.env.lookups.backendFacts, `${service}:${FIRST_PORT}`);
  if ('fault' in resolution) return resolution.fault;
  const settings = withEjectionSetting(PLAIN_SETTINGS, context.env.settings);
  return isReady(context, resolution) ? serviceBackend(resolution.place, resolution, settings) : undefined;
}

export function serviceFaultProblem(ingress: IngressInfo, field: string, fault: ServiceFault, effect: string): Problem {
  const message = `${fault.clause.replace(/^t/, 'T')}. ${effect}`;
  return { object: ingress.values.owner, field, reason: fault.reason, message, fix: fault.fix };
}
