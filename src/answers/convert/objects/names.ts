// Keys for a host's routes and policies. An object that exists is replaced only if it is from the same host's conversion.

import { policyNamedBy } from '../../../gateway/filters/filters.ts';
import { CATCH_ALL } from '../../../model/host.ts';
import { objectKey } from '../../../objects/keys.ts';
import type { ReadonlyObjects } from '../../../objects/objects.ts';
import { ROUTE_POLICY } from '../../../objects/route-policy/schema.ts';
import { gatewayBehind, routesIn, type WrittenRoute } from '../../gateways/objects.ts';

type NamedKind = 'HTTPRoute' | typeof ROUTE_POLICY;

/** For an object that is no one host's. */
const NO_HOST = '';

function hostOfRoute({ object, spec }: WrittenRoute, objects: ReadonlyObjects, gateway: string): string {
  const gatewaysOf = (spec.parentRefs ?? []).map((parent) => gatewayBehind(objects, object, parent));
  const [host = CATCH_ALL, ...others] = spec.hostnames ?? [];
  return others.length === 0 && gatewaysOf.every((key) => key === gateway) ? host : NO_HOST;
}

export class KeyRegister {
  /** By kind and key: the host that may replace the object. */
  readonly #holders = new Map<string, string>();

  constructor(objects: ReadonlyObjects, gateway: string) {
    for (const route of routesIn(objects)) {
      const host = hostOfRoute(route, objects, gateway);
      const filters = (route.spec.rules ?? []).flatMap((rule) => rule.filters ?? []);
      this.#note(`${route.object.kind} ${route.object.key}`, host);
      for (const key of filters.flatMap((filter) => policyNamedBy(route.object, filter) ?? []))
        this.#note(`${ROUTE_POLICY} ${key}`, host);
    }
    for (const [key, { spec }] of objects.routePolicies.entries()) {
      if (spec?.targetRefs || !this.#holders.has(`${ROUTE_POLICY} ${key}`))
        this.#note(`${ROUTE_POLICY} ${key}`, NO_HOST);
    }
  }

  #note(object: string, host: string): void {
    this.#holders.set(object, (this.#holders.get(object) ?? host) === host ? host : NO_HOST);
  }

  /** A name that is taken gets a number. */
  claim(kind: NamedKind, namespace: string, name: string, host: string): string {
    const isFree = (key: string): boolean => (this.#holders.get(`${kind} ${key}`) ?? host) === host;
    let key = objectKey(namespace, name);
    for (let count = 2; !isFree(key); count++) key = objectKey(namespace, `${name}-${count}`);
    this.#holders.set(`${kind} ${key}`, NO_HOST);
    return key;
  }
}
