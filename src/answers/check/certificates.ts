import { DEFAULT_CERTIFICATE, type ServedCertificate } from '../../model/host.ts';
import { objectKey } from '../../sources/objects.ts';
import type { Inventory, Translated } from '../survey/survey.ts';
import type { Findings } from './findings.ts';
import type { Finding } from './report.ts';

const SOON_MS = 14 * 24 * 3600 * 1000;

function expiryOf(secret: string, field: string, certificate: ServedCertificate | undefined, now: Date): Finding[] {
  if (certificate === undefined || certificate === 'self-signed') return [];
  const end = new Date(certificate.notAfter * 1000);
  const [subject, day] = [`The certificate in the Secret ${secret}`, end.toISOString().slice(0, 10)];
  if (end <= now) {
    const message = `${subject} expired on ${day}. It is still served, and clients refuse it.`;
    return [{ severity: 'error', reason: 'ExpiredCertificate', field, message, fix: 'Issue it again.' }];
  }
  if (end.getTime() - now.getTime() > SOON_MS) return [];
  const message = `${subject} expires on ${day}.`;
  return [{ severity: 'notice', reason: 'ExpiringCertificate', field, message, fix: 'See that it is renewed.' }];
}

/** No object owns a flag, so the model has no problem for a default certificate that cannot be used. */
export function checkDefaultCertificate(
  translated: Translated,
  inventory: Inventory,
  now: Date,
  findings: Findings,
): void {
  const secret = translated.controller.options.defaultCertificate;
  if (secret === undefined || inventory.refused.has(`Secret ${secret}`)) return;
  const served = translated.translation.model.certificates.get(DEFAULT_CERTIFICATE);
  for (const finding of expiryOf(secret, 'data[tls.crt]', served, now)) findings.add('Secret', secret, finding);
  if (served !== 'self-signed') return;
  const exists = translated.objects.secrets.get(secret) !== undefined;
  findings.add('Secret', secret, {
    severity: inventory.cluster ? 'error' : 'warning',
    reason: exists ? 'UnusableCertificate' : 'MissingSecret',
    field: '',
    message: `--default-ssl-certificate names it, but it ${exists ? 'cannot be used' : 'was not found'}. A self-signed certificate is served.`,
    fix: 'Give it a certificate and its key, or correct the flag.',
  });
}

/** The model does not know today's date. */
export function checkExpiry({ controller, objects, translation }: Translated, now: Date, findings: Findings): void {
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
