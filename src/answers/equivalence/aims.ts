// What a request needs, beyond meeting two routes, to show one of the ways in which they differ.

import type { Route } from '../../model/route.ts';
import { pathSent } from '../explain/outcome.ts';
import type { TracedRequest } from '../explain/traced-request.ts';
import { addressBetween, addressesInBoth, holdsUnnamedClient } from './address-sets.ts';
import { type DifferingCase, onBoth } from './cases.ts';
import { clientsOf } from './guard-effects.ts';

export interface Aim {
  clientAddress?: string;
  bodyBytes?: number;
  /** It must come out differently on the two sides. */
  urlOf?(route: Route, request: TracedRequest): string;
}

function urlOf(route: Route, request: TracedRequest): string {
  const { action } = route;
  return action.kind === 'forward' ? pathSent(route, action, request) : request.fill(action.location ?? [], route);
}

/** `what` is that of a detail of the case. */
export function aimAt({ routes, effects }: DifferingCase, what: string): Aim {
  const [old, next] = onBoth(routes, ({ access = {} }) => clientsOf(access));
  if (what === 'admitted addresses') return { clientAddress: addressBetween(old.admitted, next.admitted) };
  if (what === 'addresses that need no login') return { clientAddress: addressBetween(old.trusted, next.trusted) };
  // Any other difference is hidden from a client that is refused.
  const admitted = addressesInBoth(old.admitted, next.admitted);
  const clientAddress = holdsUnnamedClient(admitted) ? undefined : addressBetween(admitted, []);
  if (what === 'max body bytes') {
    const limits = effects.flatMap(({ maxBodyBytes }) => maxBodyBytes || []);
    return { clientAddress, bodyBytes: limits.length > 0 ? Math.min(...limits) + 1 : undefined };
  }
  return /^(location|rewrite)\b/.test(what) ? { clientAddress, urlOf } : { clientAddress };
}
