import type { Backend, Endpoint } from '../../model/backend.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { makeBackend } from '../../references/targets.ts';
import { ValueError } from '../../references/value-error.ts';
import { quote } from '../../regex/tokens.ts';
import { snippetTlsOf } from '../features/backend-tls.ts';
import { snippetOptions } from '../features/snippets.ts';
import { connectionSettings, type Protocol } from '../features/upstream.ts';
import type { Option } from '../options/option.ts';
import { headerValue, integer } from '../options/parsers.ts';
import { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { resolveDestination, serviceUrl } from '../routes/urls.ts';
import { resolve, splitTemplate } from '../variables/template.ts';
import { withoutOwnQuery } from '../variables/url-text.ts';
import { definitionsOf, parameter } from './definitions.ts';
import { matchCases } from './if-conditions.ts';
import type { Directive } from './syntax.ts';

/** ingress-nginx's own upstream, which leads to the Service that `$proxy_upstream_name` names. */
export const BALANCER = 'upstream_balancer';

/** Where a `proxy_pass` or `grpc_pass` sends requests. */
export interface Pass {
  /** Absent for `BALANCER`. */
  backend?: Backend;
  protocol: Protocol;
  /** nginx's `$proxy_host`. */
  host: string;
  /** The path and query that the backend gets, if they are not the request's. */
  target?: Text;
  /** What `proxy_redirect default` replaces. */
  redirect?: { from: string; to: string };
}

export interface PassContext {
  /** With the snippet's variables and options. */
  context: RouteContext;
  owner: Context;
  option: Option<unknown>;
  /** The path of the location that holds the directive, unless it is a regex or an `if`. */
  prefix?: string;
  isRewritten: boolean;
}

const START = /^(https?|grpcs?):\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?(?=[/?]|$)/i;

function backendOf(host: string, port: string | undefined, protocol: Protocol, where: PassContext): Backend {
  const { context, owner, option } = where;
  const isSecure = protocol.endsWith('S');
  const settings = connectionSettings(context, protocol, 'round-robin');
  if (isSecure) settings.tls = snippetTlsOf(context, /^[\d.]+$|^\[/.test(host) ? undefined : host.replace(/\.$/, ''));
  const at = (address: string, by: Context, defaultPort: number): Backend => {
    const url = serviceUrl(`http://${address}`);
    if (literalOf(context.text(url.host)) === undefined) throw new ValueError('leads to a host that varies', '');
    const options = { secure: false, owner: by, option: by === owner ? option : snippetOptions.http, settings };
    return resolveDestination(context, { ...url, port: url.port ?? defaultPort }, options).backend;
  };
  const upstream = port === undefined ? definitionsOf(context.env).upstreams.get(host) : undefined;
  if (!upstream) return at(port === undefined ? host : `${host}:${port}`, owner, isSecure ? 443 : 80);

  const isActive = ({ name, args }: Directive): boolean =>
    name === 'server' && !args.some((arg) => /^(down|backup)$/.test(arg));
  const servers = (upstream.block ?? []).filter(isActive).flatMap(({ args }): Endpoint[] => {
    const { target } = at(args[0] ?? '', new Context(context.env), 80);
    const weight = integer(1, 10_000)(parameter(args, 'weight') ?? '1');
    return target.kind === 'servers' ? target.servers.map((server) => ({ ...server, weight })) : [];
  });
  if (servers.length === 0) throw new ValueError('names an upstream without a server', '');
  return makeBackend(`upstream:${host}`, host, { kind: 'servers', servers, absolute: true }, settings);
}

/** nginx puts a URL's path in the place of the location's. */
function replacingPrefix(uri: string, { context, prefix }: PassContext): Text {
  if (prefix === undefined) throw new ValueError('has a path, which nginx allows only in a location of plain text', '');
  const path = resolve([{ name: 'uri' }], context.scope);
  const [matched] = matchCases(path, `^${quote(prefix)}((?s).*)`, false, context.env.allowance);
  return resolve([uri, { name: '1' }], { defined: matched?.captures });
}

export function parseProxyPass({ name, args: [written = ''] }: Directive, where: PassContext): Pass {
  const url = where.context.text(splitTemplate(headerValue(written)));
  const varies = url.findIndex((part) => typeof part !== 'string');
  const [known, rest] = varies < 0 ? [url, []] : [url.slice(0, varies), url.slice(varies)];
  const text = name === 'grpc_pass' && !known.join('').includes('://') ? `grpc://${known.join('')}` : known.join('');
  const [start, scheme = '', host = '', port] = START.exec(text) ?? [];
  const uri = text.slice(start?.length);
  const [next] = rest;
  const endsHost = uri !== '' || typeof next !== 'object' || /^(rawUri|path)$/.test(next.fact);
  if (start === undefined || !endsHost)
    throw new ValueError('has no URL whose scheme and host are known beforehand', '');

  const protocol = scheme.toUpperCase() as Protocol;
  const backend = host === BALANCER ? undefined : backendOf(host, port, protocol, where);
  const isDefaultPort = port === undefined || port === (protocol.endsWith('S') ? '443' : '80');
  const pass: Pass = { backend, protocol, host: isDefaultPort ? host : `${host}:${port}` };
  if (written.includes('$')) {
    return uri === '' && rest.length === 0 ? pass : { ...pass, target: withoutOwnQuery(uri ? [uri, ...rest] : rest) };
  }
  const redirect = uri === '' ? { from: `${text}/`, to: '/' } : { from: text, to: where.prefix ?? '/' };
  return { ...pass, redirect, target: uri === '' || where.isRewritten ? undefined : replacingPrefix(uri, where) };
}
