// Where Envoy finds each fact of the model. The table is exhaustive, so a new fact does not compile without its row.

import type { RequestFact, ResponseFact, Variable } from '../../model/text.ts';
import { CLIENT_HEADER } from '../http/client-address.ts';
import { INTERNAL } from '../internal-headers.ts';
import { METADATA } from '../names.ts';
import { ATTEMPTED_ADDRESSES, attemptedStatuses } from './attempts.ts';
import { celFormat, celMetadata, celString, onOneLine } from './cel.ts';

/** The places where a fact can be had. Each fact has at least one of the first four. */
interface Spelling {
  /** The request header that holds it. */
  header?: string;
  /** A format that does not depend on the request's headers, and so is right at any time. */
  format?: string;
  /** envoy/policy/text.lua has a function of the fact's name. */
  inLua?: true;
  /** For the log alone. `foreign` is CEL for text that a client or a backend chose, which must be escaped. */
  logged?: { foreign: string } | { format(missing: string): string } | { partOf: [header: string, regex: string] };
  /** A format that is right while `:path` is unchanged. */
  fromPath?: string;
  /** The header that holds it when a route is chosen. Without one, Lua must first put it into a header. */
  matchedIn?: string;
  /** CEL that never fails, for a choice in the log, if the fact is in no header. */
  cel?: string;
}

type Source = Pick<Spelling, 'header' | 'format' | 'inLua' | 'logged'>;
type WithSource = Spelling & { [Name in keyof Source]-?: Required<Pick<Source, Name>> }[keyof Source];

const NAMED_CLIENT = { command: 'DYNAMIC_METADATA', param: `${METADATA}:client` };

/** A script names the client where Envoy has it wrong; see client-address.ts. */
export const CLIENT_ADDRESS = `%COALESCE(${JSON.stringify({ operators: [NAMED_CLIENT, 'DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT'] })})%`;

/** As envoy/client-certificate.lua spells it. A connection that is older than that script gets Envoy's spelling. */
function respelt(fact: RequestFact, envoysOwn: string): string {
  const operators = [{ command: 'DYNAMIC_METADATA', param: `${METADATA}:${fact}` }, envoysOwn];
  return `%COALESCE(${JSON.stringify({ operators })})%`;
}

/** Seconds with three decimals. */
function inSeconds(duration: string): string {
  return celFormat(`string(${duration}.getSeconds())+'.'+string(1000+${duration}.getMilliseconds()).substring(1)`);
}

const matchable = (header: string): WithSource => ({ header, matchedIn: header });
const foreignMetadata = (fact: RequestFact): { foreign: string } => ({
  foreign: celMetadata('metadata', METADATA, fact).value,
});

