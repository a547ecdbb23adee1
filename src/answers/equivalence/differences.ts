// How two effects differ, in a user's words.

import { equal } from '../../support/equal.ts';
import type { Detail } from '../diff/change.ts';
import { detailsOf } from '../diff/details.ts';
import { summaryOfRoute } from '../diff/routes.ts';
import type { ShareEffect } from './backend-effects.ts';
import { type DifferingCase, onBoth } from './cases.ts';
import type { RouteEffect } from './effect.ts';

function sharesOf({ action }: RouteEffect): ShareEffect[] {
  return action.kind === 'forward' ? action.shares : [];
}

/** What a summary of the route tells. */
function outlineOf(effect: RouteEffect): unknown {
  if (effect.action.kind === 'reply') return effect.action.status;
  return sharesOf(effect).map(({ backend, fraction }) => [backend?.name, fraction]);
}

/** With the fields side by side, so that their names read well. */
function flattened({ access, action, ...others }: RouteEffect): object {
  const { kind, shares, ...acting } = { shares: undefined, ...action };
  return { admittedAddresses: 'all', ...access, ...acting, ...others };
}

function backendDetailsOf(old: readonly ShareEffect[], next: readonly ShareEffect[]): Detail[] {
  return old.flatMap(({ backend, affinityTag }, at) => {
    const other = { ...next[at]?.backend, affinityTag: next[at]?.affinityTag };
    return detailsOf({ ...backend, affinityTag }, other, [`backend ${backend?.name}`]);
  });
}

/** Where the outcomes differ, the rest follows from that. */
export function detailsOfCase({ routes, effects }: DifferingCase): Detail[] {
  const [old, next] = effects;
  if (!equal(outlineOf(old), outlineOf(next))) {
    const [was, is] = onBoth(routes, summaryOfRoute);
    return [{ what: 'outcome', old: was, new: is }];
  }
  return [...detailsOf(flattened(old), flattened(next)), ...backendDetailsOf(sharesOf(old), sharesOf(next))];
}
