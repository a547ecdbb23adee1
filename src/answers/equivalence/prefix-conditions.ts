// A prefix that ends within a segment can be a route's path, or a condition under a shorter one. Both mean the same.

import type { Host } from '../../model/host.ts';
import { matchesPath } from '../../model/match.ts';
import type { Condition, Route } from '../../model/route.ts';
import { oncePerObject } from '../../support/once-per-object.ts';

function prefixTestedBy(condition: Condition): string | undefined {
  if (!('subject' in condition) || condition.subject.fact !== 'path' || condition.negate) return undefined;
  const pattern = 'matches' in condition.test ? condition.test.matches : undefined;
  const plain = pattern && !pattern.ignoreCase ? /^\^(\/(?:[\w/~-]|\\\.)*)$/.exec(pattern.source) : undefined;
  return plain?.[1]?.replaceAll('\\.', '.');
}

function withPrefixAsPath(route: Route): Route {
  const { path, when } = route;
  if (path.kind !== 'segments' && path.kind !== 'startsWith') return route;
  for (const condition of when) {
    const prefix = prefixTestedBy(condition);
    // Whatever follows the prefix, the route's own path must match too.
    if (prefix === undefined || prefix === path.path || !matchesPath(path, prefix)) continue;
    return { ...route, path: { kind: 'startsWith', path: prefix }, when: when.filter((other) => other !== condition) };
  }
  return route;
}

export const withPrefixesAsPaths = oncePerObject(
  (host: Host): Host => ({ ...host, routes: host.routes.map(withPrefixAsPath) }),
);
