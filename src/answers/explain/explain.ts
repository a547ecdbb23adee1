import { sharedClientSourceOf } from '../../model/client-source.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import { CATCH_ALL, type Host, spellHostName } from '../../model/host.ts';
import { handshakeOnPort, matchesPath } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import type { ObjectRef } from '../../model/owner.ts';
import type { TlsPort } from '../../model/port.ts';
import { type Handshake, streamOf } from '../../model/server-name.ts';
import { normalisePath } from '../../support/url-paths.ts';
import { sharedGatewayOf } from '../gateways/shared.ts';
import { ingressesNaming } from '../ingresses/rules.ts';
import { defaultCertificateProblems } from './certificate-problems.ts';
import { summariseMatch } from './describe-match.ts';
import { entranceFor, toFleet } from './entrance.ts';
import type { Explanation, ProblemSummary, ReplyOutcome, RequestOutcome, TlsSummary } from './explanation.ts';
import { outrankedRules, problemsAtGateway, streamRouteOn, summariseListenerTls, waitingRules } from './gateways.ts';
import { summariseHandshake } from './handshake.ts';
import { losersOf } from './losers.ts';
import type { Entrance } from './matching.ts';
import { hostsFor, routeFor } from './matching.ts';
import { followRoute } from './outcome.ts';
import { problemsOfPolicies, summarisePolicies } from './policies.ts';
import { problemsOfIngress } from './problems.ts';
import { hostIn, type Question } from './question.ts';
import type { Routing } from './routing.ts';
import { summariseIdleShare, summariseRule, summariseShares } from './summaries.ts';
import { sentPathOf, TracedRequest } from './traced-request.ts';

const MAX_PROBLEMS = 20;

function summariseHost({ name }: Host): Explanation['host'] {
  if (name === CATCH_ALL) return { name, match: 'catch-all' };
  return { name: spellHostName(name), match: name.startsWith('*') ? 'wildcard' : 'exact' };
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
  ].filter(({ severity }) => severity !== 'notice');
}

/**
 * Tries the request on every regex that `explain` will need, with a pause after each route. `search` remembers the
 * answers, so a server that calls this first is not held up by a host with thousands of regexes.
 */
export function* warmRegexCache(routing: Routing, question: Question): Iterable<void> {
  const { model } = routing;
  const normalised = normalisePath(question.rawUri.replace(/\?.*/, ''));
  if ('fault' in normalised) return;
  const entrance = entranceFor(model, toFleet(routing, question));
  const request = new TracedRequest(question, normalised.path, entrance);
  for (const route of hostsFor(model, entrance, hostIn(question.authority)).flatMap((host) => host.routes)) {
    if (matchesPath(route.path, request.path)) {
      for (const condition of route.when) request.meets(condition, route);
    }
    yield;
  }
}

function refusalOfMethod(method: string, { http }: Entrance): ReplyOutcome | undefined {
  if (method === 'CONNECT' || (method === 'TRACE' && !http.routesTrace))
    return { kind: 'reply', status: 405, cause: `${method} is never served` };
  return /^[A-Z_-]+$/.test(method)
    ? undefined
    : { kind: 'reply', status: 400, cause: 'a method is written in capitals' };
}

/** A host's routes may let in header names that the fleet would drop. */
export function tolerating({ port, http }: Entrance, { routes }: Host): Entrance {
  const allowUnderscores = http.allowUnderscores || routes.some(({ tolerates }) => tolerates?.names);
  const allowDots = http.allowDots || routes.some(({ tolerates }) => tolerates?.names === 'any');
  return { port, http: { ...http, allowUnderscores, allowDots } };
}

function summariseTls(routing: Routing, port: TlsPort, serverName: string, handshake?: Handshake): TlsSummary {
  const isListeners = port.fleet !== MAIN_FLEET && handshake?.kind === 'terminate';
  if (isListeners) return summariseListenerTls(routing.model, serverName, handshake);
  return summariseHandshake(routing, serverName, handshake);
}

