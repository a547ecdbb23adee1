// The check of a client's certificate, which routes make once the handshake has asked for one.
import type { ClientCa } from '../model/certificate.ts';
import { type HeaderEdit, setHeader } from '../model/headers.ts';
import type { Condition, Reply } from '../model/route.ts';
import { readTrust } from '../references/certificates/client-trust.ts';
import { readAuthorities, readRevocations } from '../references/certificates/pem.ts';
import type { TranslatedRegex } from '../regex/translate.ts';
import { ALWAYS, OVER_HTTP, regexConditions } from './conditions.ts';
import { reply } from './replies.ts';

/** Throws a `ValueError` if the Secret with this key and data holds none. */
export function clientCaIn(secret: string, data: Record<string, string>, depth: number): ClientCa {
  return {
    id: `${secret}:${depth}`,
    certificates: readAuthorities(data),
    revocations: readRevocations(data),
    ...readTrust(data),
    depth,
  };
}

/** What becomes of the requests that meet `when`: they are refused, or go on with these headers. */
export type Gate = { when: readonly Condition[] } & ({ refusal: Reply } | { headers: HeaderEdit[] });

export interface CertificateCheck {
  /** `optional` admits a client without a certificate, and `unverified` also one with a foreign one. */
  mode: 'required' | 'optional' | 'unverified' | 'unasked';
  subject?: TranslatedRegex;
  /** What its owner calls the regex for the subject. */
  subjectField: string;
  failureRedirect?: string;
  sendsCertificate: boolean;
  admitsPlainHttp: boolean;
}

/** The headers that tell the backend about the client's certificate. */
function describing({ sendsCertificate }: CertificateCheck, verdict: string): HeaderEdit[] {
  return [
    setHeader('ssl-client-verify', verdict),
    setHeader('ssl-client-subject-dn', { fact: 'clientSubject' }),
    setHeader('ssl-client-issuer-dn', { fact: 'clientIssuer' }),
    ...(sendsCertificate ? [setHeader('ssl-client-cert', { fact: 'clientCertificate' })] : []),
  ];
}

/** The outcomes of the check. The first whose conditions hold applies. */
export function certificateGates(ca: ClientCa, check: CertificateCheck): Gate[] {
  const { mode, subject, failureRedirect } = check;
  const unwanted = reply(403, `${check.subjectField} does not match the client certificate`);
  const refuse = (when: readonly Condition[], cause: string): Gate => ({
    when,
    refusal: failureRedirect ? reply(302, cause, { location: [failureRedirect] }) : reply(400, cause),
  });
  const admit = (when: Condition[], verdict: string): Gate[] => {
    const headers = describing(check, verdict);
    if (!subject) return [{ when, headers }];
    return [
      { when: [...when, ...regexConditions({ fact: 'clientSubject' }, subject)], headers },
      { when, refusal: unwanted },
    ];
  };
  const anonymous = (when: readonly Condition[]): Gate =>
    subject ? { when, refusal: unwanted } : { when, headers: [setHeader('ssl-client-verify', 'NONE')] };
  if (mode === 'unasked') return [anonymous(ALWAYS)];

  const uncertified = (when: readonly Condition[]): Gate =>
    mode === 'required' ? refuse(when, 'a client certificate is required') : anonymous(when);
  const elsewhere: Condition = { subject: { fact: 'clientCa' }, test: { equals: ca.id }, negate: true };
  const [plain, presented]: [Condition, Condition] = [{ connection: 'plain' }, { connection: 'certified' }];
  return [
    check.admitsPlainHttp ? anonymous([plain, OVER_HTTP]) : uncertified([plain]),
    { when: [elsewhere], refusal: reply(421, 'the connection was made for a host that asks for no such certificate') },
    ...admit([{ connection: 'verified' }], 'SUCCESS'),
    ...(mode === 'unverified'
      ? admit([presented], 'FAILED:certificate is not trusted')
      : [refuse([presented], 'the client certificate is not trusted')]),
    uncertified(ALWAYS),
  ];
}
