import type { HttpSettings } from '../../model/http-settings.ts';
import type { ClientSource, Condition, Route, Test } from '../../model/route.ts';
import type { Termination } from '../../model/server-name.ts';
import type { RequestFact, Text, Variable } from '../../model/text.ts';
import { addressDigits, holdsPath } from '../../model/text.ts';
import { search } from '../../regex/match.ts';
import { withoutTokensIn } from '../../support/tokens.ts';
import { encodePath, hasDotSegments, type Normalised, normalisePath, withoutDots } from '../../support/url-paths.ts';
import { clientBehind, geoAddress, rangeHolding } from './addresses.ts';
import type { Entrance } from './matching.ts';
import { hostIn, type Question } from './question.ts';

/** Every fact has a row, so a new one does not compile without being traced. */
type Facts = Record<RequestFact, string | undefined>;

/** The facts that only a real request has. */
const UNKNOWABLE = {
  clientPort: undefined,
  serverAddress: undefined,
  tlsVersion: undefined,
  tlsCipher: undefined,
  clientIssuer: undefined,
  clientSerial: undefined,
  clientFingerprint: undefined,
  clientLegacySubject: undefined,
  clientLegacyIssuer: undefined,
  clientValidFrom: undefined,
  clientValidUntil: undefined,
  clientDaysLeft: undefined,
  clientVerdict: undefined,
  clientPem: undefined,
  clientCertificate: undefined,
  unixTime: undefined,
  isoTime: undefined,
  localTime: undefined,
  connectionId: undefined,
  proxyName: undefined,
};

type UriFact =
  'rawUri' | 'trimmedUri' | 'escapedUri' | 'uri' | 'path' | 'speltPath' | 'query' | 'queryMark' | 'queryJoiner';
type AddressFact = 'clientAddress' | 'peerAddress' | 'forwardedFor' | 'serverPort';
type TargetFact = 'scheme' | 'authority' | 'host' | 'publicAuthority' | 'publicHost' | 'publicPort';

function keptHeaders({ headers }: Question, http: HttpSettings): Map<string, string> {
  const isKept = (name: string): boolean =>
    (http.allowUnderscores || !name.includes('_')) && (http.allowDots || !name.includes('.'));
  return new Map([...headers].filter(([name]) => isKept(name)));
}

/** The path as a backend gets it, or why the proxy refuses it. */
export function sentPathOf({ rawUri }: Question, http: HttpSettings): Normalised {
  const path = rawUri.replace(/\?.*/, '');
  return http.resolvesDots ? withoutDots(path) : { path };
}

function uriFacts(rawUri: string, sentPath: string, path: string): Pick<Facts, UriFact> {
  const mark = rawUri.indexOf('?');
  const query = mark < 0 ? '' : rawUri.slice(mark + 1);
  return {
    rawUri,
    trimmedUri: rawUri.replace(/\/$/, ''),
    escapedUri: rawUri.replace(/[^\w.~-]/g, (character) => `%${Buffer.from(character).toString('hex').toUpperCase()}`),
    uri: mark < 0 ? path : `${path}?${query}`,
    path,
    speltPath: hasDotSegments(sentPath) ? path : sentPath,
    query,
    queryMark: query && '?',
    queryJoiner: query && '&',
  };
}

/** Who asked, and for what: as the connection shows it, or as a trusted proxy tells it. */
function originFacts(
  question: Question,
  { http, port }: Entrance,
  headers: ReadonlyMap<string, string>,
): Pick<Facts, AddressFact | TargetFact> {
  const { authority, peerAddress } = question;
  const proxies = http.trustedProxies;
  const isBelieved = proxies?.believeOrigin && rangeHolding(proxies.ranges, peerAddress);
  const told = (name: string): string | undefined =>
    (isBelieved && headers.get(`x-forwarded-${name}`)?.split(',')[0]?.trim()) || undefined;
  const listed = proxies && headers.get(proxies.addressHeader.toLowerCase());
  const clientAddress = proxies ? clientBehind(proxies.ranges, peerAddress, listed) : peerAddress;
  const extended = proxies
    ? proxies.keepChain && listed
    : http.forwardedHeaders.extendsForwardedFor && headers.get('x-forwarded-for');
  const publicAuthority = told('host') ?? authority;
  return {
    clientAddress,
    peerAddress,
    forwardedFor: extended ? `${extended}, ${peerAddress}` : clientAddress,
    scheme: told('proto') ?? port.public.scheme,
    authority,
    host: hostIn(authority),
    publicAuthority,
    publicHost: publicAuthority.replace(/:\d*$/, ''),
    publicPort: told('port') ?? String(port.public.port),
    serverPort: String(port.bind),
  };
}

