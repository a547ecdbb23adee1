import type { Collection } from '../../incremental/collection.ts';
import type { Single } from '../../incremental/computed.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { ClientCa } from '../../model/certificate.ts';
import type { ObjectRef } from '../../model/owner.ts';
import type { PublicAddress } from '../../model/port.ts';
import type { RoutePolicies } from '../../policy/policies.ts';
import type { FleetTraits } from '../../policy/scope.ts';
import type { BackendTlsPolicies } from '../backend-tls.ts';
import type { GatewayFault } from '../faults.ts';
import type { GatewayLookups } from '../lookups.ts';
import type { TargetingPolicies } from '../route-policies.ts';

export interface RouteLookups extends GatewayLookups {
  backendTls: BackendTlsPolicies;
  /** By the Gateway's key: the Secret that it presents to backends, or `false` if it names one that it cannot. */
  clientCertificates: Collection<string | false>;
  routePolicies: RoutePolicies;
  targetingPolicies: TargetingPolicies;
  /** Of the fleet that serves the shared Gateway. */
  mainTraits: Single<FleetTraits>;
}

/** What building a route's rules finds on the way. */
export interface RuleFindings {
  /** For the condition `ResolvedRefs`. */
  unresolved: GatewayFault[];
  /** By the rule's index: why it cannot be served as it is written. */
  invalid: Map<number, GatewayFault>;
  /** The Services in use that some BackendTLSPolicy names. */
  servicesWithPolicies: Set<string>;
  /** The CAs that its RoutePolicies want clients' certificates from. */
  clientCas: ClientCa[];
}

/** One route, as one port of one Gateway serves it. */
export interface RuleContext {
  read: Reader;
  lookups: RouteLookups;
  route: ObjectRef;
  gateway: string;
  address: PublicAddress;
  /** The keys of the RoutePolicies that target the listener. */
  targeting: readonly string[];
  findings: RuleFindings;
}

/** Ends the building of a rule. */
export class InvalidRule extends Error {
  readonly fault: GatewayFault;

  constructor(field: string, message: string, fix: string, reason: GatewayFault['reason'] = 'UnsupportedValue') {
    super(message);
    this.fault = { reason, field, message, fix };
  }
}

export function unknownValue(field: string, value: string, known: readonly string[]): InvalidRule {
  return new InvalidRule(field, `Portico does not know the value ${value}.`, `Use one of ${known.join(', ')}.`);
}
