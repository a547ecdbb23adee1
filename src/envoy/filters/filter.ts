import type { Edge } from '../../model/edge.ts';
import type { Host } from '../../model/host.ts';
import type { Packed, Route } from '../api/generated.ts';
import type { RouteContext } from '../routes/route-rendering.ts';

/** There is a connection manager for each. */
export const CONNECTION_KINDS = ['http', 'https', 'https-client-ca'] as const;
export type ConnectionKind = (typeof CONNECTION_KINDS)[number];

export interface Arrival {
  kind: ConnectionKind;
  edge: Edge;
  /** See header-names.ts. */
  droppedInNames?: string;
}

export interface RenderedHost {
  host: Host;
  /** The Host of every request, if there is just one. */
  literalHost?: string;
  routes: readonly Route[];
}

/** One HTTP filter, and what routes and hosts say to it. */
export interface Filter {
  name: string;
  /** Nothing leaves the filter out of that connection manager. */
  config(arrival: Arrival): Packed | undefined;
  /** It runs only in a scope that turns it on. */
  isOff?: true;
  forRoute?(context: RouteContext): Packed | undefined;
  forHost?(host: RenderedHost): Packed | undefined;
  /** A host that says nothing to such a filter, nor any of its routes, turns it off. */
  idleUnlessTold?: true;
  /** Whether a host turns it off, for a filter that is told nothing. */
  isIdleOn?(host: RenderedHost): boolean;
}