/** The first value of that name in a list of `name=value`. */
function pick(list: string | undefined, separator: string, name: string): string | undefined {
  const pair = list?.split(separator).find((item) => item.trimStart().startsWith(`${name}=`));
  return pair?.slice(pair.indexOf('=') + 1);
}

/** As envoy/policy/text.lua finds it. */
function pickInAnyCase(list: string, source: string): string {
  return search({ source, ignoreCase: true }, list)?.[1] ?? '';
}

export function passesTest(test: Test, value: string): boolean {
  if ('equals' in test) return value === test.equals;
  return 'matches' in test ? search(test.matches, value) !== undefined : value !== '';
}

/** What the model's variables and conditions come to for one request. */
export class TracedRequest {
  /** Normalised. */
  readonly path: string;
  /** The path and query that a backend gets unless they are rewritten. */
  readonly target: string;
  readonly #arrival: { question: Question; entrance: Entrance; handshake?: Termination };
  readonly #headers: ReadonlyMap<string, string>;
  readonly #facts: Facts;
  readonly #connection: Record<'plain' | 'certified' | 'verified', boolean>;

  /** The `id` of the handshake, if that was made for another name than the request's Host. */
  readonly #borrowedHandshake: string | undefined;

  /** A client shows its certificate only when the handshake asks for one. */
  constructor(question: Question, path: string, entrance: Entrance, handshake?: Termination) {
    const clientCa = handshake?.clientCa;
    this.#borrowedHandshake = hostIn(question.authority) === question.serverName ? undefined : handshake?.id;
    const subject = clientCa && question.clientSubject;
    const isCertified = subject !== undefined;
    this.path = path;
    const sent = sentPathOf(question, entrance.http);
    const sentPath = 'path' in sent ? sent.path : path;
    this.target = question.rawUri.replace(/^[^?]*/, () => sentPath);
    this.#arrival = { question, entrance, handshake };
    this.#headers = keptHeaders(question, entrance.http);
    this.#connection = { plain: !question.overTls, certified: isCertified, verified: isCertified };
    this.#facts = {
      ...UNKNOWABLE,
      ...uriFacts(question.rawUri, sentPath, path),
      ...originFacts(question, entrance, this.#headers),
      method: question.method,
      protocol: 'HTTP/1.1',
      restart: '',
      requestId: this.header('x-request-id'),
      user: this.user ?? '',
      serverName: question.overTls ? question.serverName : '',
      clientCa: clientCa?.id ?? '',
      clientSubject: subject ?? '',
    };
  }

