import type { Edge } from '../../model/edge.ts';
import type { ClientCa } from '../../model/host.ts';
import { normalisePath } from '../../model/paths.ts';
import type { ClientSource, Condition, Route, Test } from '../../model/route.ts';
import type { RequestFact, Text, Variable } from '../../model/text.ts';
import { addressDigits, encodePath, holdsPath } from '../../model/text.ts';
import { search } from '../../regex/match.ts';
import { withoutTokensIn } from '../../support/tokens.ts';
import { clientBehind, geoAddress, rangeHolding } from './addresses.ts';
import { hostIn, type Question } from './question.ts';

type Facts = Partial<Record<RequestFact, string>>;

function keptHeaders({ headers }: Question, edge: Edge): Map<string, string> {
  const isKept = (name: string): boolean =>
    (edge.allowUnderscores || !name.includes('_')) && (edge.allowDots || !name.includes('.'));
  return new Map([...headers].filter(([name]) => isKept(name)));
}

function uriFacts(rawUri: string, path: string): Facts {
  const mark = rawUri.indexOf('?');
  const query = mark < 0 ? '' : rawUri.slice(mark + 1);
  return {
    rawUri,
    trimmedUri: rawUri.replace(/\/$/, ''),
    escapedUri: rawUri.replace(/[^\w.~-]/g, (character) => `%${Buffer.from(character).toString('hex').toUpperCase()}`),
    uri: mark < 0 ? path : `${path}?${query}`,
    path,
    query,
    queryMark: query && '?',
    queryJoiner: query && '&',
  };
}

/** Who asked, and for what: as the connection shows it, or as a trusted proxy tells it. */
function originFacts(question: Question, edge: Edge, headers: ReadonlyMap<string, string>): Facts {
  const { authority, peerAddress, overTls } = question;
  const proxies = edge.trustedProxies;
  const isBelieved = proxies?.believeOrigin && rangeHolding(proxies.ranges, peerAddress);
  const told = (name: string): string | undefined =>
    (isBelieved && headers.get(`x-forwarded-${name}`)?.split(',')[0]?.trim()) || undefined;
  const listed = proxies && headers.get(proxies.addressHeader.toLowerCase());
  const clientAddress = proxies ? clientBehind(proxies.ranges, peerAddress, listed) : peerAddress;
  const isHttps = overTls || edge.tlsOffloaded;
  const publicAuthority = told('host') ?? authority;
  return {
    clientAddress,
    peerAddress,
    forwardedFor: proxies?.keepChain && listed ? `${listed}, ${peerAddress}` : clientAddress,
    scheme: told('proto') ?? (isHttps ? 'https' : 'http'),
    authority,
    host: hostIn(authority),
    publicAuthority,
    publicHost: publicAuthority.replace(/:\d*$/, ''),
    publicPort: told('port') ?? String(isHttps ? 443 : edge.httpPort),
    serverPort: String(overTls ? edge.httpsPort : edge.httpPort),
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

function passes(test: Test, value: string): boolean {
  if ('equals' in test) return value === test.equals;
  return 'matches' in test ? search(test.matches, value) !== undefined : value !== '';
}

/** What the model's variables and conditions come to for one request. */
export class TracedRequest {
  /** Normalised. */
  readonly path: string;
  /** The path and query that a backend gets unless they are rewritten. */
  readonly target: string;
  readonly #arrival: { question: Question; edge: Edge; clientCa?: ClientCa };
  readonly #headers: ReadonlyMap<string, string>;
  readonly #facts: Facts;
  readonly #connection: Record<'plain' | 'certified' | 'verified', boolean>;

  /** `clientCa` is what the handshake asked for. A client shows its certificate only when asked. */
  constructor(question: Question, path: string, edge: Edge, clientCa?: ClientCa) {
    const subject = clientCa && question.clientSubject;
    const isCertified = subject !== undefined;
    this.path = path;
    this.target = question.rawUri;
    this.#arrival = { question, edge, clientCa };
    this.#headers = keptHeaders(question, edge);
    this.#connection = { plain: !question.overTls, certified: isCertified, verified: isCertified };
    this.#facts = {
      ...uriFacts(question.rawUri, path),
      ...originFacts(question, edge, this.#headers),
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
    const { question, edge, clientCa } = this.#arrival;
    const listed = this.header(source.header.toLowerCase());
    const clientAddress = clientBehind(source.proxies, question.peerAddress, listed, source.recursive ? undefined : 1);
    const copy = new TracedRequest(question, this.path, edge, clientCa);
    Object.assign(copy.#facts, this.#facts, { clientAddress });
    return copy;
  }

  /** The request started again at a path, or at `@` and a name. Nothing if the path climbs or is malformed. */
  restartedAt(restart: string): TracedRequest | undefined {
    const { question, edge, clientCa } = this.#arrival;
    const target = restart.startsWith('@') ? question.rawUri : restart;
    const path = target.replace(/\?.*/, '');
    const normalised = normalisePath(path);
    if ('fault' in normalised || /(\/|%2f)(\.|%2e){2}(\/|%2f|$)/i.test(path)) return undefined;
    const method = question.method === 'HEAD' ? 'HEAD' : 'GET';
    const headers = new Map([...question.headers].filter(([name]) => name !== 'content-length'));
    const again = new TracedRequest({ ...question, rawUri: target, method, headers }, normalised.path, edge, clientCa);
    // As in nginx, $request_uri stays the client's.
    const { rawUri, trimmedUri, escapedUri, clientAddress } = this.#facts;
    Object.assign(again.#facts, { rawUri, trimmedUri, escapedUri, clientAddress, restart });
    return again;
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

  meets(condition: Condition, route: Route): boolean {
    if ('connection' in condition) return this.#connection[condition.connection];
    const value = this.#valueOf(condition.subject, route);
    return value !== undefined && passes(condition.test, value) !== Boolean(condition.negate);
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
        return pick(this.header('cookie'), ';', variable.name)?.replace(/^"(.*)"$/, '$1');
      case 'queryParameter':
        if (variable.anyCase) return pickInAnyCase(`&${this.#facts.query}`, `&${variable.name}=([^&]*)`);
        return pick(this.#facts.query, '&', variable.name);
      case 'origin':
        return route.origin[variable.name];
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
