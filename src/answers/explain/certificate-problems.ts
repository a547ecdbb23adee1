// The problems of certificates that the model cannot hold: those of today's date, and those of a flag, which no
// object owns.
import type { Certificate } from '../../model/certificate.ts';
import { ownerKey } from '../../model/owner.ts';
import { servedSecretsOf } from '../ingresses/tls-entries.ts';
import { timeOf, useOfDefault, validityOf } from './certificates.ts';
import type { ProblemSummary } from './explanation.ts';
import type { Routing } from './routing.ts';

interface DateProblem extends Omit<ProblemSummary, 'object' | 'field'> {
  reason: 'ExpiringCertificate' | 'ExpiredCertificate' | 'NotYetValidCertificate';
}

const STILL_SERVED = 'It is still served, and clients refuse it.';

const dayOf = (seconds: number): string => timeOf(seconds).slice(0, 10);

/** What is amiss with the dates of the certificate in `secret`, if anything is. */
export function dateProblemOf(secret: string, certificate: Certificate, now: number): DateProblem | undefined {
  const subject = `The certificate in the Secret ${secret}`;
  switch (validityOf(certificate, now)) {
    case 'valid':
      return undefined;
    case 'expiring': {
      const message = `${subject} expires on ${dayOf(certificate.notAfter)}.`;
      return { severity: 'notice', reason: 'ExpiringCertificate', message, fix: 'See that it is renewed.' };
    }
    case 'expired': {
      const message = `${subject} expired on ${dayOf(certificate.notAfter)}. ${STILL_SERVED}`;
      return { severity: 'error', reason: 'ExpiredCertificate', message, fix: 'Issue it again.' };
    }
    case 'not-yet-valid': {
      const message = `${subject} is not valid until ${timeOf(certificate.notBefore).replace('.000', '')}. ${STILL_SERVED}`;
      const fix = "Issue it again, and check the issuer's clock.";
      return { severity: 'error', reason: 'NotYetValidCertificate', message, fix };
    }
  }
}

export function dateProblemsOf(routing: Routing, ingress: string, now: number): ProblemSummary[] {
  return [...servedSecretsOf(routing, ingress)].flatMap(([secret, field]) => {
    const pair = routing.keyPairs.get(secret);
    const problem = pair && 'certificate' in pair ? dateProblemOf(secret, pair.certificate, now) : undefined;
    return problem ? [{ object: ownerKey({ kind: 'Ingress', key: ingress }), field, ...problem }] : [];
  });
}

export function defaultCertificateProblems(routing: Routing, now: number): ProblemSummary[] {
  const use = useOfDefault(routing);
  if (!use) return [];
  const { secret, certificate, fault } = use;
  const object = `Secret ${secret}`;
  if (fault) {
    const reason = fault.state === 'missing' ? 'MissingSecret' : 'UnusableCertificate';
    const message = `--default-ssl-certificate names it, but it ${fault.clause}. A self-signed certificate is served.`;
    return [{ object, severity: 'error', reason, field: '', message, fix: fault.fix }];
  }
  const problem = certificate && dateProblemOf(secret, certificate, now);
  return problem ? [{ object, field: 'data[tls.crt]', ...problem }] : [];
}
