// nginx variables: finding them in text, and what each means in the model.

import type { RequestFact, ResponseFact, Text, Variable } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { ownEntry } from '../../support/own-entry.ts';
import type { RouteLabels } from '../fleet/labels.ts';
import { CANARY_LABEL } from '../fleet/labels.ts';
import type { Parser } from '../options/option.ts';
import { headerValue } from '../options/parsers.ts';

/** Text split into literal parts and the names of nginx variables. `resolve` gives those their meaning. */
export type Template = readonly (string | { name: string })[];

export function splitTemplate(text: string): Template {
  const parts: (string | { name: string })[] = [];
  let position = 0;
  for (const match of text.matchAll(/\$(?:([1-9])|([a-zA-Z_]\w*)|\{(\w+)\})/g)) {
    if (match.index > position) parts.push(text.slice(position, match.index));
    const name = match[1] ?? match[2] ?? match[3] ?? '';
    parts.push({ name: /^(cookie|arg)_/.test(name) ? name : name.toLowerCase() });
    position = match.index + match[0].length;
  }
  if (position < text.length) parts.push(text.slice(position));
  return parts;
}

export const template: Parser<Template> = (text) => splitTemplate(headerValue(text));

const REQUEST_FACTS: Record<string, RequestFact> = {
  remote_addr: 'clientAddress',
  binary_remote_addr: 'clientAddress',
  the_real_ip: 'clientAddress',
  remote_port: 'clientPort',
  realip_remote_addr: 'peerAddress',
  proxy_protocol_addr: 'peerAddress',
  proxy_protocol_port: 'clientPort',
  proxy_protocol_server_addr: 'serverAddress',
  proxy_protocol_server_port: 'serverPort',
  server_addr: 'serverAddress',
  server_port: 'serverPort',
  scheme: 'scheme',
  pass_access_scheme: 'scheme',
  request_method: 'method',
  server_protocol: 'protocol',
  http_host: 'authority',
  host: 'host',
  best_http_host: 'publicAuthority',
  pass_port: 'publicPort',
  pass_server_port: 'publicPort',
  request_uri: 'rawUri',
  escaped_request_uri: 'escapedUri',
  uri: 'path',
  document_uri: 'path',
  args: 'query',
  query_string: 'query',
  is_args: 'queryMark',
  req_id: 'requestId',
  request_id: 'requestId',
  remote_user: 'user',
  ssl_server_name: 'serverName',
  ssl_protocol: 'tlsVersion',
  ssl_cipher: 'tlsCipher',
  ssl_client_s_dn: 'clientSubject',
  ssl_client_i_dn: 'clientIssuer',
  ssl_client_serial: 'clientSerial',
  ssl_client_fingerprint: 'clientFingerprint',
  ssl_client_s_dn_legacy: 'clientLegacySubject',
  ssl_client_i_dn_legacy: 'clientLegacyIssuer',
  ssl_client_v_start: 'clientValidFrom',
  ssl_client_v_end: 'clientValidUntil',
  ssl_client_v_remain: 'clientDaysLeft',
  ssl_client_verify: 'clientVerdict',
  ssl_client_cert: 'clientPem',
  ssl_client_escaped_cert: 'clientCertificate',
  msec: 'unixTime',
  time_iso8601: 'isoTime',
  time_local: 'localTime',
  connection: 'connectionId',
  hostname: 'proxyName',
};

const RESPONSE_FACTS: Record<string, ResponseFact> = {
  status: 'status',
  upstream_addr: 'backendAddress',
  upstream_status: 'backendStatus',
  proxy_upstream_name: 'routeName',
  proxy_host: 'routeName',
  opentelemetry_trace_id: 'traceId',
};

const LOG_FACTS: Record<string, ResponseFact> = {
  ...RESPONSE_FACTS,
  body_bytes_sent: 'bodyBytesSent',
  bytes_sent: 'bytesSent',
  request_length: 'bytesReceived',
  request_time: 'duration',
  upstream_response_length: 'backendBytes',
  upstream_response_time: 'backendDuration',
  upstream_header_time: 'backendDuration',
  envoy_response_flags: 'responseFlags',
  envoy_response_code_details: 'responseDetails',
  envoy_upstream_transport_failure_reason: 'connectFailure',
};

const LATE_FACTS = { headers: RESPONSE_FACTS, log: LOG_FACTS };

const LABELS: Record<string, keyof RouteLabels> = {
  namespace: 'namespace',
  ingress_name: 'ingress',
  service_name: 'service',
  service_port: 'port',
  location_path: 'path',
};

const header = (name: string): Variable => ({ fact: 'header', name });

const WEB_ROOT = '/usr/local/nginx/html';

const COMPOSED: Record<string, Text> = {
  request: [{ fact: 'method' }, ' ', { fact: 'rawUri' }, ' ', { fact: 'protocol' }],
  content_type: [header('content-type')],
  content_length: [header('content-length')],
  literal_dollar: ['$'],
  document_root: [WEB_ROOT],
  realpath_root: [WEB_ROOT],
  request_filename: [WEB_ROOT, { fact: 'path' }],
  // The list that the proxy has worked out, whose last entry can be believed.
  proxy_add_x_forwarded_for: [{ fact: 'forwardedFor' }],
  full_x_forwarded_for: [{ fact: 'forwardedFor' }],
};

/** What the variables mean at the place where a template is used. */
export interface VariableScope {
  /** The values of `$namespace`, `$ingress_name` and the like. If absent, Envoy looks them up for each request. */
  labels?: RouteLabels;
  /** The host's name, if every request here has the same one. */
  host?: string;
  /** Variables that a snippet or a regex has set. They hide built-in ones of the same name. */
  defined?: Readonly<Record<string, Text>>;
  /** Set in response headers and the access log, where variables such as `$status` have a value. */
  forResponse?: keyof typeof LATE_FACTS;
  /** Whether a request's headers may have underscores in their names. */
  allowsUnderscores?: boolean;
  /** Called before an unknown variable is refused; see mapped-variables.ts. */
  onUnknownVariable?: (name: string, scope: VariableScope) => void;
}

