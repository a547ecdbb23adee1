// The filters that most of Portico's own are made of.
import type { HeaderMutation, Packed, XdsMatcher } from './generated.ts';
import { pack } from './pack.ts';

export const COMPOSITE = 'envoy.extensions.filters.http.composite.v3.Composite';

/** Runs other filters, but only for the requests that the matcher picks. */
export function composite(matcher: XdsMatcher): Packed {
  return pack(COMPOSITE, { matcher });
}

/** Replaces a composite filter's matcher on one route. */
export function compositeForRoute(matcher: XdsMatcher): Packed {
  return pack(`${COMPOSITE}PerRoute`, { matcher });
}

export function mutatingRequest(request_mutations: readonly HeaderMutation[]): Packed {
  return pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', { mutations: { request_mutations } });
}
