// A rule of an HTTPRoute while it is being written, and what the writing may look at.

import type { ControllerOptions } from '../../../ingress/controller-options.ts';
import type { Values } from '../../../ingress/options/values.ts';
import type { IngressInfo } from '../../../ingress/parse/host-rule.ts';
import type { Host } from '../../../model/host.ts';
import type { RouteFilter, ValueMatch } from '../../../objects/gateway-api/types.ts';
import type { ReadonlyObjects } from '../../../objects/objects.ts';
import type { RoutePolicySpec } from '../../../objects/route-policy/schema.ts';
import { InputFault } from '../../../support/errors.ts';

/** The Ingresses' side of a conversion. */
export interface ConversionSource {
  objects: ReadonlyObjects;
  settings: Values;
  controller: ControllerOptions;
  /** No RoutePolicy may be written. */
  isStandardOnly: boolean;
  /** By `placeOf`: the Service ports whose TLS a BackendTLSPolicy gives. */
  withTlsPolicy: ReadonlySet<string>;
}

export interface SourceHost {
  host: Host;
  /** Those that have a part in it, oldest first. */
  ingresses: [IngressInfo, ...IngressInfo[]];
}

/** The Ingress whose route is being converted. The rule goes into its namespace. */
export interface RuleSource extends ConversionSource, SourceHost {
  ingress: IngressInfo;
}

export interface DraftMatch {
  path: { type: string; value: string };
  method?: string;
  headers?: DraftValueMatch[];
  queryParams?: DraftValueMatch[];
}

/** Without a type, it is `Exact`. */
export type DraftValueMatch = Omit<ValueMatch, 'type'> & { type?: string };

export interface DraftServiceRef {
  name: string;
  namespace?: string;
  port: number;
}

/** What a rule does with its requests. */
export interface Behaviour {
  filters: RouteFilter[];
  backendRefs: (DraftServiceRef & { weight?: number })[];
  /** All that the standard fields cannot say. */
  policy: RoutePolicySpec;
  /** The keys of policies that exist already. */
  named?: string[];
}

export interface DraftRule extends Behaviour {
  namespace: string;
  matches: DraftMatch[];
}

/** Neither Gateway API nor a RoutePolicy can say it. The message names it, as in "a test of the client's address". */
export class Inexpressible extends InputFault {}

/** A rule without backends answers 500. */
export const ANSWERS_AN_ERROR: Behaviour = { filters: [], backendRefs: [], policy: {} };
