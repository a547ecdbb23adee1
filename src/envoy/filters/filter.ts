import type { ClientCa } from '../../model/certificate.ts';
import type { Host } from '../../model/host.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import type { WebPort } from '../../model/port.ts';
import type { Telemetry } from '../../model/telemetry.ts';
import type { Packed, Route } from '../api/generated.ts';
import type { RouteRendering } from '../routes/route-rendering.ts';

/** A TLS port has a second connection manager, for the connections that are asked for a certificate. */
export type ConnectionKind = 'http' | 'https' | 'https-client-ca';

/** What one connection manager is rendered from. */
export interface Arrival {
  kind: ConnectionKind;
  port: WebPort;
  http: HttpSettings;
  telemetry: Telemetry;
  /** The characters for which a header is dropped, unless its route tolerates them. See header-names.ts. */
  droppedInNames?: string;
}

export interface RenderedHost {
  host: Host;
  /** That which the host's own handshake asks for. */
  clientCa?: ClientCa;
  /** The Host of every request, if there is just one. */
  literalHost?: string;
  routes: readonly Route[];
}

/** Filters with the same one run all together or not at all. See switches.ts. */
export type SharedSwitch = 'second-lookup' | 'limits' | 'seldom-used';

/** One HTTP filter, and what routes and hosts say to it. */
export interface Filter {
  name: string;
  /** Return `undefined` to omit the filter from this connection manager. */
  config(arrival: Arrival): Packed | undefined;
  /** It runs only in a scope that turns it on. */
  isOff?: true;
  sharedSwitch?: SharedSwitch;
  forRoute?(context: RouteRendering): Packed | undefined;
  forHost?(host: RenderedHost): Packed | undefined;
  /** Turn it off for a host where neither `forHost` nor any `forRoute` gives it settings. */
  idleUnlessTold?: true;
  /** Whether to turn it off for this host, where `forHost` gives it no settings. */
  isIdleOn?(host: RenderedHost): boolean;
}
