import type { AddressRule, Cidr } from '../../model/access.ts';
import type { Principal, RbacRules } from '../generated/api.ts';
import { cidrRange } from '../matchers.ts';
import { pack } from '../pack.ts';
import type { Filter } from './filter.ts';

const EVERYBODY: Principal = { any: true };
const NOBODY: Principal = { not_id: EVERYBODY };

function anyOf(ids: Principal[]): Principal {
  return ids.length === 0 ? NOBODY : { or_ids: { ids } };
}

function within(ranges: Cidr[] | 'all'): Principal[] {
  return ranges === 'all' ? [EVERYBODY] : ranges.map((range) => ({ remote_ip: cidrRange(range) }));
}

/** Those whom a rule allows before any denies them. */
function allowedBy(rules: readonly AddressRule[]): Principal {
  const denied: Principal[] = [];
  const allowed: Principal[] = [];
  let run: Principal[] = [];
  for (const [at, { allow, ranges }] of rules.entries()) {
    if (!allow) denied.push(...within(ranges));
    else run.push(...within(ranges));
    if (!allow || rules[at + 1]?.allow) continue;
    allowed.push(denied.length === 0 ? anyOf(run) : { and_ids: { ids: [anyOf(run), { not_id: anyOf([...denied]) }] } });
    run = [];
  }
  return anyOf(allowed);
}

function admitting(principal: Principal): RbacRules {
  return { policies: { addresses: { permissions: [{ any: true }], principals: [principal] } } };
}

export const addresses: Filter = {
  name: 'addresses',
  idleUnlessTold: true,
  config: () => pack('envoy.extensions.filters.http.rbac.v3.RBAC', {}),
  forRoute({ route: { access } }) {
    if (!access?.blocked && !access?.addresses) return undefined;
    const listed = access.addresses ?? [];
    const blocked = access.blocked ? [{ allow: false, ranges: access.blocked }] : [];
    const enforced = [...blocked, ...(access.anyOf ? [] : listed), { allow: true, ranges: 'all' } as const];
    // Where one passed check is enough, the list refuses nobody by itself: Lua reads its verdict.
    const shadow_rules = access.anyOf && admitting(allowedBy(listed));
    return pack('envoy.extensions.filters.http.rbac.v3.RBACPerRoute', {
      rbac: { rules: admitting(allowedBy(enforced)), shadow_rules },
    });
  },
};
