// Portico knows a Service port by any of its names. To ingress-nginx, `web:80` and `web:http` are two backends.
import { canaryOptions } from '../../ingress/features/canary.ts';
import { fieldOf } from '../../ingress/options/values.ts';
import { backendKey, type ParsedIngress } from '../../ingress/parse/host-rule.ts';
import { hostRouteKey } from '../../ingress/routes/canary-pairs.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { spellingsOfPort } from '../../references/services.ts';
import type { Findings } from './findings.ts';

interface Use {
  /** A `hostRouteKey`. */
  route: string;
  /** A `backendKey`, with the port as it is written. */
  backend: string;
  /** The same for every way of naming the port. */
  place: string;
}

function usesOf({ info, hostRules }: ParsedIngress, { services }: Objects): Use[] {
  return hostRules.flatMap(({ host, paths }) =>
    paths.map((rule) => {
      const { service, port } = rule.backend;
      const [first = port] = spellingsOfPort(services.get(objectKey(info.namespace, service)), String(port));
      return {
        route: hostRouteKey(host, rule),
        backend: backendKey(info.namespace, rule.backend),
        place: `${info.namespace}/${service}:${first}`,
      };
    }),
  );
}

/** The rules of the Ingresses that are no canaries. */
class OrdinaryRules {
  readonly #byRoute = new Map<string, Use>();
  readonly #routesByBackend = new Map<string, Set<string>>();
  readonly #places = new Set<string>();

  constructor(uses: readonly Use[]) {
    for (const use of uses) {
      this.#byRoute.set(use.route, use);
      this.#routesByBackend.set(use.backend, (this.#routesByBackend.get(use.backend) ?? new Set()).add(use.route));
      this.#places.add(use.place);
    }
  }

  /** How the two proxies differ over one path of a canary, which has all of `canaryRoutes`. */
  differenceOver({ route, backend, place }: Use, canaryRoutes: ReadonlySet<string>): string | undefined {
    const main = this.#byRoute.get(route);
    // A canary to its main route's own pods changes nothing in either proxy.
    if (!this.#places.has(place) || main?.place === place) return undefined;
    if (this.#routesByBackend.has(backend)) {
      return `${backend} also serves an ordinary rule. Portico lets it do both, and ingress-nginx only what the older Ingress asks.`;
    }
    if (!main) return undefined;
    for (const other of this.#routesByBackend.get(main.backend) ?? []) {
      if (canaryRoutes.has(other)) continue;
      return `${backend} also serves an ordinary rule, which names the port in another way. Portico splits only the canary's own hosts and paths, and ingress-nginx every route to ${main.backend}.`;
    }
    return undefined;
  }
}

/** Finds the canaries whose Service port also serves an ordinary rule, where that makes a difference. */
export function checkCanaries(served: readonly ParsedIngress[], objects: Objects, findings: Findings): void {
  const canaries = served.filter(({ info }) => info.isCanary);
  if (canaries.length === 0) return;
  const mains = served.filter(({ info }) => !info.isCanary);
  const ordinary = new OrdinaryRules(mains.flatMap((ingress) => usesOf(ingress, objects)));
  for (const canary of canaries) {
    const uses = usesOf(canary, objects);
    const routes = new Set(uses.map(({ route }) => route));
    const message = uses.map((use) => ordinary.differenceOver(use, routes)).find(Boolean);
    if (message === undefined) continue;
    const field = fieldOf(canary.info.values, canaryOptions.canary);
    findings.add('Ingress', canary.info.key, { severity: 'notice', reason: 'Differs', field, message });
  }
}
