import { isIP, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';
import { UserError } from '../../support/errors.ts';
import { withoutTokens } from '../../support/tokens.ts';

/** Reserved for documentation, so no real allow list holds it. */
export const UNNAMED_CLIENT = '192.0.2.1';

const URL_FIX = 'Write a URL such as https://shop.example.com/cart.';
const MAX_URL_LENGTH = 8192;
const MAX_HEADER_LENGTH = 8192;
const MAX_HEADERS = 100;
const MAX_NAME_LENGTH = 254;
const MAX_PORT = 65_535;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^#]*)/is;
const AUTHORITY = /^(\[[\da-f:.]+\]|[^\s:[\]]+)(?::([^:]*))?$/i;
const BROKEN_SCHEMES = [
  /^[a-z]*\/\//i, // http//host
  /^https?(?:[/;\\]|:(?!\/\/|\d))/i, // http/host, http:/host
  /^\w+:\/\/https?:?\/\//i, // http://http://host
];

/** A request as a person writes it, in the manner of curl. */
export interface WrittenRequest {
  url: string;
  method?: string;
  /** Each `Name: value`. */
  headers?: readonly string[];
  clientAddress?: string;
  /** The subject of a client certificate that the host's CA trusts. */
  clientCertificate?: string;
  /** `namespace/name`. */
  gateway?: string;
}

/** A request as it would reach the proxy. */
export interface Question {
  overTls: boolean;
  /** That of the URL. It chooses among a Gateway's listeners. */
  port: number;
  gateway?: string;
  /** The URL's host, which a TLS client names in its handshake even if a Host header names another. */
  serverName: string;
  authority: string;
  rawUri: string;
  method: string;
  /** By name in lower case, without Host. */
  headers: ReadonlyMap<string, string>;
  peerAddress: string;
  clientSubject?: string;
}

/** In lower case, without port or final dot. */
export function hostIn(authority: string): string {
  return authority.toLowerCase().replace(/:\d*$/, '').replace(/\.$/, '');
}

function isHostName(name: string): boolean {
  if (name.startsWith('[')) return isIPv6(name.slice(1, -1));
  const labels = name.replace(/\.$/, '').split('.');
  return name.length <= MAX_NAME_LENGTH && labels.every((label) => /^[\w~*-]+$/.test(label));
}

function parseAuthority(written: string): string {
  const [, name = '', port] = AUTHORITY.exec(written) ?? [];
  const ascii = /^[\x21-\x7e]*$/.test(name) ? name : domainToASCII(name);
  if (!isHostName(ascii)) throw new UserError(`${JSON.stringify(written)} is not a host. ${URL_FIX}`);
  if (port === undefined) return ascii;
  if (!/^\d{1,5}$/.test(port) || Number(port) < 1 || Number(port) > MAX_PORT) {
    throw new UserError(
      `${JSON.stringify(port)} is not a port. Write a number from 1 to ${MAX_PORT}, or leave it out.`,
    );
  }
  return `${ascii}:${port}`;
}

/** `http//host` and `https:/host` would otherwise be read as a host named like the scheme. */
function assertWholeScheme(url: string): void {
  if (!BROKEN_SCHEMES.some((broken) => broken.test(url))) return;
  throw new UserError(`The URL does not begin with one http:// or https://. ${URL_FIX}`);
}

function parseHeaders(lines: readonly string[]): Map<string, string> {
  if (lines.length > MAX_HEADERS) throw new UserError(`There are more than ${MAX_HEADERS} headers. Give fewer.`);
  const headers = new Map<string, string>();
  for (const [at, line] of lines.entries()) {
    const [, written = '', value = ''] = /^([^:]*):(.*)$/.exec(line) ?? [];
    // The line may hold a credential, so it is not quoted.
    if (!TOKEN.test(written) || line.length > MAX_HEADER_LENGTH) {
      const form = `"Name: value", on one line of at most ${MAX_HEADER_LENGTH} characters`;
      throw new UserError(`Header ${at + 1} cannot be sent. Write it as ${form}.`);
    }
    const name = written.toLowerCase();
    const earlier = headers.has(name) ? `${headers.get(name)}${name === 'cookie' ? '; ' : ','}` : '';
    headers.set(name, earlier + value.trim());
  }
  return headers;
}

/** Unlike `URL`, this leaves dots and escapes as they are written: what the proxy makes of them is the question. */
export function parseQuestion(written: WrittenRequest): Question {
  const { url, method = 'GET', clientAddress = UNNAMED_CLIENT, clientCertificate } = written;
  if (url.length > MAX_URL_LENGTH) throw new UserError(`The URL has over ${MAX_URL_LENGTH} characters. Shorten it.`);
  assertWholeScheme(url.trim());
  const [, scheme = 'http', login, host = '', rest = ''] = URL_PARTS.exec(url.trim().toWellFormed()) ?? [];
  if (!/^(http|ws)s?$/i.test(scheme)) throw new UserError(`${scheme}:// is not served. Write http:// or https://.`);
  if (!TOKEN.test(method)) throw new UserError(`${JSON.stringify(method)} is not a method. Write one such as POST.`);
  if (!isIP(clientAddress)) {
    throw new UserError(`${JSON.stringify(clientAddress)} is not an IP address. Write one such as 203.0.113.7.`);
  }

  if (host === '') throw new UserError(`${JSON.stringify(withoutTokens(url))} has no host. ${URL_FIX}`);
  const named = parseAuthority(host);
  const headers = parseHeaders(written.headers ?? []);
  const authority = parseAuthority(headers.get('host') ?? named);
  headers.delete('host');
  if (login && !headers.has('authorization')) {
    headers.set('authorization', `Basic ${Buffer.from(login).toString('base64')}`);
  }
  const uri = rest.replace(/[^\x21-\x7e]/gu, encodeURIComponent);
  const overTls = /^(https|wss)$/i.test(scheme);
  return {
    overTls,
    port: Number(/:(\d+)$/.exec(named)?.[1] ?? (overTls ? 443 : 80)),
    gateway: written.gateway,
    serverName: hostIn(named),
    authority,
    rawUri: uri.startsWith('/') ? uri : `/${uri}`,
    method,
    headers,
    peerAddress: clientAddress,
    clientSubject: overTls ? clientCertificate : undefined,
  };
}
