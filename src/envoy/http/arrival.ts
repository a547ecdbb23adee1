import { nameInTable } from '../../model/host.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import { CERTIFICATE_VERDICT, isBehindProxies } from '../../model/http-settings.ts';
import type { WebPort } from '../../model/port.ts';
import { quote } from '../../regex/tokens.ts';
import type { HeaderMutation, HttpConnectionManager, TypedExtensionConfig } from '../api/generated.ts';
import { removingPrefix, replacingHeader, settingHeader } from '../api/headers.ts';
import { cidrRange } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import type { Arrival } from '../filters/filter.ts';
import { markTrust } from '../filters/proxy-trust.ts';
import { celFormat, celString, HOST_WITHOUT_PORT } from '../formats/cel.ts';
import { asSent, INTERNAL, INTERNAL_PREFIX, OVERWRITTEN_HEADERS } from '../internal-headers.ts';
import { CLIENT_HEADER, extendingForwardedFor } from './client-address.ts';
import { markStranger, STRANGER_IS_CLIENT } from './proxy-header.ts';

// What is done to a request's headers before its route is looked up.

const REMOTE_ADDRESS = '%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%';

function removeForgeries({ http, telemetry: { tracing } }: Arrival): HeaderMutation {
  const { allowDots, trustedProxies, droppedHeaders } = http;
  const prefixes = ['x-envoy-', ...droppedHeaders.prefixes].map((prefix) => `${quote(prefix)}.*`);
  const names = [...prefixes, 'x-original-forwarded-host', ...droppedHeaders.names.map(quote)];
  // A proxy in front may be what sets it.
  if (trustedProxies?.addressHeader !== 'x-original-forwarded-for') names.push('x-original-forwarded-for');
  if (!allowDots) names.push('.*\\..*');
  // filters/trace-context.ts puts it back.
  if (tracing) names.push('x-request-id');
  if (tracing?.trustClient === false) names.push('traceparent', 'tracestate');
  return { remove_on_match: { key_matcher: { safe_regex: { regex: names.join('|') } } } };
}

/**
 * Envoy refuses an upgrade that is not on a list, but only if it finds a route at once. So an upgrade gets a key that
 * no scope has, and the scope steps then find its host.
 */
function scopeKey({ table }: WebPort): HeaderMutation[] {
  return [
    settingHeader(INTERNAL.isUpgrade, '%REQ(upgrade)%'),
    replacingHeader(INTERNAL.isUpgrade, 'upgrade to/'),
    settingHeader(INTERNAL.scope, `%REQ(${INTERNAL.isUpgrade})%${nameInTable(table, '%REQ(:authority)%')}`),
  ];
}

/** The scheme and the port that the client used, as far as the connection or a believed PROXY header tells. */
function seenOrigin({ http, port: { kind, bind, public: usual } }: Arrival): { scheme: string; port: string } {
  const { scheme, port } = usual;
  // Where a load balancer ends TLS, the port that a PROXY header names says nothing of the scheme.
  if (!http.proxyProtocol || (kind === 'http' && scheme === 'https')) return { scheme, port: String(port) };
  const isStranger = `${celString(INTERNAL.stranger)} in request.headers`;
  if (kind === 'tls')
    return { scheme, port: celFormat(`${isStranger}||destination.port==${bind}?${port}:destination.port`) };
  return {
    scheme: celFormat(`${isStranger}||destination.port!=443?'http':'https'`),
    port: celFormat(`${isStranger}?${port}:destination.port`),
  };
}

const SENT_HOSTS = "request.headers['x-original-forwarded-host']";
const FIRST_FORWARDED_HOST = celFormat(
  `${SENT_HOSTS}.contains(',')?re.extract(${SENT_HOSTS},${celString('^[^,]*')},${celString('\\0')}):${SENT_HOSTS}`,
);

function originHeaders(arrival: Arrival): HeaderMutation[] {
  const { scheme, port } = seenOrigin(arrival);
  const seen = [
    settingHeader('x-forwarded-scheme', scheme),
    settingHeader('x-forwarded-port', port),
    settingHeader('x-forwarded-host', '%REQ(:authority)%'),
  ];
  if (!arrival.http.trustedProxies?.believeOrigin) return seen;
  return [
    ...seen,
    settingHeader('x-forwarded-scheme', '%REQ(x-forwarded-proto)%'),
    settingHeader('x-forwarded-port', `%REQ(${asSent('x-forwarded-port')})%`),
    settingHeader('x-forwarded-host', FIRST_FORWARDED_HOST),
    settingHeader(INTERNAL.seen, `${scheme} ${port}`),
  ];
}

