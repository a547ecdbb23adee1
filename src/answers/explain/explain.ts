import { CATCH_ALL, type Host } from '../../model/host.ts';
import { defaultCertificateProblems } from './certificate-problems.ts';
import { summariseMatch } from './describe-match.ts';
import type { Explanation, ProblemSummary, TlsSummary } from './explanation.ts';
import { handshakeFor, summariseHandshake } from './handshake.ts';
import { losersOf } from './losers.ts';
import { edgeOf, hostsFor, matchesPath, routeFor } from './matching.ts';
import { normalisePath } from './normalise-path.ts';
import { followRoute } from './outcome.ts';
import { ingressesNaming, problemsOfIngress } from './problems.ts';
import { hostIn, type Question } from './question.ts';
import type { Routing } from './routing.ts';
import { summariseRule, summariseShares } from './summaries.ts';
import { TracedRequest } from './traced-request.ts';

const MAX_PROBLEMS = 20;

function summariseHost({ name }: Host): Explanation['host'] {
  if (name === CATCH_ALL) return { name, match: 'catch-all' };
  return { name, match: name.startsWith('*.') ? 'wildcard' : 'exact' };
}

/** Those of the winning Ingress, of the others that name the host, and of a default certificate that is needed. */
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
export function* rehearse({ model }: Routing, question: Question): Iterable<void> {
  const normalised = normalisePath(question.rawUri.replace(/\?.*/, ''));
  if ('fault' in normalised) return;
  const request = new TracedRequest(question, normalised.path, edgeOf(model), undefined);
  for (const route of hostsFor(model, hostIn(question.authority)).flatMap((host) => host.routes)) {
    if (matchesPath(route.path, request.path)) {
      for (const condition of route.when) request.meets(condition, route);
    }
    yield;
  }
}

/** Follows one request through the model. It sends nothing. */
export function explain(routing: Routing, question: Question): Explanation {
  const { model } = routing;
  const { overTls, serverName, authority, rawUri, method } = question;
  const handshake = overTls ? handshakeFor(model, serverName) : undefined;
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
    const backends = summariseShares(model, [{ backend: handshake.backend, weight: 1 }]);
    return endsEarly({ kind: 'passthrough', backends });
  }
  const normalised = normalisePath(rawUri.replace(/\?.*/, ''));
  if ('fault' in normalised) return endsEarly({ kind: 'reply', status: 400, cause: normalised.fault });

  const request = new TracedRequest(question, normalised.path, edgeOf(model), handshake?.clientCa);
  const hosts = hostsFor(model, hostIn(authority));
  const [host] = hosts;
  const route = routeFor(host, request);
  const rule = summariseRule(route);
  return {
    request: { ...asked, clientAddress: request.fact('clientAddress'), normalisedPath: normalised.path },
    tls,
    host: summariseHost(host),
    rule,
    matched: summariseMatch(route),
    ...followRoute(model, host.routes, route, request),
    idleCanary: route.idleCanary,
    losers: losersOf(routing, hosts, route, request),
    problems: problemsAround(routing, hostIn(authority), tls, rule?.ingress),
  };
}
