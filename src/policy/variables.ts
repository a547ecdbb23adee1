// The `%{variables}` that a policy's texts may hold.
import type { RequestFact, ResponseFact, Variable } from '../model/text.ts';
import { ownEntry } from '../support/own-entry.ts';

/** Each has the name of its fact. */
const FACTS = {
  scheme: '`http` or `https`, as the client saw it',
  method: "The request's method",
  protocol: 'Such as `HTTP/1.1`',
  authority: 'The Host header as it was sent',
  host: 'The Host in lower case, without its port',
  publicAuthority: 'The Host that the client asked a trusted proxy for, or else `authority`',
  publicHost: '`publicAuthority` without its port',
  publicPort: 'The port that the client connected to',
  rawUri: 'The path and the query as they were sent',
  trimmedUri: '`rawUri` without a final slash',
  escapedUri: '`rawUri`, escaped to be the value of a query parameter',
  uri: 'The normalised path, with the query',
  path: 'The normalised path',
  query: 'The query, without its `?`',
  queryMark: '`?` if there is a query',
  queryJoiner: '`&` if there is a query',
  clientAddress: "The client's address",
  clientPort: "The client's port",
  peerAddress: 'The address that opened the connection',
  forwardedFor: 'The X-Forwarded-For that the backend gets',
  serverAddress: "The proxy's own address",
  serverPort: "The proxy's own port",
  requestId: 'The X-Request-ID',
  user: 'The name in a basic Authorization header',
  serverName: 'The name in the TLS handshake',
  tlsVersion: 'Such as `TLSv1.3`',
  tlsCipher: "The connection's cipher",
  clientSubject: "The subject of the client's certificate",
  clientIssuer: 'Its issuer',
  clientSerial: 'Its serial number',
  clientFingerprint: 'Its SHA-1',
  clientCertificate: 'All of it, as URL-encoded PEM',
  clientVerdict: '`SUCCESS`, `NONE`, or `FAILED:` and why',
  clientValidFrom: 'When it begins to be valid',
  clientValidUntil: 'When it expires',
  connectionId: "A number for the client's connection",
  proxyName: "The name of the proxy's pod",
  localTime: 'The time, as access logs spell it',
  unixTime: 'Seconds since 1970',
  isoTime: 'The time, in ISO 8601',
  status: "The response's status, in `responseHeaders`",
  backendAddress: 'The pod that has answered, in `responseHeaders`',
} as const satisfies Partial<Record<RequestFact | ResponseFact, string>>;

/** These have a value only once there is a response. */
export const OF_RESPONSES: readonly Variable['fact'][] = ['responseHeader', 'status', 'backendAddress'];

interface NamedKind {
  help: string;
  variable: {
    fact: 'header' | 'cookie' | 'queryParameter' | 'authHeader' | 'responseHeader';
    anyCase?: true;
    orUnderscores?: true;
  };
}

/** These are followed by a dot and a name. */
const NAMED: Record<string, NamedKind> = {
  header: { help: 'A header as the client sent it', variable: { fact: 'header' } },
  looseHeader: {
    help: 'The same, also with underscores for its dashes',
    variable: { fact: 'header', orUnderscores: true },
  },
  cookie: { help: 'A cookie', variable: { fact: 'cookie' } },
  looseCookie: { help: 'The same, whatever the case of its name', variable: { fact: 'cookie', anyCase: true } },
  parameter: { help: 'A query parameter', variable: { fact: 'queryParameter' } },
  looseParameter: {
    help: 'The same, whatever the case of its name',
    variable: { fact: 'queryParameter', anyCase: true },
  },
  authHeader: { help: "A header of the auth service's answer", variable: { fact: 'authHeader' } },
  responseHeader: { help: 'A header of the response, in `responseHeaders`', variable: { fact: 'responseHeader' } },
};

/** For the reference page. */
export const VARIABLES: readonly { name: string; help: string }[] = [
  ...Object.entries(FACTS).map(([name, help]) => ({ name, help })),
  ...Object.entries(NAMED).map(([kind, { help }]) => ({ name: `${kind}.NAME`, help })),
  {
    name: '1',
    help: "To `%{9}`: a group of the rule's RegularExpression, or of a condition's on `%{path}` if that has any, in `rewrite`, `respond` and the changes to headers",
  },
  { name: '%', help: 'A percent sign, where a `{` follows it' },
];

const NAMED_FORM = /^(\w+)\.([\w.~-]{1,256})$/;

/** `spelt` is what stands between the braces. Nothing if it is no variable's name. */
export function variableNamed(spelt: string): Variable | undefined {
  if (ownEntry(FACTS, spelt)) return { fact: spelt as RequestFact };
  const [, kind = '', name = ''] = NAMED_FORM.exec(spelt) ?? [];
  const variable = ownEntry(NAMED, kind)?.variable;
  if (!variable) return undefined;
  const isHeader = variable.fact !== 'cookie' && variable.fact !== 'queryParameter';
  return { ...variable, name: isHeader ? name.toLowerCase() : name } as Variable;
}

/** Nothing if a policy has no name for it. */
export function nameOfVariable(variable: Variable): string | undefined {
  if (ownEntry(FACTS, variable.fact)) return variable.fact;
  if (!('name' in variable)) return undefined;
  const isLoose = Boolean(
    ('anyCase' in variable && variable.anyCase) || ('orUnderscores' in variable && variable.orUnderscores),
  );
  const kind = Object.keys(NAMED).find(
    (one) => NAMED[one]?.variable.fact === variable.fact && one.startsWith('loose') === isLoose,
  );
  const spelt = `${kind}.${variable.name}`;
  return kind && NAMED_FORM.test(spelt) ? spelt : undefined;
}
