// From a backendRef to the model's backend.

import type { Backend, BackendSettings, BackendTls } from '../../model/backend.ts';
import type { ServiceRef } from '../../objects/gateway-api/types.ts';
import type { Service, ServicePort } from '../../objects/types.ts';
import { portNumbered, resolveService } from '../../references/services.ts';
import { makeBackend, PLAIN_SETTINGS } from '../../references/targets.ts';
import { BACKEND_TLS_POLICY, policyOnPort } from '../backend-tls.ts';
import { describeKind } from '../certificates.ts';
import type { GatewayFault } from '../faults.ts';
import { keyOfReferent, missingGrant } from '../grants.ts';
import { missingGrantBehind } from '../shared/external-names.ts';
import type { RuleContext } from './context.ts';

/** What is sent to a backend. `decrypted` is what came in a TLS connection that the Gateway has ended. */
export type Traffic = 'http' | 'grpc' | 'decrypted' | 'tcp' | 'udp';

type Refusal = Omit<GatewayFault, 'field'>;

/** `variant` tells apart the backends whose TLS differs only in its certificates. */
type Encryption = { tls?: BackendTls; variant?: string } | Refusal;

function protocolOf(traffic: Traffic, { appProtocol }: Partial<ServicePort>): BackendSettings['protocol'] {
  if (traffic === 'http') return appProtocol === 'kubernetes.io/h2c' ? 'http2' : 'http1';
  return traffic === 'grpc' ? 'http2' : 'stream';
}

/** The Gateway's key goes into the backend, so `variant` names its Secret: no other fleet may share that backend. */
function withClientCertificate({ read, lookups, gateway }: RuleContext, tls: BackendTls, policy: string): Encryption {
  const secret = read.get(lookups.clientCertificates, gateway);
  const variant = `${BACKEND_TLS_POLICY} ${policy} ${secret ?? ''}`;
  if (secret === undefined) return { tls, variant };
  const pair = secret && read.get(lookups.references.keyPairs, secret);
  if (pair && 'certificate' in pair) {
    return { tls: { ...tls, identity: { chain: pair.certificate.chain, key: pair.certificate.key } }, variant };
  }
  const message = `The Gateway ${gateway} cannot present its certificate to the backend.`;
  return { reason: 'InvalidClientCertificateRef', message, fix: "The Gateway's status says why." };
}

function encryptionOf(context: RuleContext, service: string, port: Partial<ServicePort>): Encryption {
  const { read, lookups, findings } = context;
  const policies = read.get(lookups.backendTls.byService, service) ?? [];
  if (policies.length > 0) findings.servicesWithPolicies.add(service);
  const policy = policyOnPort(policies, port.name ?? '');
  if (policy === undefined) {
    if (port.appProtocol !== 'kubernetes.io/wss') return {};
    const message = `The Service ${service} asks for TLS by its appProtocol, and nothing says how to check its pods.`;
    return { reason: 'UnsupportedProtocol', message, fix: `Add a ${BACKEND_TLS_POLICY} for it.` };
  }
  const { tls } = read.require(lookups.backendTls.checked, policy);
  if (tls) return withClientCertificate(context, tls, policy);
  const message = `The Service ${service} needs TLS, and its ${BACKEND_TLS_POLICY} ${policy} cannot be used.`;
  return { reason: 'NoValidCACertificate', message, fix: "The policy's status says why." };
}

/** Its name could be that of a Service in another namespace, which would then be reached without a grant. */
function refuseExternalName(
  { read, lookups, route, gateway }: RuleContext,
  key: string,
  service: Service,
): Refusal | undefined {
  if (gateway === lookups.options.sharedGateway) return missingGrantBehind(read, lookups, route, service);
  if (lookups.options.fromFiles) return undefined;
  const message = `The Service ${key} is an ExternalName, which Gateway API advises against.`;
  return { reason: 'InvalidKind', message, fix: 'Use a Service with EndpointSlices.' };
}

function backendOrRefusal(
  context: RuleContext,
  reference: ServiceRef,
  traffic: Traffic,
  role: BackendSettings['role'],
): Backend | Refusal {
  const { read, lookups, route } = context;
  const key = keyOfReferent(route, reference);
  const service = read.get(lookups.references.services, key);
  const refusal = service?.type === 'ExternalName' && refuseExternalName(context, key, service);
  if (refusal) return refusal;
  const protocol = traffic === 'udp' ? 'UDP' : 'TCP';
  const query = { service: key, port: String(reference.port), protocol, onlyByNumber: true } as const;
  const resolution = resolveService(read, lookups.references, query);
  if ('fault' in resolution) {
    const { clause, fix } = resolution.fault;
    return { reason: 'BackendNotFound', message: `${clause.replace(/^t/, 'T')}.`, fix };
  }
  const port = (service && portNumbered(service, query)) ?? {};
  const encryption = traffic === 'tcp' || traffic === 'udp' ? {} : encryptionOf(context, key, port);
  if ('reason' in encryption) return encryption;
  const { tls, variant } = encryption;
  const settings = {
    ...PLAIN_SETTINGS,
    protocol: protocolOf(traffic, port),
    ...(tls && { tls }),
    ...(role && { role }),
  };
  const label = `${key}:${reference.port}`.replace(/[/:]/g, '-');
  return makeBackend(resolution.place, label, resolution.target, settings, variant);
}

function invalidKind(reference: ServiceRef, field: string): GatewayFault | undefined {
  if (reference.group === '' && reference.kind === 'Service') return undefined;
  const message = `Portico cannot send traffic to a ${describeKind(reference)}.`;
  return { reason: 'InvalidKind', field, message, fix: 'Name a Service.' };
}

/** A fault is also added to the context's findings. */
export function resolveBackend(
  context: RuleContext,
  reference: ServiceRef,
  field: string,
  traffic: Traffic,
  role?: BackendSettings['role'],
): Backend | GatewayFault {
  const { read, lookups, route, findings } = context;
  const found =
    invalidKind(reference, field) ??
    missingGrant(read, lookups.grants, route, reference, field) ??
    backendOrRefusal(context, reference, traffic, role);
  if ('id' in found) return found;
  const fault = { ...found, field };
  findings.unresolved.push(fault);
  return fault;
}
