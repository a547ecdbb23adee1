import type { ClientCa } from '../../model/certificate.ts';
import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Condition, Reply } from '../../model/route.ts';
import { readTrust } from '../../references/certificates/client-trust.ts';
import { readAuthorities, readRevocations } from '../../references/certificates/pem.ts';
import { meansTheSame } from '../options/object-references.ts';
import { annotation } from '../options/option.ts';
import { boolean, exactlyOneOf, integer, matching, objectName, regex, within } from '../options/parsers.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import { Context } from '../routes/context.ts';
import { ALWAYS, OVER_HTTP, reply } from '../routes/route-context.ts';
import { regexConditions } from '../variables/conditions.ts';

const scope = 'host';

export const clientCertificateOptions = {
  secret: annotation('auth-tls-secret', {
    parse: objectName,
    names: 'Secret',
    guards: true,
    scope,
    risk: 'Medium',
    help: 'Asks for a client certificate issued by `ca.crt` and not revoked in `ca.crl`. Plain HTTP is not checked.',
  }),
  verify: annotation('auth-tls-verify-client', {
    parse: exactlyOneOf('on', 'off', 'optional', 'optional_no_ca'),
    default: 'on',
    scope,
    risk: 'Medium',
    help: '`optional` admits a client without a certificate, and `optional_no_ca` also one with a foreign one.',
    differs: '`ssl-client-verify` gives no reason after `FAILED:` beyond that the certificate is not trusted.',
  }),
  depth: annotation('auth-tls-verify-depth', {
    parse: integer(0, 100),
    default: '1',
    scope,
    help: "The most intermediate CAs in a client's chain.",
  }),
  subject: annotation('auth-tls-match-cn', {
    parse: (text) => regex(matching(/^CN=/, 'a pattern that begins with CN=', 'CN=(till|scanner)')(text)),
    guards: true,
    scope,
    risk: 'High',
    help: "A regex that the certificate's subject must hold; otherwise 403.",
  }),
  passOn: annotation('auth-tls-pass-certificate-to-upstream', {
    parse: boolean,
    default: 'false',
    scope,
    help: 'Sends the certificate as `ssl-client-cert`.',
    differs: "A client's own `ssl-client-*` headers are removed on every host.",
  }),
  errorPage: annotation('auth-tls-error-page', {
    parse: matching(/^(https?:\/\/|\/)[\x21-\x7e]{0,2000}$/, 'a URL', 'https://example.com/no-certificate'),
    scope,
    risk: 'High',
    help: 'A URL to redirect to in place of the 400.',
    differs: 'A bare path is ignored, since it would be refused too.',
  }),
};

const options = clientCertificateOptions;

/** What becomes of the requests that meet `when`: they are refused, or go on with these headers. */
export type Gate = { when: readonly Condition[] } & ({ refusal: Reply } | { headers: HeaderEdit[] });

export function loadClientCa(context: Context): ClientCa | undefined {
  return context.use(options.secret, (reference) => {
    const { key, data } = context.named(options.secret, reference);
    const depth = Math.max(1, context.value(options.depth));
    return within(`names the Secret ${key}, which`, () => ({
      id: `${key}:${depth}`,
      certificates: readAuthorities(data),
      revocations: readRevocations(data),
      ...readTrust(data),
      depth,
    }));
  });
}

/** Only the `auth-tls-*` of the Ingress whose CA holds for the host are read. Others that differ are told so. */
export function reportIdleClientOptions(owner: Context, ingresses: readonly IngressInfo[]): void {
  const decider = owner.ingress;
  const message = decider
    ? `This is ignored: the Ingress ${decider.key} decides how the host checks client certificates.`
    : 'This is ignored, since no auth-tls-secret goes with it.';
  const fix = decider ? 'Set it there.' : 'Name the Secret of the CA.';
  for (const ingress of ingresses) {
    const context = new Context(owner.env, ingress);
    const asksForCa = context.annotated(options.secret) !== undefined;
    for (const option of [options.verify, options.subject, options.depth]) {
      const isSet = asksForCa || context.annotated<unknown>(option) !== undefined;
      if (!isSet || (decider && meansTheSame(option, decider.values, ingress.values))) continue;
      context.report(option, 'Overridden', message, fix);
    }
  }
}

/** The headers that tell the backend about the client's certificate. */
function describing(context: Context, verdict: string): HeaderEdit[] {
  return [
    setHeader('ssl-client-verify', verdict),
    setHeader('ssl-client-subject-dn', { fact: 'clientSubject' }),
    setHeader('ssl-client-issuer-dn', { fact: 'clientIssuer' }),
    ...(context.value(options.passOn) ? [setHeader('ssl-client-cert', { fact: 'clientCertificate' })] : []),
  ];
}

/** The outcomes of the check of a client's certificate. The first whose conditions hold applies. */
export function clientCertificateGates(context: Context, ca: ClientCa): Gate[] {
  const mode = context.value(options.verify);
  const subject = context.value(options.subject);
  const page = context.value(options.errorPage);
  const unwanted = reply(403, 'auth-tls-match-cn does not match the client certificate');
  const refuse = (when: readonly Condition[], cause: string): Gate => ({
    when,
    refusal: page?.startsWith('http') ? reply(302, cause, { location: [page] }) : reply(400, cause),
  });
  const admit = (when: Condition[], verdict: string): Gate[] => {
    const headers = describing(context, verdict);
    if (!subject) return [{ when, headers }];
    return [
      { when: [...when, ...regexConditions({ fact: 'clientSubject' }, subject)], headers },
      { when, refusal: unwanted },
    ];
  };
  const anonymous = (when: readonly Condition[]): Gate =>
    subject ? { when, refusal: unwanted } : { when, headers: [setHeader('ssl-client-verify', 'NONE')] };
  if (mode === 'off') return [anonymous(ALWAYS)];

  const elsewhere: Condition = { subject: { fact: 'clientCa' }, test: { equals: ca.id }, negate: true };
  const presented: Condition[] = [{ connection: 'certified' }];
  return [
    anonymous([{ connection: 'plain' }, OVER_HTTP]),
    { when: [elsewhere], refusal: reply(421, 'the connection was made for a host that asks for no such certificate') },
    ...admit([{ connection: 'verified' }], 'SUCCESS'),
    ...(mode === 'optional_no_ca'
      ? admit(presented, 'FAILED:certificate is not trusted')
      : [refuse(presented, 'the client certificate is not trusted')]),
    mode === 'on' ? refuse(ALWAYS, 'a client certificate is required') : anonymous(ALWAYS),
  ];
}
