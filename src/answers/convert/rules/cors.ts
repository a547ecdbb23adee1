// CORS. The model has it as routes for preflights and for allowed origins, and Gateway API as one filter.

import { corsOptions } from '../../../ingress/features/cors.ts';
import { valueIn } from '../../../ingress/options/values.ts';
import type { Condition, Route } from '../../../model/route.ts';
import { PREFLIGHT_REPLY } from '../../../route-parts/cors.ts';
import { equal } from '../../../support/equal.ts';
import { unlessEmpty } from '../../../support/unless-empty.ts';
import type { Behaviour, RuleSource } from './draft.ts';
import { ROUTE_METHOD } from './values.ts';

/** What the CRD accepts. */
const ORIGIN = /^https?:\/\/(\*\.)?([a-z0-9-]+\.)*[a-z0-9-]+(:\d{1,5})?$/i;
const MAX_ITEMS = 64;

const ALLOW_ORIGIN = 'access-control-allow-origin';

const isPreflight = ({ action }: Route): boolean => equal(action, PREFLIGHT_REPLY);

function isOfOrigin(condition: Condition): boolean {
  return 'subject' in condition && equal(condition.subject, { fact: 'header', name: 'origin' });
}

export interface RouteWithCors extends Route {
  hasCors?: true;
}

const ruleOf = ({ origin, path }: Route): string => JSON.stringify([origin, path]);

/** Marks the routes that CORS applies to, and takes out all that it has added. */
export function withoutCors(routes: readonly Route[]): RouteWithCors[] {
  const preflights = new Map(routes.filter(isPreflight).map((route) => [ruleOf(route), route]));
  if (preflights.size === 0) return [...routes];
  return routes.flatMap((route): RouteWithCors[] => {
    const preflight = preflights.get(ruleOf(route));
    if (!preflight) return [route];
    const listed = preflight.when.findLast(isOfOrigin);
    if (isPreflight(route) || route.when.some((condition) => equal(condition, listed))) return [];
    // With a list of origins, what remains are the routes for all others, which have no such headers.
    const end = listed ? undefined : route.responseHeaders.findLastIndex(({ name }) => name === ALLOW_ORIGIN);
    return [{ ...route, responseHeaders: route.responseHeaders.slice(0, end), hasCors: true }];
  });
}

function itemsOf(list: string | undefined): string[] {
  return [...new Set(list?.split(/[, ]+/).filter(Boolean))].slice(0, MAX_ITEMS);
}

export function corsBehaviourOf({ ingress: { values } }: RuleSource): Pick<Behaviour, 'filters' | 'policy'> {
  const origins = [...new Set(valueIn(values, corsOptions.origins))];
  const methods = valueIn(values, corsOptions.methods);
  const [headers, exposed] = [valueIn(values, corsOptions.headers), valueIn(values, corsOptions.exposed)];
  const cors = {
    allowOrigins: origins.includes('*') ? ['*'] : origins.filter((origin) => ORIGIN.test(origin)).slice(0, MAX_ITEMS),
    allowMethods: unlessEmpty(itemsOf(methods.toUpperCase()).filter((method) => ROUTE_METHOD.test(method))),
    allowHeaders: unlessEmpty(itemsOf(headers)),
    exposeHeaders: unlessEmpty(itemsOf(exposed)),
    allowCredentials: valueIn(values, corsOptions.credentials) || undefined,
    maxAge: Math.max(1, valueIn(values, corsOptions.maxAge)),
  };
  const ownSpelling = (written: string | undefined, list: string[] = []): string | undefined =>
    written === list.join(', ') ? undefined : written;
  const spelling = {
    onEveryResponse: true,
    methodsHeader: ownSpelling(methods, cors.allowMethods),
    headersHeader: ownSpelling(headers, cors.allowHeaders),
    exposedHeader: ownSpelling(exposed, cors.exposeHeaders),
  };
  return { filters: [{ type: 'CORS', cors }], policy: { cors: spelling } };
}
