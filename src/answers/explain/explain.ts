import { sharedClientSourceOf } from '../../model/client-source.ts';
import { CATCH_ALL, type Host } from '../../model/host.ts';
import { handshakeOnPort, matchesPath } from '../../model/match.ts';
import { normalisePath } from '../../support/url-paths.ts';
import { ingressesNaming } from '../ingresses/rules.ts';
import { defaultCertificateProblems } from './certificate-problems.ts';
import { summariseMatch } from './describe-match.ts';
import type { Explanation, ProblemSummary, ReplyOutcome, TlsSummary } from './explanation.ts';
import { summariseHandshake } from './handshake.ts';
import { losersOf } from './losers.ts';
import type { Entrance } from './matching.ts';
import { entranceOf, hostsFor, routeFor, tlsPortOf } from './matching.ts';
import { followRoute } from './outcome.ts';
import { problemsOfIngress } from './problems.ts';
import { hostIn, type Question } from './question.ts';
import type { Routing } from './routing.ts';
import { summariseIdleShare, summariseRule, summariseShares } from './summaries.ts';
import { TracedRequest } from './traced-request.ts';

const MAX_PROBLEMS = 20;

function summariseHost({ name }: Host): Explanation['host'] {
  if (name === CATCH_ALL) return { name, match: 'catch-all' };
  return { name, match: name.startsWith('*.') ? 'wildcard' : 'exact' };
}

/**
 * The problems of the winning Ingress, of the others that name the host, and of the default certificate if it is
 * served.
 */
function problemsAround(routing: Routing, name: string, tls?: TlsSummary, winner?: string): ProblemSummary[] {
  const now = Date.now();
  const keys = new Set([...(winner === undefined ? [] : [winner]), ...ingressesNaming(routing, name)]);
  const needsDefault = tls?.mode === 'terminate' && tls.certificate.source !== 'secret';
  return [
    ...[...keys].flatMap((key) => problemsOfIngress(routing, key, now)),
    ...(needsDefault ? defaultCertificateProblems(routing, now) : []),
  ]
    .filter(({ severity }) => severity !== 'notice')
    .slice(0, MAX_PROBLEMS);
}

/**
 * Tries the request on every regex that `explain` will need, with a pause after each route. `search` remembers the
 * answers, so a server that calls this first is not held up by a host with thousands of regexes.
 */
export function* warmRegexCache({ model }: Routing, question: Question): Iterable<void> {
  const normalised = normalisePath(question.rawUri.replace(/\?.*/, ''));
  if ('fault' in normalised) return;
  const entrance = entranceOf(model, question.overTls);
  const request = new TracedRequest(question, normalised.path, entrance);
  for (const route of hostsFor(model, entrance, hostIn(question.authority)).flatMap((host) => host.routes)) {
    if (matchesPath(route.path, request.path)) {
      for (const condition of route.when) request.meets(condition, route);
    }
    yield;
  }
}

function refusalOfMethod(method: string): ReplyOutcome | undefined {
  if (method === 'TRACE' || method === 'CONNECT')
    return { kind: 'reply', status: 405, cause: `${method} is never served` };
  return /^[A-Z_-]+$/.test(method)
    ? undefined
    : { kind: 'reply', status: 400, cause: 'a method is written in capitals' };
}

/** A host's routes may let in header names that the fleet would drop. */
function tolerating({ port, http }: Entrance, { routes }: Host): Entrance {
  const allowUnderscores = http.allowUnderscores || routes.some(({ tolerates }) => tolerates?.names);
  const allowDots = http.allowDots || routes.some(({ tolerates }) => tolerates?.names === 'any');
  return { port, http: { ...http, allowUnderscores, allowDots } };
}

/** Follows one request through the model. It sends nothing. */
export function explain(routing: Routing, question: Question): Explanation {
  const { model } = routing;
  const { overTls, serverName, authority, rawUri, method } = question;
  const entrance = entranceOf(model, overTls);
  const handshake = overTls ? handshakeOnPort(model, tlsPortOf(model), serverName) : undefined;
  const url = `${overTls ? 'https' : 'http'}://${authority}${rawUri}`;
  const asked = { method, url, clientAddress: question.peerAddress };
  const tls = overTls ? summariseHandshake(routing, serverName, handshake) : undefined;
  const endsEarly = (outcome: Explanation['outcome']): Explanation => {
    const problems = problemsAround(routing, serverName, tls);
    return { request: asked, tls, checks: [], outcome, losers: [], problems };
  };

  if (overTls && !handshake) {
    return endsEarly({ kind: 'no-connection', cause: `no host has a certificate for ${serverName}` });
  }
  if (handshake?.kind === 'passthrough') {
    const backends = summariseShares(
      model,
      handshake.shares.flatMap(({ backend, weight }) => (backend ? { backend, weight } : [])),
    );
    return endsEarly({ kind: 'passthrough', backends });
  }
  const refusal = refusalOfMethod(method);
  if (refusal) return endsEarly(refusal);
  const normalised = normalisePath(rawUri.replace(/\?.*/, ''));
  if ('fault' in normalised) return endsEarly({ kind: 'reply', status: 400, cause: normalised.fault });

  const hosts = hostsFor(model, entrance, hostIn(authority));
  const [host] = hosts;
  const arrived = new TracedRequest(question, normalised.path, tolerating(entrance, host), handshake?.clientCa);
  const routed = arrived.withClientFrom(sharedClientSourceOf(host.routes));
  const route = routeFor(host, routed);
  const request = routed.withClientFrom(route.clientSource);
  const rule = summariseRule(route);
  return {
    request: { ...asked, clientAddress: request.fact('clientAddress'), normalisedPath: normalised.path },
    tls,
    host: summariseHost(host),
    rule,
    matched: summariseMatch(route),
    ...followRoute(model, host, route, request),
    idleCanary: summariseIdleShare(route),
    losers: losersOf(routing, hosts, route, routed),
    problems: problemsAround(routing, hostIn(authority), tls, rule?.ingress),
  };
}
