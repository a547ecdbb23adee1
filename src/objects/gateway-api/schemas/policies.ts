// The specs of ReferenceGrant and BackendTLSPolicy.
import type * as z from 'zod';
import { dnsLabel, enumField } from '../../schemas/fields.ts';
import { closedObject } from '../../schemas/validate.ts';
import type { BackendTlsPolicySpec, ReferenceGrantSpec } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import { constraint, fieldOfType, filledList, listUpTo, textLike } from './constraints.ts';
import {
  DOMAIN_PATTERN,
  exactHostname,
  groupName,
  KEY_PATTERN,
  kindName,
  referredName,
  sectionName,
  vendorOptions,
  wildcardHostname,
} from './names.ts';
import { distinctSections, LOCAL_REFERENCE_FIELDS } from './references.ts';

type Validation = BackendTlsPolicySpec['validation'];
type AltName = NonNullable<Validation['subjectAltNames']>[number];

const WELL_KNOWN_CAS = new RegExp(`^(?:System|${DOMAIN_PATTERN}/${KEY_PATTERN})$`);

export function referenceGrantSpecSchema(): z.ZodType<ReferenceGrantSpec> {
  return closedObject({
    from: filledList(16, closedObject({ group: groupName, kind: kindName, namespace: dnsLabel })),
    to: filledList(16, closedObject({ group: groupName, kind: kindName, name: referredName.optional() })),
  });
}

function checkTrust({ caCertificateRefs = [], wellKnownCACertificates }: Validation, fault: ReportFault): void {
  const hasOwnCas = caCertificateRefs.length > 0;
  if (hasOwnCas === Boolean(wellKnownCACertificates)) {
    fault([], 'needs either "caCertificateRefs" or "wellKnownCACertificates". Give exactly one.');
  }
}

function validation(): z.ZodType<Validation> {
  const altName = closedObject({
    type: enumField('Hostname', 'URI'),
    hostname: wildcardHostname.optional(),
    uri: textLike(/^[^:/?#]+:\/\//, 253, 'an absolute URI', 'Write it like spiffe://example.com/web.').optional(),
  }).check(fieldOfType<AltName>({ Hostname: 'hostname', URI: 'uri' }));
  return closedObject({
    hostname: exactHostname,
    caCertificateRefs: listUpTo(8, closedObject(LOCAL_REFERENCE_FIELDS)).optional(),
    wellKnownCACertificates: textLike(WELL_KNOWN_CAS, 253, 'a set of CAs', 'Use System.').optional(),
    subjectAltNames: listUpTo(5, altName).optional(),
  }).check(constraint(checkTrust));
}

export function backendTlsPolicySpecSchema(): z.ZodType<BackendTlsPolicySpec> {
  const target = closedObject({ ...LOCAL_REFERENCE_FIELDS, sectionName: sectionName.optional() });
  return closedObject({
    targetRefs: filledList(16, target).check(...distinctSections<z.output<typeof target>>()),
    validation: validation(),
    options: vendorOptions.optional(),
  });
}
