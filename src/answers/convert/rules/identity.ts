// An Ingress can have `jwt` and `oidc` only from a RoutePolicy, so its rules name that very policy. Sessions then outlast the move.
import { checksIdentity } from '../../../model/identity.ts';
import type { Route } from '../../../model/route.ts';
import { type ConversionSource, Inexpressible } from './draft.ts';

const isOfIdentity = (field: string): boolean => field === 'jwt' || field === 'oidc';

/** Their keys. */
export function identityPoliciesOf({ objects, isStandardOnly }: ConversionSource, route: Route): string[] | undefined {
  if (!checksIdentity(route.access)) return undefined;
  const keys = (route.policies ?? []).filter(({ fields }) => fields.some(isOfIdentity)).map(({ key }) => key);
  if (isStandardOnly || keys.length === 0) throw new Inexpressible('jwt or oidc without a RoutePolicy');
  // Its other fields are written anew, and would hold twice.
  const mixed = keys.find((key) => !Object.keys(objects.routePolicies.get(key)?.spec ?? {}).every(isOfIdentity));
  if (mixed) throw new Inexpressible(`the jwt or oidc of the RoutePolicy ${mixed}, until it has no other fields`);
  return keys;
}