/** Behind proxies the client is known only later, and filters/proxies.ts sets its headers. */
function clientHeaders(arrival: Arrival): HeaderMutation[] {
  const { http } = arrival;
  if (!isBehindProxies(http)) {
    const list = http.forwardedHeaders.extendsForwardedFor
      ? extendingForwardedFor(REMOTE_ADDRESS)
      : [settingHeader('x-forwarded-for', REMOTE_ADDRESS)];
    return [
      settingHeader(CLIENT_HEADER, REMOTE_ADDRESS),
      ...list,
      settingHeader('x-scheme', seenOrigin(arrival).scheme),
    ];
  }
  return [
    { remove: 'x-forwarded-for' },
    ...(http.trustedProxies ? [settingHeader('x-forwarded-for', '%REQ(x-original-forwarded-for)%')] : []),
    settingHeader(INTERNAL.peer, REMOTE_ADDRESS),
    ...(http.proxyProtocol ? [settingHeader(INTERNAL.peer, `%REQ(${INTERNAL.stranger})%`)] : []),
    markTrust(http),
  ];
}

function detectionOf({ proxyProtocol, trustedProxies }: HttpSettings): TypedExtensionConfig[] {
  const detections = proxyProtocol ? [STRANGER_IS_CLIENT] : [];
  if (!trustedProxies) return detections;
  const xff = extension('xff', 'envoy.extensions.http.original_ip_detection.xff.v3.XffConfig', {
    xff_trusted_cidrs: { cidrs: trustedProxies.ranges.map(cidrRange) },
  });
  return [...detections, xff];
}

const BORROWED_CHAIN = celFormat(`${HOST_WITHOUT_PORT}==connection.requested_server_name?'':xds.filter_chain_name`);

function misdirectionHeaders({ port }: Arrival): HeaderMutation[] {
  return port.kind === 'tls' && port.notesMisdirection ? [settingHeader(INTERNAL.borrowedChain, BORROWED_CHAIN)] : [];
}

function verdictHeaders({ kind, http }: Arrival): HeaderMutation[] {
  if (kind !== 'https-client-ca' || !http.forwardedHeaders.sendsClientCertificate) return [];
  return [
    settingHeader(CERTIFICATE_VERDICT, celFormat("connection.mtls&&connection.peer_certificate_valid?'true':'false'")),
  ];
}

export function connectionHeaders({ kind }: Arrival): HeaderMutation[] {
  if (kind === 'http') return [];
  if (kind === 'https') return [settingHeader(INTERNAL.chain, '-')];
  return [
    settingHeader(INTERNAL.chain, '%FILTER_CHAIN_NAME%'),
    settingHeader(INTERNAL.clientSubject, '%DOWNSTREAM_PEER_SUBJECT%'),
    settingHeader(INTERNAL.clientFingerprint, '%DOWNSTREAM_PEER_FINGERPRINT_1%'),
    settingHeader(INTERNAL.clientIssuer, '%DOWNSTREAM_PEER_ISSUER_FINGERPRINT_256%'),
  ];
}

export function arrivalSettings(arrival: Arrival): HttpConnectionManager {
  const { trustedProxies, proxyProtocol, proxyHeaderSenders } = arrival.http;
  const mutations = [
    removingPrefix(INTERNAL_PREFIX),
    ...OVERWRITTEN_HEADERS.map((header) => settingHeader(asSent(header), `%REQ(${header})%`)),
    removeForgeries(arrival),
    ...scopeKey(arrival.port),
    settingHeader(asSent('referer'), '%REQ(referer)%'),
    settingHeader(INTERNAL.hasNewerFilters, '1'),
    settingHeader(INTERNAL.uri, '%REQ(:path)%'),
    settingHeader(INTERNAL.sentProto, '%REQ(x-forwarded-proto)%'),
    settingHeader('x-original-forwarded-for', `%REQ(${trustedProxies?.addressHeader ?? 'x-forwarded-for'})%`),
    settingHeader('x-original-forwarded-host', '%REQ(x-forwarded-host)%'),
    ...(proxyProtocol ? markStranger(proxyHeaderSenders) : []),
    ...originHeaders(arrival),
    ...clientHeaders(arrival),
    ...connectionHeaders(arrival),
    ...verdictHeaders(arrival),
    ...misdirectionHeaders(arrival),
  ];
  const early = extension('arrival', 'envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation', {
    mutations,
  });
  const common = { early_header_mutation_extensions: [early], skip_xff_append: true };
  if (!isBehindProxies(arrival.http)) return { ...common, use_remote_address: true };
  return { ...common, original_ip_detection_extensions: detectionOf(arrival.http) };
}
