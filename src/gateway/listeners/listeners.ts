import type { Collection } from '../../incremental/collection.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import { ownerKey } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import type { Termination } from '../../model/server-name.ts';
import type { AllowedNamespaces, ListenerSpec } from '../../objects/gateway-api/types.ts';
import { GATEWAY_CERTIFICATE, partResolved, resolveKeyPair } from '../certificates.ts';
import { type GatewayFault, problemsFrom } from '../faults.ts';
import type { Gateway } from '../gateways.ts';
import type { GatewayLookups } from '../lookups.ts';
import {
  asksForDefaultCertificate,
  fitsSharedGateway,
  noDefaultCertificate,
  standInCertificate,
  unfitForSharing,
} from '../shared/listeners.ts';
import { type ClientValidation, clientValidations, validationKey } from './client-validation.ts';
import { conflictFinder, type FindConflict, hostNameOfListener } from './conflicts.ts';
import type { ListenerOwner } from './owners.ts';
import { familyOf, routeKindsOf, unsupportedProtocol } from './protocols.ts';
import { type GatewaySocket, socketKey } from './sockets.ts';

/** What a route needs to know of a listener. It leaves out all that changes without changing a route. */
export interface AttachableListener {
  /** Unique among all listeners. */
  key: string;
  name: string;
  protocol: string;
  port: number;
  socket: string;
  hostName: string;
  passesThrough: boolean;
  routeKinds: string[];
  namespaces: AllowedNamespaces;
  /** No other listener gets the traffic for its hostname, even while this one cannot serve it. */
  ownsName: boolean;
  /** It is the shared Gateway's. */
  isShared: boolean;
}

export interface CheckedListener {
  attachable: AttachableListener;
  /** Why it is not accepted. */
  refusal?: GatewayFault;
  isConflicted: boolean;
  /** The references that cannot be used. */
  unresolved: GatewayFault[];
  termination?: Termination;
  isServed: boolean;
}

export interface CheckedOwner extends Omit<ListenerOwner, 'listeners' | 'rank' | 'isShared'> {
  listeners: CheckedListener[];
  problems: Problem[];
}

interface Checking {
  read: Reader;
  lookups: GatewayLookups;
  owner: ListenerOwner;
  sockets: Collection<GatewaySocket>;
  validations: Collection<ClientValidation>;
  findConflict: FindConflict;
}

const passesThrough = ({ protocol, tls }: ListenerSpec): boolean => protocol === 'TLS' && tls?.mode === 'Passthrough';

function unsupportedValue(
  { isShared }: ListenerOwner,
  listener: ListenerSpec,
  field: string,
): GatewayFault | undefined {
  const { protocol, tls, filters } = listener;
  const reason = 'UnsupportedValue';
  if (filters !== undefined) {
    return {
      reason,
      field: `${field}.filters`,
      message: 'Portico runs no filters on a listener.',
      fix: 'Remove them.',
    };
  }
  if (asksForDefaultCertificate(listener)) return isShared ? undefined : noDefaultCertificate(field);
  const terminates = protocol === 'HTTPS' || (protocol === 'TLS' && tls?.mode !== 'Passthrough');
  if (!terminates || (tls?.mode === 'Terminate' && tls.certificateRefs?.length)) return undefined;
  const fix = 'Set its mode to Terminate, and name a Secret in its certificateRefs.';
  return { reason, field: `${field}.tls`, message: 'The listener has no certificate to end TLS with.', fix };
}

function noValidCa(field: string): GatewayFault {
  return {
    reason: 'NoValidCACertificate',
    field,
    message: "The Gateway asks this listener's clients for certificates, and has no CA to check them with.",
    fix: "Correct the Gateway's spec.tls.frontend. Until then the listener refuses all connections.",
  };
}

/** `usable` are the keys of Secrets. The shared Gateway's ids are the Ingresses', which fall back on the default. */
function certificateIds({ read, lookups, owner }: Checking, listener: ListenerSpec, usable: string[]): string[] {
  if (!owner.isShared) return usable.map((key) => GATEWAY_CERTIFICATE + key);
  if (usable.length > 0) return usable;
  const standIn = standInCertificate(read, lookups, owner.object, listener);
  return standIn === undefined ? [] : [standIn];
}