export const FACTS: Readonly<Record<RequestFact | ResponseFact, WithSource>> = {
  clientAddress: { format: CLIENT_ADDRESS, inLua: true, matchedIn: CLIENT_HEADER },
  clientPort: { format: '%DOWNSTREAM_REMOTE_PORT%', inLua: true },
  peerAddress: { inLua: true, logged: { format: () => '%DOWNSTREAM_DIRECT_REMOTE_ADDRESS_WITHOUT_PORT%' } },
  serverAddress: { format: '%DOWNSTREAM_LOCAL_ADDRESS_WITHOUT_PORT%', inLua: true },
  serverPort: { format: '%DOWNSTREAM_LOCAL_PORT%', inLua: true },
  scheme: matchable('x-forwarded-scheme'),
  method: { ...matchable(':method'), logged: { format: () => '%REQ(:method)%' }, cel: 'request.method' },
  protocol: { format: '%PROTOCOL%', inLua: true, cel: 'request.protocol' },
  authority: matchable(':authority'),
  host: { ...matchable(INTERNAL.host), logged: { partOf: [':authority', '^(.*?)\\.?(?::\\d*)?$'] } },
  publicAuthority: { header: 'x-forwarded-host' },
  publicHost: { inLua: true },
  publicPort: { header: 'x-forwarded-port' },
  forwardedFor: { header: 'x-forwarded-for' },
  rawUri: matchable(INTERNAL.uri),
  trimmedUri: { inLua: true },
  escapedUri: { inLua: true },
  uri: matchable(':path'),
  path: {
    inLua: true,
    fromPath: '%PATH(NQ:PATH)%',
    matchedIn: ':path',
    logged: { partOf: [INTERNAL.uri, '^([^?]*)'] },
  },
  speltPath: { header: INTERNAL.speltPath },
  query: {
    inLua: true,
    fromPath: '%QUERY_PARAMS(ORIG)%',
    matchedIn: INTERNAL.query,
    logged: { partOf: [INTERNAL.uri, '\\?(.+)'] },
  },
  queryMark: {
    inLua: true,
    fromPath: celFormat(`request.query==''?'':${celString('?')}`),
    logged: { partOf: [INTERNAL.uri, '(\\?).'] },
  },
  queryJoiner: { inLua: true },
  requestId: { header: 'x-request-id' },
  restart: matchable(INTERNAL.restart),
  user: { inLua: true },
  serverName: {
    format: '%REQUESTED_SERVER_NAME%',
    inLua: true,
    logged: { foreign: 'connection.requested_server_name' },
    cel: 'connection.requested_server_name',
  },
  tlsVersion: { format: '%DOWNSTREAM_TLS_VERSION%', inLua: true },
  tlsCipher: { format: '%DOWNSTREAM_TLS_CIPHER%', inLua: true },
  clientCa: matchable(INTERNAL.chain),
  clientSubject: {
    format: respelt('clientSubject', 'DOWNSTREAM_PEER_SUBJECT'),
    inLua: true,
    matchedIn: INTERNAL.clientSubject,
    logged: foreignMetadata('clientSubject'),
  },
  clientIssuer: {
    format: respelt('clientIssuer', 'DOWNSTREAM_PEER_ISSUER'),
    inLua: true,
    logged: foreignMetadata('clientIssuer'),
  },
  clientSerial: { format: respelt('clientSerial', 'DOWNSTREAM_PEER_SERIAL'), inLua: true },
  clientFingerprint: { format: '%DOWNSTREAM_PEER_FINGERPRINT_1%', inLua: true },
  clientLegacySubject: { inLua: true, logged: foreignMetadata('clientLegacySubject') },
  clientLegacyIssuer: { inLua: true, logged: foreignMetadata('clientLegacyIssuer') },
  clientValidFrom: { inLua: true },
  clientValidUntil: { inLua: true },
  clientDaysLeft: { inLua: true },
  clientVerdict: { inLua: true },
  clientPem: { inLua: true },
  clientCertificate: { format: '%DOWNSTREAM_PEER_CERT%', inLua: true },
  unixTime: { format: '%START_TIME(%s.%3f)%', inLua: true },
  isoTime: { format: '%START_TIME(%Y-%m-%dT%H:%M:%S+00:00)%', inLua: true },
  localTime: { format: '%START_TIME(%d/%b/%Y:%H:%M:%S +0000)%', inLua: true },
  connectionId: { format: '%CONNECTION_ID%' },
  proxyName: { format: '%HOSTNAME%', inLua: true },

  status: { format: '%RESPONSE_CODE%', cel: "(has(response.code)?string(response.code):'')" },
  bodyBytesSent: { format: '%BYTES_SENT%' },
  bytesSent: { format: '%DOWNSTREAM_WIRE_BYTES_SENT%' },
  bytesReceived: { format: '%DOWNSTREAM_WIRE_BYTES_RECEIVED%' },
  duration: { logged: { format: () => inSeconds('request.duration') } },
  backendAddress: { format: '%UPSTREAM_HOST%', logged: { format: () => ATTEMPTED_ADDRESSES } },
  lastBackendAddress: { format: '%UPSTREAM_HOST%' },
  backendStatus: { format: '%RESPONSE_CODE%', logged: { format: attemptedStatuses } },
  backendBytes: { format: '%BYTES_SENT%' },
  backendDuration: { logged: { format: () => inSeconds('response.backend_latency') } },
  routeName: { format: '%ROUTE_NAME%' },
  traceId: { format: '%TRACE_ID%' },
  responseFlags: { format: '%RESPONSE_FLAGS%' },
  responseDetails: { logged: { foreign: onOneLine('response.code_details') } },
  // It may quote the names in a backend's certificate.
  connectFailure: { logged: { foreign: onOneLine('upstream.transport_failure_reason') } },
};

/** A variable that has a name or parts is in no row, and has none of the places. */
export function spellingOf({ fact }: Variable): Spelling {
  const rows: Partial<Record<Variable['fact'], Spelling>> = FACTS;
  return rows[fact] ?? {};
}