function prefixed(name: string, scope: VariableScope): Variable | undefined {
  const [, family, rest = ''] = /^(http|cookie|arg|upstream_http|sent_http)_(\w+)$/.exec(name) ?? [];
  if (family === 'http') {
    const hasSpellings = scope.allowsUnderscores && rest.includes('_');
    return { fact: 'header', name: rest.replaceAll('_', '-'), ...(hasSpellings && { orUnderscores: true }) };
  }
  if (family === 'cookie') return { fact: 'cookie', name: rest, anyCase: true };
  if (family === 'arg') return { fact: 'queryParameter', name: rest, anyCase: true };
  return family && scope.forResponse ? { fact: 'responseHeader', name: rest.replaceAll('_', '-') } : undefined;
}

/** ingress-nginx's name for a Service port. */
export function upstreamName({
  namespace,
  service,
  port,
}: Pick<RouteLabels, 'namespace' | 'service' | 'port'>): string {
  return `${namespace}-${service}-${port}`;
}

/** A value in `VariableScope.defined`, compared by identity: nginx has a value here, which Portico cannot work out. */
export const UNKNOWABLE: Text = [];

const reasons = new WeakMap<Text, string>();

/** Like `UNKNOWABLE`, with the fault to report where it is used. */
export function unknowableBecause(reason: string): Text {
  const marker: Text = [];
  reasons.set(marker, reason);
  return marker;
}

/**
 * A key in `VariableScope.defined` that no variable can have. It is set if a host's snippet allows underscores in
 * headers.
 */
export const UNDERSCORES_ALLOWED = 'underscores allowed';

export function meaningOf(name: string, scope: VariableScope): Text | undefined {
  const known = ownEntry(scope.defined, name) ?? ownEntry(COMPOSED, name);
  if (known) return known === UNKNOWABLE || reasons.has(known) ? undefined : known;
  if (/^\d$/.test(name)) return [];
  if (name === 'host' || name === 'server_name') return [scope.host ?? { fact: 'host' }];
  if (name === 'proxy_alternative_upstream_name' && scope.forResponse)
    return [{ fact: 'backendLabel', name: CANARY_LABEL }];
  const field = ownEntry(LABELS, name);
  if (field) return [scope.labels?.[field] ?? { fact: 'label', name: field }];
  const fact = ownEntry(REQUEST_FACTS, name) ?? (scope.forResponse && ownEntry(LATE_FACTS[scope.forResponse], name));
  if (!fact && scope.labels?.service && /^proxy_(upstream_name|host)$/.test(name)) return [upstreamName(scope.labels)];
  const variable = fact ? { fact } : prefixed(name, scope);
  return variable && [variable];
}

/** Variables that a snippet sets from each other can double in size at each step. Envoy's limit is 16 KiB. */
const MAX_TEXT_BYTES = 12_000;
const BYTES_PER_VARIABLE = 50;

function sizeOf(part: Text[number]): number {
  if (typeof part === 'string') return Math.max(1, Buffer.byteLength(part.replaceAll('%', '%%')));
  if (part.fact !== 'capture') return BYTES_PER_VARIABLE + ('name' in part ? part.name.length : 0);
  // The regex of a path is kept apart. Any other is written out, with up to five bytes for each of its own.
  return 2 * BYTES_PER_VARIABLE + (part.of.fact === 'path' ? 0 : 5 * Buffer.byteLength(part.pattern.source));
}

/** A `$` in a password makes a variable of the rest, so a name is shown only if it looks like one of nginx's. */
export function unknownVariable(name: string): string {
  if (/^\d$/.test(name)) return `uses $${name} of a regex that loses its groups when its look-around is written out`;
  const looksLikeName = /^(?=.{1,50}$)(https|pid|pipe|status|[a-z]+\d?(_[a-z]+\d?)+)$/.test(name);
  return looksLikeName
    ? `uses the variable $${name}, which is not known here`
    : 'has a $ that begins no known variable';
}

export const SEE_MAPS = 'See "Maps" in docs/snippets.md.';

function refuseVariable(name: string, scope: VariableScope): never {
  scope.onUnknownVariable?.(name, scope);
  const reason = reasons.get(ownEntry(scope.defined, name) ?? UNKNOWABLE);
  if (reason) throw new ValueError(reason, SEE_MAPS, 'Unsupported');
  throw new ValueError(unknownVariable(name), 'Use one of those that docs/snippets.md lists.', 'Unsupported');
}

/** Gives each variable its meaning. Throws a `ValueError` for an unknown one, or if the text grows too long. */
export function resolve(parts: Template, scope: VariableScope, maxBytes = MAX_TEXT_BYTES): Text {
  let size = 0;
  return parts.flatMap((part) => {
    const meaning =
      typeof part === 'string' ? [part] : (meaningOf(part.name, scope) ?? refuseVariable(part.name, scope));
    for (const piece of meaning) size += sizeOf(piece);
    if (size > maxBytes) throw new ValueError(`comes to more than ${maxBytes} bytes`, 'Shorten it.');
    return meaning;
  });
}

/** Throws if the text uses a regex's group. For the places where Envoy cannot supply one. */
export function withoutCaptures(text: Text): Text {
  if (text.every((part) => typeof part === 'string' || part.fact !== 'capture')) return text;
  throw new ValueError('uses a group of a regex, which is not known here', 'Use $request_uri or $uri.', 'Unsupported');
}
