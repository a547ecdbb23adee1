import { type AddressRule, type Cidr, checksAddress } from '../../model/access.ts';
import { mayBlock } from '../../model/firewall.ts';
import { checksIdentity } from '../../model/identity.ts';
import type { Route } from '../../model/route.ts';
import type { XdsMatcher, XdsOnMatch } from '../api/generated.ts';
import { hasHeader, when } from '../api/matchers.ts';
import { extension, pack } from '../api/pack.ts';
import { CLIENT_HEADER, isWithin } from '../http/client-address.ts';
import { INTERNAL } from '../internal-headers.ts';
import type { Filter } from './filter.ts';

export const RBAC = 'envoy.extensions.filters.http.rbac.v3';

function verdict(allow: boolean): XdsOnMatch {
  const action = allow ? undefined : 'DENY';
  return { action: extension('verdict', 'envoy.config.rbac.v3.Action', { name: 'addresses', action }) };
}

/** The first rule that holds the client decides. Neighbours that agree become one lookup. */
export function judging(rules: readonly AddressRule[], otherwise: boolean): XdsMatcher {
  const runs: { allow: boolean; ranges: Cidr[] }[] = [];
  const last = rules.find(({ ranges }) => ranges === 'all');
  for (const { allow, ranges } of rules) {
    if (ranges === 'all') break;
    const run = runs.at(-1);
    if (run?.allow === allow) run.ranges = run.ranges.concat(ranges);
    else if (ranges.length > 0) runs.push({ allow, ranges });
  }
  const matchers = runs.map(({ allow, ranges }) => ({
    predicate: isWithin(CLIENT_HEADER, ranges),
    on_match: verdict(allow),
  }));
  return { matcher_list: runs.length > 0 ? { matchers } : undefined, on_no_match: verdict(last?.allow ?? otherwise) };
}

function onlyFor(ranges: readonly Cidr[] | undefined, matcher: XdsMatcher): XdsMatcher {
  if (!ranges) return matcher;
  const on_no_match = verdict(false);
  return ranges.length > 0 ? { ...when(isWithin(CLIENT_HEADER, ranges), { matcher }), on_no_match } : { on_no_match };
}

/** A connection that was opened under Portico 0.1.0 lacks the filters of these guards, but does have this one. */
function needsNewerFilters({ firewall, access }: Route): boolean {
  return mayBlock(firewall) || checksIdentity(access);
}

function onlyWithNewerFilters(matcher: XdsMatcher): XdsMatcher {
  return { ...when(hasHeader(INTERNAL.hasNewerFilters), { matcher }), on_no_match: verdict(false) };
}

export const addresses: Filter = {
  name: 'addresses',
  idleUnlessTold: true,
  sharedSwitch: 'limits',
  config: () => pack(`${RBAC}.RBAC`, {}),
  forRoute({ route }) {
    if (!checksAddress(route.access) && !needsNewerFilters(route)) return undefined;
    const { addresses: listed = [], blocked: ranges, confinedTo, anyOf } = route.access ?? {};
    const blocked = ranges ? [{ allow: false, ranges }] : [];
    const byAddress = onlyFor(confinedTo, judging([...blocked, ...(anyOf ? [] : listed)], true));
    const matcher = needsNewerFilters(route) ? onlyWithNewerFilters(byAddress) : byAddress;
    // Where one passed check is enough, the list refuses nobody by itself: Lua reads its verdict.
    const shadow_matcher = anyOf && judging(listed, false);
    return pack(`${RBAC}.RBACPerRoute`, { rbac: { matcher, shadow_matcher } });
  },
};
