import type { RequestFact, ResponseFact, Variable } from '../../model/text.ts';
import { asSent, INTERNAL, METADATA, OVERWRITTEN_HEADERS } from '../names.ts';

// Where Envoy finds each variable: in a request header, by a format of its own, or else only through Lua.

const NAMED_CLIENT = { command: 'DYNAMIC_METADATA', param: `${METADATA}:client` };

/** A script names the client where Envoy has it wrong; see client-address.ts. */
export const CLIENT_ADDRESS = `%COALESCE(${JSON.stringify({ operators: [NAMED_CLIENT, 'DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT'] })})%`;

const FACT_HEADERS: Partial<Record<Variable['fact'], string>> = {
  method: ':method',
  authority: ':authority',
  uri: ':path',
  scheme: 'x-forwarded-scheme',
  publicAuthority: 'x-forwarded-host',
  publicPort: 'x-forwarded-port',
  forwardedFor: 'x-forwarded-for',
  requestId: 'x-request-id',
  rawUri: INTERNAL.uri,
  host: INTERNAL.host,
  restart: INTERNAL.restart,
};

/** Where the client's own value is, for the headers that the proxy overwrites. */
const AS_SENT = new Map([
  ['host', ':authority'],
  ...OVERWRITTEN_HEADERS.map((header): [string, string] => [header, asSent(header)]),
  ['x-forwarded-host', 'x-original-forwarded-host'],
  ['x-forwarded-proto', INTERNAL.sentProto],
]);

/** Only Lua can find all of them. `headerOf` gives the one with dashes. */
export function hasSpellings(variable: Variable): variable is Variable & { name: string; orUnderscores: true } {
  return variable.fact === 'header' && variable.orUnderscores === true;
}

export function headerOf(variable: Variable): string | undefined {
  if (variable.fact === 'header') return AS_SENT.get(variable.name) ?? variable.name;
  return FACT_HEADERS[variable.fact];
}

/** As envoy/client-certificate.lua spells it. A connection that is older than that script gets Envoy's spelling. */
function respelt(fact: RequestFact, envoysOwn: string): string {
  const operators = [{ command: 'DYNAMIC_METADATA', param: `${METADATA}:${fact}` }, envoysOwn];
  return `%COALESCE(${JSON.stringify({ operators })})%`;
}

const STREAM_FORMATS: Partial<Record<Variable['fact'], string>> = {
  clientAddress: CLIENT_ADDRESS,
  clientPort: '%DOWNSTREAM_REMOTE_PORT%',
  serverAddress: '%DOWNSTREAM_LOCAL_ADDRESS_WITHOUT_PORT%',
  serverPort: '%DOWNSTREAM_LOCAL_PORT%',
  protocol: '%PROTOCOL%',
  serverName: '%REQUESTED_SERVER_NAME%',
  tlsVersion: '%DOWNSTREAM_TLS_VERSION%',
  tlsCipher: '%DOWNSTREAM_TLS_CIPHER%',
  clientSubject: respelt('clientSubject', 'DOWNSTREAM_PEER_SUBJECT'),
  clientIssuer: respelt('clientIssuer', 'DOWNSTREAM_PEER_ISSUER'),
  clientSerial: respelt('clientSerial', 'DOWNSTREAM_PEER_SERIAL'),
  clientFingerprint: '%DOWNSTREAM_PEER_FINGERPRINT_1%',
  clientCertificate: '%DOWNSTREAM_PEER_CERT%',
  unixTime: '%START_TIME(%s.%3f)%',
  isoTime: '%START_TIME(%Y-%m-%dT%H:%M:%S+00:00)%',
  localTime: '%START_TIME(%d/%b/%Y:%H:%M:%S +0000)%',
  connectionId: '%CONNECTION_ID%',
  proxyName: '%HOSTNAME%',
  status: '%RESPONSE_CODE%',
  bodyBytesSent: '%BYTES_SENT%',
  bytesSent: '%DOWNSTREAM_WIRE_BYTES_SENT%',
  bytesReceived: '%DOWNSTREAM_WIRE_BYTES_RECEIVED%',
  backendAddress: '%UPSTREAM_HOST%',
  backendStatus: '%RESPONSE_CODE%',
  backendBytes: '%BYTES_SENT%',
  backendName: '%ROUTE_NAME%',
  canaryName: `%CLUSTER_METADATA(${METADATA}:canary)%`,
  traceId: '%TRACE_ID%',
  responseFlags: '%RESPONSE_FLAGS%',
} satisfies Partial<Record<RequestFact | ResponseFact, string>>;

/** A format whose value does not depend on the request's headers, and so is right at any time. */
export function streamFormatOf(variable: Variable): string | undefined {
  if (variable.fact === 'responseHeader') return `%RESP(${variable.name})%`;
  if (variable.fact === 'origin') return `%METADATA(ROUTE:${METADATA}:${variable.name})%`;
  return STREAM_FORMATS[variable.fact];
}

/** A variable as envoy/policy/text.lua takes it. */
export type LuaVariable = ({ header: string } | { pathGroup: string } | Variable) & {
  inQuery?: true;
  withoutFinalDot?: true;
  /** The name whose spellings with underscores count too. */
  underscored?: string;
};

export function luaVariable(variable: Variable): LuaVariable {
  if (variable.fact === 'queryValue') return { ...luaVariable(variable.of), inQuery: true };
  if (variable.fact === 'withoutFinalDot') return { ...luaVariable(variable.of), withoutFinalDot: true };
  const header = headerOf(variable);
  if (header === undefined) return variable;
  return hasSpellings(variable) ? { header, underscored: variable.name } : { header };
}
