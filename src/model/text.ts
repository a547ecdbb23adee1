import type { Pattern } from '../regex/pattern.ts';

/** Facts of a request that are known when it arrives. */
export type RequestFact =
  | 'clientAddress'
  | 'clientPort'
  /** Whoever opened the connection, or the address in its PROXY header. */
  | 'peerAddress'
  | 'serverAddress'
  | 'serverPort'
  /** `http` or `https` as the client saw it, which a trusted proxy may tell. */
  | 'scheme'
  | 'method'
  | 'protocol'
  /** The Host header as sent. */
  | 'authority'
  /** The Host in lower case, without port or final dot. */
  | 'host'
  /** The Host that the client asked a trusted proxy for, and otherwise `authority`. */
  | 'publicAuthority'
  /** `publicAuthority` without its port. */
  | 'publicHost'
  | 'publicPort'
  /** The X-Forwarded-For that the backend gets. */
  | 'forwardedFor'
  /** Path and query as sent. */
  | 'rawUri'
  /** `rawUri` less one final slash. */
  | 'trimmedUri'
  /** `rawUri`, escaped to be the value of a query parameter. */
  | 'escapedUri'
  /** `path` with the query. */
  | 'uri'
  /** The normalised path; see `encodePath`. */
  | 'path'
  /** Only for a `capture`. The path with its escapes and doubled slashes, unless it has dot segments: then it is `path`. */
  | 'speltPath'
  /** The query without its question mark. */
  | 'query'
  /** `?` if there is a query. */
  | 'queryMark'
  /** `&` if there is a query. */
  | 'queryJoiner'
  | 'requestId'
  /** Where a backend or a `Fallback` has sent the request. It is empty for a client's own. */
  | 'restart'
  /** The user name in a basic Authorization header. */
  | 'user'
  | 'serverName'
  | 'tlsVersion'
  | 'tlsCipher'
  /** The id of the `ClientCa` that the connection's handshake asked for. */
  | 'clientCa'
  | 'clientSubject'
  | 'clientIssuer'
  | 'clientSerial'
  | 'clientFingerprint'
  /** These two are in the form `/O=Shop/CN=ada`. */
  | 'clientLegacySubject'
  | 'clientLegacyIssuer'
  | 'clientValidFrom'
  | 'clientValidUntil'
  | 'clientDaysLeft'
  /** `SUCCESS`, `NONE`, or `FAILED:` and why. */
  | 'clientVerdict'
  /** The client's certificate as PEM on one line. */
  | 'clientPem'
  /** The client's certificate as URL-encoded PEM. */
  | 'clientCertificate'
  | 'unixTime'
  | 'isoTime'
  | 'localTime'
  | 'connectionId'
  | 'proxyName';

/** Facts that are known once there is a response. */
export type ResponseFact =
  | 'status'
  | 'bodyBytesSent'
  | 'bytesSent'
  | 'bytesReceived'
  | 'duration'
  | 'backendAddress'
  /** The log lists every attempt for `backendAddress`, which takes work on each. This is only the last. */
  | 'lastBackendAddress'
  | 'backendStatus'
  | 'backendBytes'
  | 'backendDuration'
  /** The serving route's `logName`. */
  | 'routeName'
  | 'traceId'
  /** The proxy's short codes for what went wrong. */
  | 'responseFlags'
  /** Which part of the proxy made the response, and why. */
  | 'responseDetails'
  /** Why the last connection to a backend failed. */
  | 'connectFailure';

export type Variable =
  | { fact: RequestFact | ResponseFact }
  /** As the client sent it. With `orUnderscores`, also those that have an underscore for any dash of the name. */
  | { fact: 'header'; name: string; orUnderscores?: true }
  /** With `anyCase`, a condition finds it however its name is capitalised, as a text always does. */
  | { fact: 'cookie' | 'queryParameter'; name: string; anyCase?: true }
  /** `authHeader` is one of the auth service's answer. */
  | { fact: 'responseHeader' | 'authHeader'; name: string }
  /** One of the `labels` of the serving route or backend, for formats that all routes share. */
  | { fact: 'label' | 'backendLabel'; name: string }
  | { fact: 'capture'; of: Variable; pattern: Pattern; group: number }
  /** A part of the path, with the `&`, `+` and `;` escaped that `encodePath` leaves. */
  | { fact: 'queryValue'; of: Variable }
  /** Only for conditions and their groups. */
  | { fact: 'withoutFinalDot'; of: Variable }
  /** Only for conditions; see `addressDigits`. What is no address counts as 255.255.255.255. */
  | { fact: 'addressDigits'; of: Variable }
  /** Only for conditions. If the path is among the parts, the others are encoded as it is. */
  | { fact: 'joinedValue'; parts: Text };

/** Literal text with parts that are filled in for each request. */
export type Text = readonly (string | Variable)[];

/** The text as a string, if no part of it varies. */
export function literalOf(text: Text): string | undefined {
  return text.every((part) => typeof part === 'string') ? text.join('') : undefined;
}

export function variablesOf(text: Text): Variable[] {
  return text.filter((part) => typeof part !== 'string');
}

export function holdsPath(variable: Variable): boolean {
  if (variable.fact === 'withoutFinalDot') return holdsPath(variable.of);
  return variable.fact === 'joinedValue' ? variablesOf(variable.parts).some(holdsPath) : variable.fact === 'path';
}

/** An address, spelt so that a pattern can tell its range: `v4:0a000001`. `envoy/tested-values.lua` does the same. */
export function addressDigits(bytes: readonly number[]): string {
  return `v${bytes.length === 4 ? 4 : 6}:${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}
