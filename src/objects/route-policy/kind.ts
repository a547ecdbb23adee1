import { resource } from '../api-resource.ts';
import { type Manifest, type RowWithStatus, specifiedIn } from '../gateway-api/kinds.ts';
import { manifestWith } from '../gateway-api/schemas.ts';
import type { PolicyStatus } from '../gateway-api/statuses.ts';
import { POLICY_VERSION, ROUTE_POLICY, type RoutePolicySpec, routePolicySpecSchema } from './schema.ts';

/** RoutePolicy's row in the table of kinds. */
export const ROUTE_POLICY_KIND: RowWithStatus<RoutePolicySpec, PolicyStatus> = {
  ...resource<Manifest<RoutePolicySpec, PolicyStatus>>(POLICY_VERSION, ROUTE_POLICY, 'routepolicies'),
  schema: manifestWith(routePolicySpecSchema),
  trim: specifiedIn,
  trimStatus: ({ status }) => status ?? {},
  loading: 'if asked',
  optional: true,
};
