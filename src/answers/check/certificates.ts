import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { ServedCertificate } from '../../model/certificate.ts';
import { DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Secret } from '../../objects/types.ts';
import { checkKeyPair } from '../../references/certificates/key-pair.ts';
import { dateProblemOf } from '../explain/certificate-problems.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import type { Findings } from './findings.ts';
import type { Finding } from './report.ts';

function expiryOf(secret: string, field: string, certificate: ServedCertificate | undefined, now: Date): Finding[] {
  if (certificate === undefined || certificate === 'self-signed') return [];
  const problem = dateProblemOf(secret, certificate, now.getTime());
  return problem ? [{ ...problem, field }] : [];
}

/** nginx serves any key pair that OpenSSL reads, so one that only Envoy refuses, as for must-staple, breaks a host. */
export function isServedByNginx(secret: Secret | undefined): boolean {
  try {
    const { 'tls.crt': chain = '', 'tls.key': key = '' } = secret?.data ?? {};
    return new X509Certificate(chain).checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

/** No object owns a flag, so the model has no problem for a default certificate that cannot be used. */
export function checkDefaultCertificate(
  translated: ControllerTranslation,
  inventory: Inventory,
  now: Date,
  findings: Findings,
): void {
  const secret = translated.controller.options.defaultCertificate;
  if (secret === undefined || inventory.refused.has(`Secret ${secret}`)) return;
  const served = translated.translation.model.certificates.get(DEFAULT_CERTIFICATE);
  for (const finding of expiryOf(secret, 'data[tls.crt]', served, now)) findings.add('Secret', secret, finding);
  if (served !== 'self-signed') return;
  const found = translated.objects.secrets.get(secret);
  const pair = found && checkKeyPair(found.data);
  const fault = pair && 'unusable' in pair ? pair.unusable : 'was not found';
  findings.add('Secret', secret, {
    severity: inventory.cluster || isServedByNginx(found) ? 'error' : 'warning',
    reason: found ? 'UnusableCertificate' : 'MissingSecret',
    field: '',
    message: `--default-ssl-certificate names it, but it ${fault}. A self-signed certificate is served.`,
    fix: 'Give it a certificate and its key, or correct the flag.',
  });
}

/** Checks the certificates' dates. The model cannot, since it does not depend on the time. */
export function checkExpiry(
  { controller, objects, translation }: ControllerTranslation,
  now: Date,
  findings: Findings,
): void {
  const { certificates } = translation.model;
  const fallback = certificates.get(DEFAULT_CERTIFICATE);
  const { defaultCertificate } = controller.options;
  for (const [key, { info }] of translation.served.entries()) {
    for (const [index, { secretName }] of (objects.ingresses.get(key)?.tls ?? []).entries()) {
      const secret = objectKey(info.namespace, secretName ?? '');
      const certificate = certificates.get(secret);
      // The default certificate stands in for a missing or unusable Secret, under that Secret's id.
      if (certificate === fallback && secret !== defaultCertificate) continue;
      for (const finding of expiryOf(secret, `spec.tls[${index}].secretName`, certificate, now)) {
        findings.add('Ingress', key, finding);
      }
    }
  }
}
