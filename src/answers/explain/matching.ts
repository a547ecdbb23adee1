import { ONLY } from '../../incremental/reader.ts';
import type { Edge } from '../../model/edge.ts';
import { CATCH_ALL, type Host, wildcardOver } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import type { Condition, PathMatch, Route } from '../../model/route.ts';
import type { RequestFact } from '../../model/text.ts';
import { mayMatchPath, search } from '../../regex/match.ts';
import type { TracedRequest } from './traced-request.ts';

export function edgeOf(model: Model): Edge {
  const edge = model.edge.get(ONLY);
  if (!edge) throw new Error('The model has not settled.');
  return edge;
}

/** The names of the hosts that could take a request for `name`, best first. */
export function namesFor(name: string): string[] {
  const wildcard = /^[\w-]+\./.test(name) ? wildcardOver(name) : undefined;
  const isName = name !== CATCH_ALL && !name.startsWith('*');
  return [...(isName ? [name] : []), ...(wildcard ? [wildcard] : []), CATCH_ALL];
}

/** The first of them takes the request, and the others are never asked. */
export function hostsFor(model: Model, name: string): [Host, ...Host[]] {
  const [first, ...others] = namesFor(name).flatMap((candidate) => model.hosts.get(candidate) ?? []);
  if (!first) throw new Error('The model has no catch-all host.');
  return [first, ...others];
}

export function matchesPath(match: PathMatch, path: string): boolean {
  switch (match.kind) {
    case 'exact':
      return path === match.path;
    case 'segments':
      return path === match.path || path.startsWith(`${match.path}/`);
    case 'startsWith':
      return path.startsWith(match.path);
    case 'pattern':
      return mayMatchPath(match.pattern, path) && search(match.pattern, path) !== undefined;
  }
}

export function takes(route: Route, request: TracedRequest): boolean {
  return matchesPath(route.path, request.path) && route.when.every((condition) => request.meets(condition, route));
}

export function routeFor(host: Host, request: TracedRequest): Route {
  const route = host.routes.find((candidate) => takes(candidate, request));
  if (!route) throw new Error(`The last route of ${host.name} does not match every request.`);
  return route;
}

/** Routes with the same key come from the same path of the same Ingress, and differ in their conditions. */
export function ruleKey({ origin, path }: Route): string {
  const match = path.kind === 'pattern' ? path.pattern.source : path.path;
  return `${origin.namespace}/${origin.ingress} ${origin.service} ${path.kind} ${match}`;
}

/** In the order in which the rules are first tried. */
export function routesByRule(routes: readonly Route[]): [Route, ...Route[]][] {
  const rules = new Map<string, [Route, ...Route[]]>();
  for (const route of routes) {
    const key = ruleKey(route);
    const earlier = rules.get(key);
    if (earlier) earlier.push(route);
    else rules.set(key, [route]);
  }
  return [...rules.values()];
}

export function isAbout(fact: RequestFact, condition: Condition): boolean {
  return 'subject' in condition && condition.subject.fact === fact;
}
