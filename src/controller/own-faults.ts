import { certificateSecret } from '../envoy/names.ts';
import { originsOfResource } from '../envoy/origins.ts';
import { hostNameOf } from '../gateway/hostnames.ts';
import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import { ONLY } from '../incremental/reader.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { fleetOwnerOf } from '../ingress/fleet/fleet.ts';
import { hostRulesIn } from '../ingress/parse/host-rule.ts';
import { type ObjectRef, type Origin, ownerKey } from '../model/owner.ts';
import type { Problem } from '../model/problem.ts';
import { GATEWAY_KINDS, ROUTE_COLLECTIONS } from '../objects/gateway-api/kinds.ts';
import type { Objects } from '../objects/objects.ts';
import { unreadableKey } from '../objects/objects.ts';
import { unreadableConfigMap } from '../references/unreadable.ts';
import { equal } from '../support/equal.ts';
import type { Translation } from '../translation/build-model.ts';

interface Parts {
  graph: Graph;
  objects: Objects;
  translation: Translation;
  options: ControllerOptions;
}

/** The Ingress that has this key, or those that have a say in the host of this name. */
function ingressesAt({ objects, translation: { claims } }: Parts, key: string): string[] {
  if (objects.ingresses.get(key)) return [key];
  const own = claims.get(key) ?? [];
  const behindAliases = own.flatMap((claim) => ('hosts' in claim ? claim.hosts : [])).map((host) => claims.get(host));
  return [own, ...behindAliases].flatMap(hostRulesIn).map(({ ingress }) => ingress.key);
}

const operatorOf = ({ translation, options }: Parts): ObjectRef => fleetOwnerOf(translation.settings.value, options);

/** The route that has this key, or the routes of a Gateway's host, or else the Gateway that the key begins with. */
function gatewayObjectsAt({ objects, translation }: Parts, collection: Collection<unknown>, key: string): ObjectRef[] {
  const { gatewayApi, model } = translation;
  if (!gatewayApi) return [];
  const routes = ROUTE_COLLECTIONS.find(
    (name) => collection === gatewayApi.routes[name] || collection === objects[name],
  );
  if (routes) return [{ kind: GATEWAY_KINDS[routes].kind, key }];
  const { shared } = gatewayApi;
  const gateway = shared?.served.get(hostNameOf(key)) ? shared.key : (/^(?:Gateway )?([^ :|]+)/.exec(key)?.[1] ?? '');
  if (!gatewayApi.gateways.get(gateway)) return [];
  const origins = model.hosts.get(key)?.routes.flatMap(({ origin }) => origin?.object ?? []) ?? [];
  const distinct = new Map(origins.map((object) => [ownerKey(object), object]));
  return [{ kind: 'Gateway', key: gateway }, ...distinct.values()];
}

/** A key names an Ingress, a host or one of Envoy's resources, or else something that one of the first two reads. */
function ownersOf(parts: Parts, collection: Collection<unknown>, key: string): Origin[] {
  const { model } = parts.translation;
  const operator = { object: operatorOf(parts), field: '' };
  if (key === ONLY) return [operator];
  const keys = [key, ...[...collection.dependents(key)].map((cell) => cell.key)];
  const ingresses = new Set(keys.flatMap((found) => ingressesAt(parts, found)));
  const owners = [
    ...[...ingresses].map((found) => ({ kind: 'Ingress', key: found })),
    ...gatewayObjectsAt(parts, collection, key),
  ];
  if (owners.length > 0) return owners.map((object) => ({ object, field: '' }));
  const resources = [
    ['secrets', certificateSecret(key)],
    ['clusters', key],
    ['chains', key],
    ['listeners', key],
  ] as const;
  const users = resources.flatMap(([kind, name]) => originsOfResource(model, { kind, name }));
  return users.length > 0 ? users : [operator];
}

function bugs(parts: Parts): Problem[] {
  return [...parts.graph.failures()].flatMap(([collection, key]) => {
    const subject = key === ONLY ? collection.name : `${key} (${collection.name})`;
    const message = `A bug in Portico has kept it from working out ${subject}, which answers 503 or stays as it was.`;
    const fix = "Undo the last change, and report the error that is in the controller's log.";
    return ownersOf(parts, collection, key).map(
      (owner): Problem => ({ ...owner, reason: 'InternalError', message, fix }),
    );
  });
}

/** The translation cannot report this, since all of it waits for the settings. */
function unreadableSettings(parts: Parts): Problem[] {
  const { kind, key } = operatorOf(parts);
  if (kind !== 'ConfigMap' || !parts.objects.unreadable.get(unreadableKey(kind, key))) return [];
  return [unreadableConfigMap(key, 'It may hold guards for every host, so a new Envoy gets no configuration.')];
}

/** Tells owners of the faults that keep the translation itself from telling them, for as long as they last. */
export function reportOwnFaults(parts: Parts, report: (problems: Problem[]) => void): void {
  let reported: Problem[] = [];
  parts.graph.onSettled(() => {
    const problems = [...bugs(parts), ...unreadableSettings(parts)];
    if (equal(problems, reported)) return;
    reported = problems;
    report(problems);
  });
}
