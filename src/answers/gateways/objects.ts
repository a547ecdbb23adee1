// Gateway API's objects as they are written, and what they refer to.

import { keyOfReferent } from '../../gateway/grants.ts';
import { hostNameOf, widening } from '../../gateway/hostnames.ts';
import type { ObjectRef } from '../../model/owner.ts';
import { GATEWAY_KINDS, ROUTE_COLLECTIONS, type RouteCollection } from '../../objects/gateway-api/kinds.ts';
import type { Reference, RouteRule, RouteSpec, ServiceRef } from '../../objects/gateway-api/types.ts';
import { ALL_KINDS } from '../../objects/kinds.ts';
import { inputOf, type Objects, type ReadonlyObjects } from '../../objects/objects.ts';
import { byKey } from '../survey/survey.ts';

export type GatewayCollection = keyof typeof GATEWAY_KINDS;

export const GATEWAY_COLLECTIONS = Object.keys(GATEWAY_KINDS) as GatewayCollection[];
/** With RoutePolicy, which is read and served along with them. */
export const GATEWAY_API_KINDS = ALL_KINDS.filter(
  ({ collection }) => collection in GATEWAY_KINDS || collection === 'routePolicies',
);

export interface WrittenRoute {
  object: ObjectRef;
  collection: RouteCollection;
  spec: RouteSpec;
}

export function isOfGatewayApi({ kind }: ObjectRef): boolean {
  return GATEWAY_API_KINDS.some((known) => known.kind === kind);
}

/** The kinds of which there is an object. */
export function gatewayKindsIn(objects: Objects): typeof GATEWAY_API_KINDS {
  return GATEWAY_API_KINDS.filter((kind) => !inputOf(objects, kind).values().next().done);
}

export function usesGatewayApi(objects: Objects): boolean {
  return gatewayKindsIn(objects).length > 0;
}

/** By kind, and then by key. */
export function routesIn(objects: ReadonlyObjects): WrittenRoute[] {
  return ROUTE_COLLECTIONS.flatMap((collection) => {
    const { kind } = GATEWAY_KINDS[collection];
    const routes = [...objects[collection].entries()].sort(byKey);
    return routes.map(([key, { spec }]) => ({ object: { kind, key }, collection, spec }));
  });
}

/** The key of the parent itself, or for a ListenerSet that exists that of its Gateway. */
export function gatewayBehind({ listenerSets }: ReadonlyObjects, route: ObjectRef, parent: Reference): string {
  const key = keyOfReferent(route, parent);
  const set = parent.kind === 'ListenerSet' ? listenerSets.get(key) : undefined;
  return set ? keyOfReferent({ kind: parent.kind, key }, set.spec.parentRef) : key;
}

/** The routes that have a hostname which covers the name, whether or not they are attached. */
export function routesNaming(objects: ReadonlyObjects | undefined, name: string): ObjectRef[] {
  const names = widening(name);
  const hasName = ({ spec }: WrittenRoute): boolean =>
    (spec.hostnames ?? []).some((own) => names.includes(hostNameOf(own)));
  return (objects ? routesIn(objects) : []).filter(hasName).map(({ object }) => object);
}

function backendRefsOf({ backendRefs = [], filters = [] }: RouteRule): ServiceRef[] {
  const allFilters = [...filters, ...backendRefs.flatMap((reference) => reference.filters ?? [])];
  return [...backendRefs, ...allFilters.flatMap(({ requestMirror }) => requestMirror?.backendRef ?? [])];
}

/** The Services that a route sends traffic or copies to. */
export function servicesOfRoute({ object, spec }: WrittenRoute): { key: string; port: number }[] {
  return (spec.rules ?? []).flatMap(backendRefsOf).flatMap((reference) => {
    const { group, kind, port } = reference;
    return group === '' && kind === 'Service' && port ? { key: keyOfReferent(object, reference), port } : [];
  });
}

/** The Secrets and ConfigMaps that are named for their key pairs or their authorities. */
export function certificateSourcesIn({ gateways, listenerSets, backendTlsPolicies }: ReadonlyObjects): ObjectRef[] {
  const named = (key: string, references: readonly (Reference | undefined)[]): ObjectRef[] =>
    references.flatMap((reference) =>
      reference?.group === '' ? { kind: reference.kind, key: keyOfReferent({ kind: '', key }, reference) } : [],
    );
  const ofListeners = [...gateways.entries(), ...listenerSets.entries()].flatMap(([key, { spec }]) => {
    const references = spec.listeners.flatMap(({ tls }) => tls?.certificateRefs ?? []);
    return named(key, references);
  });
  const ofGateways = [...gateways.entries()].flatMap(([key, { spec }]) => {
    const { backend, frontend } = spec.tls ?? {};
    const settings = [frontend?.default, ...(frontend?.perPort ?? []).map(({ tls }) => tls)];
    const authorities = settings.flatMap((one) => one?.validation?.caCertificateRefs ?? []);
    return named(key, [backend?.clientCertificateRef, ...authorities]);
  });
  const ofPolicies = [...backendTlsPolicies.entries()].flatMap(([key, { spec }]) =>
    named(key, spec.validation.caCertificateRefs ?? []),
  );
  return [...ofListeners, ...ofGateways, ...ofPolicies];
}
