import { type Edge, isBehindProxies } from '../../model/edge.ts';
import type { HeaderMutation, HttpConnectionManager, TypedExtensionConfig } from '../api/generated.ts';
import { removingPrefix, replacing, setting } from '../api/headers.ts';
import { cidrRange } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import type { Arrival } from '../filters/filter.ts';
import { markTrust } from '../filters/proxy-trust.ts';
import { celFormat, celString } from '../formats/cel.ts';
import { asSent, INTERNAL, INTERNAL_PREFIX, OVERWRITTEN_HEADERS } from '../names.ts';
import { CLIENT_HEADER } from './client-address.ts';
import { markStranger, STRANGER, STRANGER_IS_CLIENT } from './proxy-header.ts';

// What is done to a request's headers before its route is looked up.

const REMOTE_ADDRESS = '%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%';

function removeForgeries({ allowDots, tracing, trustedProxies }: Edge): HeaderMutation {
  const names = ['x-envoy-.*', 'ssl-client-.*', 'x-original-forwarded-host', 'proxy'];
  // Another ingress controller in front may be what sets it.
  if (trustedProxies?.addressHeader !== 'x-original-forwarded-for') names.push('x-original-forwarded-for');
  if (!allowDots) names.push('.*\\..*');
  // filters/trace-context.ts puts it back.
  if (tracing) names.push('x-request-id');
  if (tracing?.trustClient === false) names.push('traceparent', 'tracestate');
  return { remove_on_match: { key_matcher: { safe_regex: { regex: names.join('|') } } } };
}

const IS_UPGRADE = 'x-portico-is-upgrade';

/**
 * Envoy refuses an upgrade that is not on a list, but only if it finds a route at once. So an upgrade gets a key that
 * no scope has, and the scope steps then find its host.
 */
const SCOPE_KEY: HeaderMutation[] = [
  setting(IS_UPGRADE, '%REQ(upgrade)%'),
  replacing(IS_UPGRADE, 'upgrade to/'),
  setting(INTERNAL.scope, `%REQ(${IS_UPGRADE})%%REQ(:authority)%`),
];

/** The scheme and the port that the client used, as far as the connection or a believed PROXY header tells. */
function seenOrigin({ edge, kind }: Arrival): { scheme: string; port: string } {
  if (kind === 'http' && edge.tlsOffloaded) return { scheme: 'https', port: '443' };
  const [scheme, port] = kind === 'http' ? ['http', edge.httpPort] : ['https', 443];
  if (!edge.proxyProtocol) return { scheme, port: String(port) };
  const isStranger = `${celString(STRANGER)} in request.headers`;
  if (kind !== 'http')
    return { scheme, port: celFormat(`${isStranger}||destination.port==${edge.httpsPort}?443:destination.port`) };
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
    setting('x-forwarded-scheme', scheme),
    setting('x-forwarded-port', port),
    setting('x-forwarded-host', '%REQ(:authority)%'),
  ];
  if (!arrival.edge.trustedProxies?.believeOrigin) return seen;
  return [
    ...seen,
    setting('x-forwarded-scheme', '%REQ(x-forwarded-proto)%'),
    setting('x-forwarded-port', `%REQ(${asSent('x-forwarded-port')})%`),
    setting('x-forwarded-host', FIRST_FORWARDED_HOST),
    setting(INTERNAL.seen, `${scheme} ${port}`),
  ];
}

/** Behind proxies the client is known only later, and filters/proxies.ts sets its headers. */
function clientHeaders(arrival: Arrival): HeaderMutation[] {
  const { edge } = arrival;
  if (!isBehindProxies(edge)) {
    const addresses = [setting(CLIENT_HEADER, REMOTE_ADDRESS), setting('x-forwarded-for', REMOTE_ADDRESS)];
    return [...addresses, setting('x-scheme', seenOrigin(arrival).scheme)];
  }
  return [
    { remove: 'x-forwarded-for' },
    ...(edge.trustedProxies ? [setting('x-forwarded-for', '%REQ(x-original-forwarded-for)%')] : []),
    setting(INTERNAL.peer, REMOTE_ADDRESS),
    ...(edge.proxyProtocol ? [setting(INTERNAL.peer, `%REQ(${STRANGER})%`)] : []),
    markTrust(edge),
  ];
}

function detectionOf({ proxyProtocol, trustedProxies }: Edge): TypedExtensionConfig[] {
  const detections = proxyProtocol ? [STRANGER_IS_CLIENT] : [];
  if (!trustedProxies) return detections;
  const xff = extension('xff', 'envoy.extensions.http.original_ip_detection.xff.v3.XffConfig', {
    xff_trusted_cidrs: { cidrs: trustedProxies.ranges.map(cidrRange) },
  });
  return [...detections, xff];
}

export function connectionHeaders({ kind }: Arrival): HeaderMutation[] {
  if (kind === 'http') return [];
  if (kind === 'https') return [setting(INTERNAL.chain, '-')];
  return [
    setting(INTERNAL.chain, '%FILTER_CHAIN_NAME%'),
    setting(INTERNAL.clientSubject, '%DOWNSTREAM_PEER_SUBJECT%'),
    setting('x-portico-fingerprint', '%DOWNSTREAM_PEER_FINGERPRINT_1%'),
    setting('x-portico-issuer', '%DOWNSTREAM_PEER_ISSUER_FINGERPRINT_256%'),
  ];
}

export function arrivalSettings(arrival: Arrival): HttpConnectionManager {
  const { trustedProxies, proxyProtocol, proxyHeaderSenders } = arrival.edge;
  const mutations = [
    removingPrefix(INTERNAL_PREFIX),
    ...OVERWRITTEN_HEADERS.map((header) => setting(asSent(header), `%REQ(${header})%`)),
    removeForgeries(arrival.edge),
    ...SCOPE_KEY,
    setting(asSent('referer'), '%REQ(referer)%'),
    setting(INTERNAL.uri, '%REQ(:path)%'),
    setting(INTERNAL.sentProto, '%REQ(x-forwarded-proto)%'),
    setting('x-original-forwarded-for', `%REQ(${trustedProxies?.addressHeader ?? 'x-forwarded-for'})%`),
    setting('x-original-forwarded-host', '%REQ(x-forwarded-host)%'),
    ...(proxyProtocol ? markStranger(proxyHeaderSenders) : []),
    ...originHeaders(arrival),
    ...clientHeaders(arrival),
    ...connectionHeaders(arrival),
  ];
  const early = extension('arrival', 'envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation', {
    mutations,
  });
  const common = { early_header_mutation_extensions: [early], skip_xff_append: true };
  if (!isBehindProxies(arrival.edge)) return { ...common, use_remote_address: true };
  return { ...common, original_ip_detection_extensions: detectionOf(arrival.edge) };
}
