import type { ClientCa } from '../../model/certificate.ts';
import { certificateGates, clientCaIn, type Gate } from '../../route-parts/client-certificates.ts';
import { meansTheSame } from '../options/object-references.ts';
import { annotation } from '../options/option.ts';
import { boolean, exactlyOneOf, integer, matching, objectName, regex, within } from '../options/parsers.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import { Context } from '../routes/context.ts';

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

export function loadClientCa(context: Context): ClientCa | undefined {
  return context.use(options.secret, (reference) => {
    const { key, data } = context.named(options.secret, reference);
    const depth = Math.max(1, context.value(options.depth));
    return within(`names the Secret ${key}, which`, () => clientCaIn(key, data, depth));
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

const MODES = { on: 'required', optional: 'optional', optional_no_ca: 'unverified', off: 'unasked' } as const;

export function clientCertificateGates(context: Context, ca: ClientCa): Gate[] {
  const page = context.value(options.errorPage);
  return certificateGates(ca, {
    mode: MODES[context.value(options.verify)],
    subject: context.value(options.subject),
    subjectField: 'auth-tls-match-cn',
    failureRedirect: page?.startsWith('http') ? page : undefined,
    sendsCertificate: context.value(options.passOn),
    admitsPlainHttp: true,
  });
}
