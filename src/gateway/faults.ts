// A fault is told twice: as a condition in the object's status, and as an Event.

import type { ObjectRef } from '../model/owner.ts';
import type { Problem, Reason } from '../model/problem.ts';
import type { StatusCondition } from '../objects/gateway-api/statuses.ts';

/** Gateway API's reasons for conditions, each with the reason of its Event. */
const EVENT_REASONS = {
  BackendNotFound: 'MissingService',
  Conflicted: 'Conflict',
  HeldByIngress: 'Overridden',
  HostnameConflict: 'Conflict',
  IncompatibleFilters: 'InvalidValue',
  Invalid: 'InvalidValue',
  InvalidCACertificateKind: 'InvalidValue',
  InvalidCACertificateRef: 'UnusableCertificate',
  InvalidCertificateRef: 'UnusableCertificate',
  InvalidClientCertificateRef: 'UnusableCertificate',
  InvalidKind: 'InvalidValue',
  InvalidParameters: 'InvalidValue',
  InvalidPolicy: 'RoutesClosed',
  InvalidRouteKinds: 'InvalidValue',
  NoMatchingListenerHostname: 'NotAttached',
  NoMatchingParent: 'NotAttached',
  NotAllowed: 'NotAttached',
  NotAllowedByListeners: 'NotAttached',
  NoValidCACertificate: 'RoutesClosed',
  PolicyNotFound: 'RoutesClosed',
  PortUnavailable: 'Conflict',
  ProtocolConflict: 'Conflict',
  RefNotPermitted: 'RefNotPermitted',
  TargetNotFound: 'MissingPort',
  UnsupportedAddress: 'InvalidValue',
  UnsupportedProtocol: 'InvalidValue',
  UnsupportedValue: 'InvalidValue',
} as const satisfies Record<string, Reason>;

export interface GatewayFault extends Pick<Problem, 'field' | 'message' | 'fix'> {
  reason: keyof typeof EVENT_REASONS;
}

export function problemsFrom(object: ObjectRef, faults: readonly (GatewayFault | undefined)[]): Problem[] {
  return faults.flatMap((fault) => (fault ? { ...fault, object, reason: EVENT_REASONS[fault.reason] } : []));
}

/** The API server takes a message of 32 KiB, but nobody reads one. The Events have the rest. */
const MAX_FAULTS_IN_MESSAGE = 5;

export function describeFaults(faults: readonly GatewayFault[]): string {
  const lines = new Set(faults.map(({ field, message, fix }) => `${field}: ${message} ${fix}`));
  return [...lines].slice(0, MAX_FAULTS_IN_MESSAGE).join('\n');
}

export function holding(type: string, reason = type, message = ''): StatusCondition {
  return { type, status: 'True', reason, message };
}

export function failing(type: string, reason: string, message: string): StatusCondition {
  return { type, status: 'False', reason, message };
}

/** True, unless there is a fault. The first gives the reason. */
export function holdingUnless(type: string, ...faults: (GatewayFault | undefined)[]): StatusCondition {
  const present = faults.filter((fault) => fault !== undefined);
  return present[0] ? failing(type, present[0].reason, describeFaults(present)) : holding(type);
}

export function observedAt(observedGeneration: number, conditions: readonly StatusCondition[]): StatusCondition[] {
  return conditions.map((condition) => ({ ...condition, observedGeneration }));
}