  /** The same request, where a route takes the client from a header of its own. */
  withClientFrom(source: ClientSource | undefined): TracedRequest {
    if (!source) return this;
    const { question, entrance, handshake } = this.#arrival;
    const listed = this.header(source.header.toLowerCase());
    const clientAddress = clientBehind(source.proxies, question.peerAddress, listed, source.recursive ? undefined : 1);
    const copy = new TracedRequest(question, this.path, entrance, handshake);
    Object.assign(copy.#facts, this.#facts, { clientAddress });
    return copy;
  }

  /** The request started again at a path, or at `@` and a name. Nothing if the path climbs or is malformed. */
  restartedAt(restart: string): TracedRequest | undefined {
    const { question, entrance, handshake } = this.#arrival;
    const target = restart.startsWith('@') ? question.rawUri : restart;
    const path = target.replace(/\?.*/, '');
    const normalised = normalisePath(path);
    if ('fault' in normalised || /(\/|%2f)(\.|%2e){2}(\/|%2f|$)/i.test(path)) return undefined;
    const method = question.method === 'HEAD' ? 'HEAD' : 'GET';
    const headers = new Map([...question.headers].filter(([name]) => name !== 'content-length'));
    const again = new TracedRequest(
      { ...question, rawUri: target, method, headers },
      normalised.path,
      entrance,
      handshake,
    );
    // The URI as sent stays the client's.
    const { rawUri, trimmedUri, escapedUri, clientAddress } = this.#facts;
    Object.assign(again.#facts, { rawUri, trimmedUri, escapedUri, clientAddress, restart });
    return again;
  }

  get http(): HttpSettings {
    return this.#arrival.entrance.http;
  }

  /** The name in a basic Authorization header. */
  get user(): string | undefined {
    const [, encoded] = /^basic +(\S+)$/i.exec(this.header('authorization') ?? '') ?? [];
    return encoded && Buffer.from(encoded, 'base64').toString().split(':')[0];
  }

  header(name: string): string | undefined {
    return name === 'host' ? this.#facts.authority : this.#headers.get(name);
  }

  /** A fact that only a real request has, such as its time, reads as its name in angle brackets. */
  fact(name: string): string {
    return this.#facts[name as RequestFact] ?? `<${name}>`;
  }

  /** For people to read: what the configuration itself may hold of tokens is left out. */
  fill(text: Text, route: Route): string {
    return withoutTokensIn(text)
      .map((part) => (typeof part === 'string' ? part : (this.#valueOf(part, route) ?? '')))
      .join('');
  }

  cookie(name: string): string | undefined {
    return pick(this.header('cookie'), ';', name)?.replace(/^"(.*)"$/, '$1');
  }

  parameter(name: string): string | undefined {
    return pick(this.#facts.query, '&', name);
  }

  meets(condition: Condition, route: Route): boolean {
    if ('connection' in condition) return this.#connection[condition.connection];
    if ('madeForOtherThan' in condition)
      return (this.#borrowedHandshake ?? condition.madeForOtherThan) !== condition.madeForOtherThan;
    // The first side of a draw is followed, and the explanation says so.
    if ('chance' in condition) return true;
    const value = this.#valueOf(condition.subject, route);
    return value !== undefined && passesTest(condition.test, value) !== Boolean(condition.negate);
  }

  #anySpellingOf(wanted: string): string {
    const spellings = [...this.#headers].filter(([name]) => name.replaceAll('_', '-') === wanted);
    return spellings.map(([, value]) => value).join(', ');
  }

  #valueOf(variable: Variable, route: Route): string | undefined {
    switch (variable.fact) {
      case 'header':
        return variable.orUnderscores
          ? this.#anySpellingOf(variable.name)
          : (this.header(variable.name.toLowerCase()) ?? '');
      case 'withoutFinalDot':
        return (this.#valueOf(variable.of, route) ?? '').replace(/\.$/, '');
      case 'cookie':
        if (variable.anyCase)
          return pickInAnyCase(`;${this.header('cookie') ?? ''}`, `[;,] *${variable.name} *= *([^;]*)`);
        return this.cookie(variable.name);
      case 'queryParameter':
        if (variable.anyCase) return pickInAnyCase(`&${this.#facts.query}`, `&${variable.name}=([^&]*)`);
        return this.parameter(variable.name);
      case 'label':
        return route.labels[variable.name];
      case 'capture':
        return search(variable.pattern, this.#valueOf(variable.of, route) ?? '')?.[variable.group] ?? '';
      case 'queryValue':
        return this.#valueOf(variable.of, route)?.replace(/[&+;]/g, encodeURIComponent);
      case 'joinedValue': {
        const spelt = (part: Text[number]): string => {
          const value = typeof part === 'string' ? part : (this.#valueOf(part, route) ?? '');
          return holdsPath(variable) && (typeof part === 'string' || !holdsPath(part)) ? encodePath(value) : value;
        };
        return variable.parts.map(spelt).join('');
      }
      case 'addressDigits':
        return addressDigits(geoAddress(this.#valueOf(variable.of, route) ?? ''));
      default:
        return this.fact(variable.fact);
    }
  }
}