/** Nothing if the connection goes on to carry requests. */
function outcomeOfHandshake(model: Model, question: Question, handshake?: Handshake): RequestOutcome | undefined {
  const { serverName, clientSubject } = question;
  if (!handshake) return { kind: 'no-connection', cause: `no host has a certificate for ${serverName}` };
  if (handshake.kind === 'terminate' && handshake.clientCa?.isRequired && clientSubject === undefined) {
    return { kind: 'no-connection', cause: 'a client certificate is required' };
  }
  const shares = streamOf(handshake);
  if (!shares) return undefined;
  if (!shares.some(({ backend }) => backend))
    return { kind: 'no-connection', cause: `the listener for ${serverName} lacks a certificate, a route or a backend` };
  return {
    kind: 'passthrough',
    backends: summariseShares(model, shares),
    isDecrypted: handshake.kind === 'terminate' || undefined,
  };
}

/** Follows one request through the model. It sends nothing. */
export function explain(routing: Routing, question: Question): Explanation {
  const { model } = routing;
  const { overTls, serverName, authority, rawUri, method } = question;
  const entrance = entranceFor(model, toFleet(routing, question));
  const { port } = entrance;
  const hosts = hostsFor(model, entrance, hostIn(authority));
  const [host] = hosts;
  const gateway = port.fleet === MAIN_FLEET ? sharedGatewayOf(routing, host) : port.fleet;
  const handshake = port.kind === 'tls' ? handshakeOnPort(model, port, serverName) : undefined;
  const url = `${overTls ? 'https' : 'http'}://${authority}${rawUri}`;
  const asked = { method, url, clientAddress: question.peerAddress };
  const tls = port.kind === 'tls' ? summariseTls(routing, port, serverName, handshake) : undefined;
  const problemsWith = (name: string, winner?: ObjectRef): ProblemSummary[] =>
    [
      ...problemsOfPolicies(routing, winner, gateway),
      ...(gateway
        ? problemsAtGateway(routing, gateway, name, winner)
        : problemsAround(routing, name, tls, winner?.key)),
    ].slice(0, MAX_PROBLEMS);
  const endsEarly = (outcome: RequestOutcome): Explanation => ({
    request: asked,
    gateway,
    tls,
    checks: [],
    outcome,
    losers: [],
    problems: problemsWith(serverName),
  });

  const ofConnection = overTls ? outcomeOfHandshake(model, question, handshake) : undefined;
  if (ofConnection?.kind === 'passthrough' && port.kind === 'tls') {
    return endsEarly({ ...ofConnection, object: streamRouteOn(routing, port, serverName) });
  }
  if (ofConnection) return endsEarly(ofConnection);
  const refusal = refusalOfMethod(method, entrance);
  if (refusal) return endsEarly(refusal);
  const sent = sentPathOf(question, entrance.http);
  const normalised = 'fault' in sent ? sent : normalisePath(sent.path);
  if ('fault' in normalised) return endsEarly({ kind: 'reply', status: 400, cause: normalised.fault });

  const termination = handshake?.kind === 'terminate' ? handshake : undefined;
  const arrived = new TracedRequest(question, normalised.path, tolerating(entrance, host), termination);
  const routed = arrived.withClientFrom(sharedClientSourceOf(host.routes));
  const route = routeFor(host, routed);
  const request = routed.withClientFrom(route.clientSource);
  const rule = summariseRule(route);
  return {
    request: { ...asked, clientAddress: request.fact('clientAddress'), normalisedPath: normalised.path },
    gateway,
    tls,
    host: summariseHost(host),
    rule,
    matched: summariseMatch(route),
    policies: summarisePolicies(route),
    ...followRoute(routing, host, route, request),
    idleCanary: summariseIdleShare(route),
    losers: gateway
      ? outrankedRules(host, route, routed)
      : [...waitingRules(routing, host), ...losersOf(routing, hosts, route, routed)],
    problems: problemsWith(hostIn(authority), rule && route.origin?.object),
  };
}
