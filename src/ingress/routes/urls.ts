// The URLs of `auth-url`, `mirror-target` and `proxy_pass`, and the backends that they lead to.
import { isIP } from 'node:net';
import type { Backend, BackendSettings } from '../../model/backend.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { checkHost, checkPort, makeBackend } from '../../references/targets.ts';
import { ValueError } from '../../references/value-error.ts';
import { backendAtServer } from '../../route-parts/destinations.ts';
import { escapedInQuery } from '../../route-parts/url-text.ts';
import type { Option, Parser } from '../options/option.ts';
import { headerValue, hostName, within } from '../options/parsers.ts';
import { splitTemplate, type Template, withoutCaptures } from '../variables/template.ts';
import type { Context } from './context.ts';
import { reportShortName } from './dns-names.ts';
import type { RouteContext } from './route-context.ts';

/** A URL that the proxy itself sends requests to. */
export interface ServiceUrl {
  text: string;
  /** `client` stands for `$scheme`: the one that the request came with. */
  scheme: 'http' | 'https' | 'client';
  host: Template;
  port?: number;
  uri: Template;
}

const URL_PARTS =
  /^(https?|\$scheme|\$pass_access_scheme):\/\/(\[[\da-f:.]+\]|[\w.${}-]+?)(?::(\d{1,5}))?((?:[/?]|\$\{?(?:request_)?uri\b)[\x21\x22\x24-\x7e]*)?$/i;

function schemeOf(written: string): ServiceUrl['scheme'] {
  if (written.startsWith('$')) return 'client';
  return written.toLowerCase() === 'http' ? 'http' : 'https';
}

export const serviceUrl: Parser<ServiceUrl> = (text) => {
  const [, scheme, host = '', digits, uri = ''] = URL_PARTS.exec(headerValue(text)) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (scheme === undefined || port === 0 || (port ?? 0) > 65_535) {
    throw new ValueError('is not an absolute URL', 'Write something like http://auth.team.svc.cluster.local/check.');
  }
  return {
    text,
    scheme: schemeOf(scheme),
    host: splitTemplate(host.replace(/(\$\{?)(?:best_)?http_host\b/, '$1host')),
    port,
    uri: splitTemplate(uri.startsWith('$') || uri.startsWith('/') ? uri : `/${uri}`),
  };
};

export interface Destination {
  backend: Backend;
  /** For the Host header. */
  authority: Text;
  uri: Text;
}

export interface DestinationOptions {
  secure: boolean;
  /** Where the URL is written: on an Ingress, or in the operator's ConfigMap. */
  owner: Context;
  option: Option<unknown>;
  settings: BackendSettings;
}

/** Throws a `ValueError` for a host or port that the URL's owner may not reach. */
export function resolveDestination(context: RouteContext, url: ServiceUrl, options: DestinationOptions): Destination {
  const { controller } = context.env;
  const { secure, owner, option, settings } = options;
  const port = url.port ?? (secure ? 443 : 80);
  checkPort(port, controller);
  const authority = context.text(url.host);
  const uri = escapedInQuery(withoutCaptures(context.text(url.uri)));
  const name = literalOf(authority);
  if (name === undefined) {
    checkVariableHost(context, authority);
    const own = secure ? { ...settings, tls: {} } : settings;
    const backend = makeBackend('any-host', 'any-host', { kind: 'anyHost' }, own);
    return { backend, authority: url.port === undefined ? authority : [...authority, `:${port}`], uri };
  }

  const bare = name.replace(/^\[(.*)\]$/, '$1');
  const address = isIP(bare) ? bare : within('has a host that', () => hostName(name));
  if (owner.isTenants(option)) checkHost(address, controller);
  if (!isIP(address)) reportShortName(address, owner, option);
  const backend = backendAtServer({ address, port, secure }, settings, controller.clusterDomain);
  return { backend, authority: [name], uri };
}

/** Whoever chooses the host chooses the answer, so a client may choose only within the Ingress's own wildcard. */
function checkVariableHost(context: RouteContext, authority: Text): void {
  const isBounded = authority.every((part) => typeof part === 'string' || part.fact === 'host');
  if (isBounded && !context.host.isOpenEnded) return;
  throw new ValueError('has a host that the client could choose', 'Write the host itself, or give the rule a host.');
}
