// What the Ingresses say that the model does not hold, since it decides no request's fate.

import { classNameOf } from '../../ingress/parse/classes.ts';
import { hostRulesIn } from '../../ingress/parse/host-rule.ts';
import type { Host } from '../../model/host.ts';
import { CATCH_ALL } from '../../model/host.ts';
import { namesFor } from '../../model/match.ts';
import type { Loser, RuleSummary } from '../explain/explanation.ts';
import type { Routing } from '../explain/routing.ts';

/** Rules with the winner's host and path, which never reach the model. */
export function duplicateRules({ served }: Routing, host: Host, winner?: RuleSummary): Loser[] {
  if (!winner?.service) return [];
  return [...served.values()].flatMap(({ info, hostRules }) => {
    if (info.isCanary || info.key === winner.ingress) return [];
    const paths = hostRules.find((hostRule) => hostRule.host === host.name)?.paths ?? [];
    const isSame = paths.some(({ path, exact }) => path === winner.path && exact === (winner.match === 'exact'));
    const reason = `${winner.ingress} has the same host and path, and keeps them`;
    return isSame ? [{ host: host.name, ingress: info.key, path: winner.path, reason }] : [];
  });
}

/** The Ingresses for this name that the controller does not serve. */
export function unservedIngresses({ ingresses, served }: Routing, name: string): Loser[] {
  const names = namesFor(name);
  return [...ingresses.entries()].flatMap(([key, ingress]) => {
    const rule = served.get(key) ? undefined : ingress.rules.find(({ host }) => names.includes(host));
    if (!rule) return [];
    const className = classNameOf(ingress);
    const has = className === undefined ? 'it has no class' : `its class is ${JSON.stringify(className)}`;
    return [{ host: rule.host, ingress: key, reason: `this controller does not serve it; ${has}` }];
  });
}

/** The Ingresses that have rules for this name, or for the wildcard above it. Canaries are among them. */
export function ingressesNaming({ claims }: Routing, name: string): string[] {
  const names = namesFor(name).filter((other) => other !== CATCH_ALL);
  return names.flatMap((other) => hostRulesIn(claims.get(other))).map(({ ingress }) => ingress.key);
}

/** The Ingresses with rules for this very host, oldest first. */
export function ingressesOfHost({ claims }: Routing, host: string): string[] {
  return host === CATCH_ALL ? [] : hostRulesIn(claims.get(host)).map(({ ingress }) => ingress.key);
}

export interface WrittenPath {
  /** `namespace/name`. */
  ingress: string;
  path: string;
}

/** By host: the paths of all Ingresses but canaries, whether or not they are served. */
export function writtenPathsByHost({ served }: Pick<Routing, 'served'>): Map<string, WrittenPath[]> {
  const byHost = new Map<string, WrittenPath[]>();
  for (const { info, hostRules } of served.values()) {
    for (const { host, paths } of info.isCanary ? [] : hostRules) {
      const written = byHost.get(host) ?? [];
      for (const { path } of paths) written.push({ ingress: info.key, path });
      byHost.set(host, written);
    }
  }
  return byHost;
}
