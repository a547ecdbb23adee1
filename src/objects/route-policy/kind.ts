import { resource } from '../api-resource.ts';
import { type Manifest, type RowWithStatus, specifiedIn } from '../gateway-api/kinds.ts';
import { manifestWith } from '../gateway-api/schemas.ts';
import type { PolicyStatus } from '../gateway-api/statuses.ts';
import { GATEWAY_GROUP, type Specified } from '../gateway-api/types.ts';
import { isMapping } from '../schemas/validate.ts';
import type { ProviderEndpoints } from './discovery.ts';
import {
  POLICY_VERSION,
  type PolicyField,
  ROUTE_POLICY,
  type RoutePolicySpec,
  routePolicySpecSchema,
} from './schema.ts';

export interface RoutePolicyStatus extends PolicyStatus {
  /** What discovery last found. A controller that starts while the provider is down goes by it. */
  provider?: ProviderEndpoints;
}

/** RoutePolicy's row in the table of kinds. */
export const ROUTE_POLICY_KIND: RowWithStatus<RoutePolicySpec, RoutePolicyStatus> = {
  ...resource<Manifest<RoutePolicySpec, RoutePolicyStatus>>(POLICY_VERSION, ROUTE_POLICY, 'routepolicies'),
  schema: manifestWith(routePolicySpecSchema),
  trim: specifiedIn,
  trimStatus: ({ status }) => status ?? {},
  loading: 'if asked',
  optional: true,
};

/** What stands in for a policy whose file is not in use. */
export interface RefusedPolicy extends Specified<RoutePolicySpec> {
  isRefused: true;
}

/** Of any manifest of the kind, however faulty. Nothing unless its name and some target can be made out. */
export function refusedPolicyIn({ metadata, spec }: Record<string, unknown>): RefusedPolicy | undefined {
  const listed = isMapping(spec) ? [spec.targetRefs].flat() : [];
  const targetRefs = listed.filter(isMapping).flatMap(({ kind, name, sectionName }): PolicyField<'targetRefs'> => {
    if (typeof name !== 'string') return [];
    const section = typeof sectionName === 'string' && { sectionName };
    return [{ group: GATEWAY_GROUP, kind: kind === 'ListenerSet' ? kind : 'Gateway', name, ...section }];
  });
  const { name, namespace } = isMapping(metadata) ? metadata : {};
  if (typeof name !== 'string' || targetRefs.length === 0) return undefined;
  const place = { name, ...(typeof namespace === 'string' && { namespace }) };
  return { ...specifiedIn({ metadata: place, spec: { targetRefs } }), isRefused: true };
}
