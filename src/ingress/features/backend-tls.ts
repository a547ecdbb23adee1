import type { BackendTls } from '../../model/backend.ts';
import { literalOf } from '../../model/text.ts';
import { readAuthorities } from '../../references/certificates/pem.ts';
import { ValueError } from '../../references/value-error.ts';
import { cipherList, tlsVersions } from '../options/ciphers.ts';
import { annotation, setting } from '../options/option.ts';
import { boolean, hostName, integer, objectName, onOff, within } from '../options/parsers.ts';
import { given } from '../options/values.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { template } from '../variables/template.ts';

export const backendTlsOptions = {
  secret: annotation('proxy-ssl-secret', {
    parse: objectName,
    names: 'Secret',
    guards: true,
    risk: 'Medium',
    help: 'Holds the CA (`ca.crt`) and the client certificate for TLS to the pods. The other `proxy-ssl-*` need it.',
    differs: "Only the host's Ingresses in the same namespace inherit it.",
  }),
  verify: annotation('proxy-ssl-verify', {
    parse: onOff,
    default: 'off',
    guards: true,
    help: "Checks the pod's certificate for its issuer and `proxy-ssl-name`.",
    differs: 'A value other than `on` or `off`, such as `true`, closes the routes instead of counting as `off`.',
  }),
  depth: annotation('proxy-ssl-verify-depth', {
    parse: integer(0, 100),
    default: '1',
    ignored: 'unsupported',
    help: "Envoy accepts a pod's chain of any depth.",
  }),
  name: annotation('proxy-ssl-name', {
    parse: template,
    guards: true,
    risk: 'High',
    help: "The name to check in the pod's certificate.",
    differs:
      'Its variables must be the same for every request, as `$host` is on an exact host. `proxy-ssl-verify` needs it, and looks for it among the alternative names only, not in the CN.',
  }),
  sendName: annotation('proxy-ssl-server-name', { parse: onOff, default: 'off', help: 'Sends that name as SNI.' }),
  ciphers: annotation('proxy-ssl-ciphers', {
    parse: cipherList,
    risk: 'Medium',
    help: 'The ciphers offered to the pods.',
    differs: 'Those that Envoy lacks are left out.',
  }),
  protocols: annotation('proxy-ssl-protocols', {
    parse: tlsVersions,
    default: 'TLSv1.2 TLSv1.3',
    help: 'The TLS versions offered to the pods.',
    differs: 'TLS 1.3 is offered by default too.',
  }),
  locationOnly: setting('proxy-ssl-location-only', {
    parse: boolean,
    default: 'false',
    help: "Keeps `proxy-ssl-secret` from applying to the host's other Ingresses.",
  }),
};

const options = backendTlsOptions;

/** The route's own Ingress, or else the host's oldest in that namespace that names a Secret. */
function ownerFor(context: RouteContext): Context {
  if (context.value(options.secret) !== undefined || context.value(options.locationOnly)) return context;
  const lender = context.host.withBackendTls.find(({ namespace }) => namespace === context.ingress?.namespace);
  return lender ? new Context(context.env, lender, context.overlay) : context;
}

export function hasBackendTlsSecret({ values }: IngressInfo): boolean {
  return given(values, options.secret) !== undefined;
}

function nameOf(owner: Context, context: RouteContext): string | undefined {
  return owner.use(options.name, (parts) => {
    const name = literalOf(context.text(parts));
    if (name === undefined) throw new ValueError('differs from request to request', 'Write the name itself.');
    return hostName(name).replace(/\.$/, '');
  });
}

/** Unlike the annotations, a snippet's `proxy_ssl_*` need no Secret. */
export function snippetTlsOf(context: RouteContext, defaultName?: string): BackendTls {
  const [versions, ciphers] = [context.overlaid(options.protocols), context.overlaid(options.ciphers)];
  const tls: BackendTls = {};
  if (versions || ciphers) tls.parameters = { ...(versions ?? options.protocols.fallback), ciphers };
  if (!context.overlaid(options.sendName)) return tls;
  return { ...tls, serverName: context.overlaid(options.name) ? nameOf(context, context) : defaultName };
}

/** How TLS is spoken to the pods, and the key of the Secret that this comes from. */
export function buildBackendTls(context: RouteContext, isSecure: boolean): { tls: BackendTls; secret?: string } {
  const owner = isSecure ? ownerFor(context) : context;
  const found = owner.use(options.secret, (reference) => {
    const { key, data } = owner.named(options.secret, reference);
    const lead = `names the Secret ${key}, which`;
    const pair = data['tls.crt'] ? context.env.read.get(context.env.lookups.keyPairs, key) : undefined;
    if (pair && 'unusable' in pair) throw new ValueError(`${lead} ${pair.unusable}`, 'Issue it again.');
    const ca = data['ca.crt'] || !pair ? within(lead, () => readAuthorities(data)) : undefined;
    return { key, ca, identity: pair && { chain: pair.certificate.chain, key: pair.certificate.key } };
  });
  if (!isSecure) return { tls: {} };
  const verifies = owner.value(options.verify);
  if (verifies && !found?.ca) {
    const message = "The pod's certificate is not checked, since no proxy-ssl-secret gives a ca.crt.";
    owner.report(options.verify, 'Overridden', message, 'Name a Secret that has one.');
  }
  if (!found) return { tls: snippetTlsOf(context) };

  const name = nameOf(owner, context);
  const parameters = { ...owner.value(options.protocols), ciphers: owner.value(options.ciphers) };
  const tls: BackendTls = {
    identity: found.identity,
    parameters,
    serverName: owner.value(options.sendName) ? name : undefined,
  };
  if (verifies && found.ca) {
    if (name !== undefined) tls.verify = { ca: found.ca, name };
    else owner.fail(options.verify, new ValueError('has no name to check', "Set proxy-ssl-name to the pod's name."));
  }
  return { tls, secret: found.key };
}
