import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { KeyPair } from '../model/backend.ts';
import type { Fleet } from '../model/fleet.ts';
import type { Model } from '../model/model.ts';
import type { Draft, Placed, ResourceKind } from '../xds/resource.ts';

/** What the configuration depends on besides the model. */
export interface RenderOptions {
  /** Where the sidecar checks passwords, on Envoy's loopback. */
  sidecarPort: number;
  /** Where the firewall listens beside each Envoy, if not where the chart has it. */
  firewallSocket?: string;
  /** Put every filter chain into the HTTPS listener, instead of sending each by FCDS. */
  inlineChains?: boolean;
  /** Stands in for a missing certificate. Without it, such a secret has no key, as in `portico render`. */
  selfSigned?: KeyPair;
  /** While it has a value, hosts get no scopes, so that a cold start can send the rest first. */
  holdScopes?: Collection<true>;
  /** The main fleet's proxies serve every fleet, as for files. No two ports may then have one name. */
  sharesProxies?: boolean;
}

/** Turns a resource into the form in which it is kept: bytes for a proxy, or the draft itself for a person. */
export type Finish<T> = (kind: ResourceKind, draft: Draft) => T;

/** What the parts of the rendering share. */
export interface Rendering<T> {
  graph: Graph;
  model: Model;
  /** The fleets that have proxies of their own, and so need what every proxy has once. */
  proxyFleets: Collection<Fleet>;
  options: RenderOptions;
  finish: Finish<T>;
  /** Finishes a resource, once, and says which fleets get it. */
  place(fleets: readonly string[], kind: ResourceKind, name: string, draft: Draft): Placed<T>;
}
