// BackendTLSPolicies: which one holds for a port of a Service, and what it asks for.

import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { BackendTls } from '../model/backend.ts';
import type { BackendTlsPolicySpec, Specified } from '../objects/gateway-api/types.ts';
import { objectKey } from '../objects/keys.ts';
import { PUBLIC_AUTHORITIES } from '../references/certificates/public-authorities.ts';
import { partResolved, resolveAuthorities } from './certificates.ts';
import type { GatewayFault } from './faults.ts';
import type { GatewayLookups } from './lookups.ts';
import { firstByRank, rankOf } from './precedence.ts';

export const BACKEND_TLS_POLICY = 'BackendTLSPolicy';

/** The section of a target that names no port. */
const WHOLE_SERVICE = '';

export interface PolicyTarget {
  service: string;
  /** The name of a port, or `WHOLE_SERVICE`. */
  section: string;
  field: string;
}

interface TargetingPolicy {
  key: string;
  rank: string;
  sections: string[];
}

export interface CheckedPolicy {
  /** Absent if it is refused. Its Services are then not spoken to at all. */
  tls?: BackendTls;
  refusal?: GatewayFault;
  unresolved: GatewayFault[];
}

export interface BackendTlsPolicies {
  byService: Collection<readonly TargetingPolicy[]>;
  /** By the policy's key. Only those in use are checked, so no CA is loaded for another controller's policy. */
  checked: Collection<CheckedPolicy>;
}

export function targetsOfPolicy({ namespace, spec }: Specified<BackendTlsPolicySpec>): PolicyTarget[] {
  return spec.targetRefs.flatMap(({ group, kind, name, sectionName: section = WHOLE_SERVICE }, at) => {
    const target = { service: objectKey(namespace, name), section, field: `spec.targetRefs[${at}]` };
    return group === '' && kind === 'Service' ? target : [];
  });
}

function tlsWith(ca: string, { hostname, subjectAltNames = [] }: BackendTlsPolicySpec['validation']): BackendTls {
  const otherNames = subjectAltNames.map(({ type, hostname = '', uri = '' }) =>
    type === 'URI' ? ({ kind: 'uri', value: uri } as const) : ({ kind: 'dns', value: hostname } as const),
  );
  return { serverName: hostname, verify: { ca, name: hostname, ...(otherNames.length > 0 && { otherNames }) } };
}

function checkWellKnown(validation: BackendTlsPolicySpec['validation']): CheckedPolicy {
  if (validation.wellKnownCACertificates === 'System') {
    return { tls: tlsWith(PUBLIC_AUTHORITIES, validation), unresolved: [] };
  }
  const refusal: GatewayFault = {
    reason: 'Invalid',
    field: 'spec.validation.wellKnownCACertificates',
    message: 'Portico knows no such set of CAs, so no request is sent to the targets.',
    fix: 'Write System, or use caCertificateRefs.',
  };
  return { refusal, unresolved: [] };
}

function checkPolicy(read: Reader, lookups: GatewayLookups, key: string): CheckedPolicy | undefined {
  const validation = read.get(lookups.objects.backendTlsPolicies, key)?.spec.validation;
  if (!validation) return undefined;
  if (!validation.caCertificateRefs?.length) return checkWellKnown(validation);
  const field = 'spec.validation.caCertificateRefs';
  const { found, faults: unresolved } = partResolved(
    validation.caCertificateRefs.map((reference, at) => {
      const held = { holder: { kind: BACKEND_TLS_POLICY, key }, reference, field: `${field}[${at}]` };
      return resolveAuthorities(read, lookups, held, 'InvalidKind');
    }),
  );
  if (found.length > 0) return { tls: tlsWith(found.join(''), validation), unresolved };
  const message = 'None of the CAs can be used, so no request is sent to the targets.';
  return { refusal: { reason: 'NoValidCACertificate', field, message, fix: 'Correct the references.' }, unresolved };
}

export function indexBackendTlsPolicies(graph: Graph, lookups: GatewayLookups): BackendTlsPolicies {
  const byService = graph.group(
    'backendTlsByService',
    feed(lookups.objects.backendTlsPolicies, (policy, key) => {
      const targets = targetsOfPolicy(policy);
      return targets.map(({ service }) => {
        const sections = targets.filter((other) => other.service === service).map(({ section }) => section);
        return [service, { key, rank: rankOf(policy), sections }] as const;
      });
    }),
  );
  return { byService, checked: graph.memo('checkedBackendTls', (key, read) => checkPolicy(read, lookups, key)) };
}

/** The key of the oldest policy that names exactly this section. */
export function policyOnSection(policies: readonly TargetingPolicy[], section: string): string | undefined {
  return firstByRank(policies.filter(({ sections }) => sections.includes(section)))?.key;
}

/** One for the port comes before one for the whole Service. */
export function policyOnPort(policies: readonly TargetingPolicy[], portName: string): string | undefined {
  return policyOnSection(policies, portName) ?? policyOnSection(policies, WHOLE_SERVICE);
}
