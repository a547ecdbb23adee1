// Which RoutePolicy has decided what about a request.

import type { AddressRule, BasicAuth, Cidr, ExternalAuth } from '../../model/access.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import type { Route } from '../../model/route.ts';
import { ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
import type { PolicyFieldName, PolicyParts, RoutePolicies } from '../../policy/policies.ts';
import { equal } from '../../support/equal.ts';
import { policyAttachmentsIn } from '../gateways/policy-attachments.ts';
import { rangeHolding } from './addresses.ts';
import type { Check, PolicySummary, ProblemSummary } from './explanation.ts';
import type { Routing } from './routing.ts';
import { summariseProblem } from './summaries.ts';

/** A route has the guards of all its policies in one, so each is traced back by its value. */
export class GuardSources {
  readonly #route: Route;
  readonly #policies: RoutePolicies;

  constructor(route: Route, policies: RoutePolicies) {
    this.#route = route;
    this.#policies = policies;
  }

  bodySize(check: Check): Check {
    return this.#naming(check, 'requestBody', () => true);
  }

  rateLimit(check: Check): Check {
    return this.#naming(check, 'rateLimit', () => true);
  }

  firewall(check: Check): Check {
    return this.#naming(check, 'firewall', ({ firewall }) => firewall !== undefined);
  }

  blocked(check: Check, client: string): Check {
    return this.#naming(check, 'addresses', ({ addresses }) => {
      const ranges = [...(addresses?.block ?? []), ...(addresses?.deny ?? [])];
      return ranges.length > 0 && holds(ranges, client) === (check.result === 'failed');
    });
  }

  confined(check: Check, client: string): Check {
    return this.#naming(check, 'addresses', ({ addresses }) => {
      return addresses?.allow !== undefined && holds(addresses.allow, client) === (check.result === 'passed');
    });
  }

  addresses(check: Check, rules: readonly AddressRule[]): Check {
    return this.#naming(check, 'addresses', ({ addresses }) =>
      rules.some(({ allow, ranges }) => equal(ranges, allow ? addresses?.allow : addresses?.deny)),
    );
  }

  basic(check: Check, auth: BasicAuth): Check {
    return this.#naming(check, 'basicAuth', ({ basicAuth }) => equal(basicAuth, auth));
  }

  /** `place` is among the route's `jwt`, which are in the order of their policies. */
  jwt(check: Check, place: number): Check {
    const source = this.#route.policies?.filter(({ fields }) => fields.includes('jwt'))[place];
    return source ? { ...check, policies: [source.key] } : check;
  }

  external(check: Check, { url, method }: ExternalAuth): Check {
    return this.#naming(check, 'externalAuth', ({ externalAuth }) => {
      return externalAuth?.external.url === url && externalAuth.external.method === method;
    });
  }

  #naming(check: Check, field: PolicyFieldName, isSource: (parts: PolicyParts) => boolean): Check {
    const sources = (this.#route.policies ?? []).filter(({ key, fields }) => {
      const parts = this.#policies.checked.get(key)?.built?.parts;
      return parts !== undefined && fields.includes(field) && isSource(parts);
    });
    return sources.length > 0 ? { ...check, policies: sources.map(({ key }) => key) } : check;
  }
}

const holds = (ranges: Cidr[], client: string): boolean => rangeHolding(ranges, client) !== undefined;

export function summarisePolicies({ policies = [] }: Route): PolicySummary[] | undefined {
  return policies.length > 0 ? policies.map(({ key, fields }) => ({ name: key, fields })) : undefined;
}

/** Those of the policies that the object names, or that target the Gateway or one of its ListenerSets. */
export function problemsOfPolicies(routing: Routing, object?: ObjectRef, gateway?: string): ProblemSummary[] {
  const { objects, model, gatewayApi } = routing;
  const problemsOf = (key: string) => model.problems.get(ownerKey({ kind: ROUTE_POLICY, key })) ?? [];
  if (!objects || ![...objects.routePolicies.entries()].some(([key]) => problemsOf(key).length > 0)) return [];
  const isNear = (attached: string): boolean =>
    (object !== undefined && attached === ownerKey(object)) ||
    (gateway !== undefined && gatewayApi?.owners.get(attached)?.gateway === gateway);
  return [...policyAttachmentsIn(objects)]
    .filter(([, attachments]) => attachments.some((attachment) => isNear(attachment.object)))
    .flatMap(([key]) => problemsOf(key).map(summariseProblem));
}
