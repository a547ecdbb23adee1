import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { Problem } from '../model/problem.ts';
import type { GatewaySpec, Specified } from '../objects/gateway-api/types.ts';
import { resolveKeyPair } from './certificates.ts';
import type { OwnClass } from './classes.ts';
import { type GatewayFault, problemsFrom } from './faults.ts';
import type { GatewayLookups } from './lookups.ts';
import { isWatchedNamespace } from './namespaces.ts';
import { type GatewayParameters, readParameters } from './parameters.ts';

export type Gateway = Specified<GatewaySpec>;

/** What a Gateway asks for besides its listeners. */
export interface CheckedGateway {
  /** The class's and then the Gateway's own. The later ones count. */
  parameters: GatewayParameters[];
  /** Its pods and Service cannot be made as it asks. Those that it has stay, and go on getting its routes. */
  refusal?: GatewayFault;
  /** The key of the Secret that it presents to backends, or why it cannot. */
  clientCertificate?: string | GatewayFault;
  problems: Problem[];
}

/** The Gateways that this controller serves. */
export function selectGateways(
  graph: Graph,
  { objects, options }: GatewayLookups,
  classes: Collection<OwnClass>,
): Collection<Gateway> {
  return graph.derive('ownGateways', objects.gateways, (gateway, read) => {
    const { gatewayClassName } = gateway.spec;
    const needsNoClass = options.fromFiles && !read.get(objects.gatewayClasses, gatewayClassName);
    const isOurs = needsNoClass || read.get(classes, gatewayClassName) !== undefined;
    return isOurs && isWatchedNamespace(read, objects, options, gateway.namespace) ? gateway : undefined;
  });
}

function unsupportedAddress({ addresses = [] }: GatewaySpec): GatewayFault | undefined {
  const at = addresses.findIndex(({ type }) => type !== 'IPAddress');
  if (at < 0) return undefined;
  return {
    reason: 'UnsupportedAddress',
    field: `spec.addresses[${at}].type`,
    message: `A Service cannot be given an address of the type ${addresses[at]?.type}.`,
    fix: 'Use IPAddress, or leave the address out and point the name at the one in the status.',
  };
}

function classFault({ gatewayClassName }: GatewaySpec): GatewayFault {
  return {
    reason: 'InvalidParameters',
    field: 'spec.gatewayClassName',
    message: `The parameters of the GatewayClass ${gatewayClassName} cannot be used.`,
    fix: "That class's own error says why.",
  };
}

function parametersOf(
  read: Reader,
  { objects }: GatewayLookups,
  { namespace, spec }: Gateway,
  ofClass: OwnClass | undefined,
): Pick<CheckedGateway, 'parameters' | 'refusal'> {
  if (ofClass?.refusal) return { parameters: [], refusal: classFault(spec) };
  const reference = spec.infrastructure?.parametersRef;
  const field = 'spec.infrastructure.parametersRef';
  const own = reference && readParameters(read, objects, { ...reference, namespace }, field);
  if (own && 'fault' in own) return { parameters: [], refusal: own.fault };
  return { parameters: [ofClass?.parameters, own?.parameters].filter((found) => found !== undefined) };
}

export function checkGateways(
  graph: Graph,
  lookups: GatewayLookups,
  classes: Collection<OwnClass>,
  gateways: Collection<Gateway>,
): Collection<CheckedGateway> {
  return graph.derive('checkedGateways', gateways, (gateway, read, key) => {
    const { spec } = gateway;
    const holder = { kind: 'Gateway', key };
    const { parameters, refusal: badParameters } = parametersOf(
      read,
      lookups,
      gateway,
      read.get(classes, spec.gatewayClassName),
    );
    const refusal = badParameters ?? unsupportedAddress(spec);
    const reference = spec.tls?.backend?.clientCertificateRef;
    const field = 'spec.tls.backend.clientCertificateRef';
    const clientCertificate =
      reference && resolveKeyPair(read, lookups, { holder, reference, field }, 'InvalidClientCertificateRef');
    const faults = [refusal, typeof clientCertificate === 'string' ? undefined : clientCertificate];
    return { parameters, refusal, clientCertificate, problems: problemsFrom(holder, faults) };
  });
}