function checkTermination(
  checking: Checking,
  listener: ListenerSpec,
  field: string,
): Pick<CheckedListener, 'termination' | 'unresolved' | 'refusal'> {
  const { read, lookups, owner, validations } = checking;
  const { found, faults } = partResolved(
    (listener.tls?.certificateRefs ?? []).map((reference, at) => {
      const held = { holder: owner.object, reference, field: `${field}.tls.certificateRefs[${at}]` };
      return resolveKeyPair(read, lookups, held, 'InvalidCertificateRef');
    }),
  );
  const isHttps = listener.protocol === 'HTTPS';
  const validation = isHttps ? read.get(validations, validationKey(owner.gateway, listener.port)) : undefined;
  const unresolved = [...faults, ...(validation?.faults ?? [])];
  if (validation && !validation.clientCa) return { unresolved, refusal: noValidCa(field) };
  const [certificate, ...others] = certificateIds(checking, listener, found);
  if (!certificate) return { unresolved };
  const moreCertificates = others.length > 0 ? others : undefined;
  return {
    unresolved,
    termination: { kind: 'terminate', certificate, moreCertificates, clientCa: validation?.clientCa },
  };
}

function checkListener(checking: Checking, listener: ListenerSpec, field: string): CheckedListener {
  const { read, owner, sockets, findConflict } = checking;
  const { name, protocol, port, allowedRoutes } = listener;
  const unfit = owner.isShared && !fitsSharedGateway(listener) ? unfitForSharing(listener, field) : undefined;
  const family = unfit ? undefined : familyOf(listener);
  const socket = socketKey(owner.gateway, listener);
  const conflict = family && findConflict(read, owner, listener, field);
  const taken = family && read.get(sockets, socket)?.unavailable;
  const unavailable: GatewayFault | undefined = taken && {
    reason: 'PortUnavailable',
    field: `${field}.port`,
    ...taken,
  };
  const displacement = family ? (conflict ?? unavailable) : (unfit ?? unsupportedProtocol(listener, field));
  const terminates = family === 'tls' && !passesThrough(listener);
  const tls = terminates ? checkTermination(checking, listener, field) : undefined;
  const refusal = displacement ?? unsupportedValue(owner, listener, field) ?? tls?.refusal;
  const { kinds, faults } = routeKindsOf(listener, field);
  return {
    attachable: {
      key: `${ownerKey(owner.object)} ${name}`,
      name,
      protocol,
      port,
      socket,
      hostName: hostNameOfListener(listener),
      passesThrough: passesThrough(listener),
      routeKinds: kinds,
      namespaces: allowedRoutes?.namespaces ?? { from: 'Same' },
      ownsName: !displacement,
      isShared: owner.isShared,
    },
    refusal,
    isConflicted: conflict !== undefined,
    unresolved: [...(tls?.unresolved ?? []), ...faults],
    termination: tls?.termination,
    isServed: !refusal && (!terminates || tls?.termination !== undefined),
  };
}

function problemsOf({ object, gateway, refusal }: ListenerOwner, listeners: readonly CheckedListener[]): Problem[] {
  const faults = listeners.flatMap((listener) => [listener.refusal, ...listener.unresolved]);
  const isGateways = (fault: GatewayFault | undefined): boolean => fault?.field.startsWith('spec.tls.') === true;
  return [
    ...problemsFrom(object, [refusal, ...faults.filter((fault) => !isGateways(fault))]),
    ...problemsFrom({ kind: 'Gateway', key: gateway }, faults.filter(isGateways)),
  ];
}

/** By `ownerKey`. */
export function checkListeners(
  graph: Graph,
  lookups: GatewayLookups,
  gateways: Collection<Gateway>,
  owners: Collection<ListenerOwner>,
  sockets: Collection<GatewaySocket>,
): Collection<CheckedOwner> {
  const validations = clientValidations(graph, lookups, gateways);
  const findConflict = conflictFinder(graph, owners, sockets);
  return graph.derive('checkedListeners', owners, (owner, read) => {
    const { object, generation, gateway, refusal } = owner;
    const checking = { read, lookups, owner, sockets, validations, findConflict };
    const listeners = owner.listeners.map((listener, at) => checkListener(checking, listener, `spec.listeners[${at}]`));
    return { object, generation, gateway, refusal, listeners, problems: problemsOf(owner, listeners) };
  });
}
