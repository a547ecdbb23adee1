import { certificateSecret } from '../envoy/names.ts';
import { type Operators, type Owner, usersOf } from '../envoy/owners.ts';
import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import { ONLY } from '../incremental/reader.ts';
import { sitesIn } from '../ingress/parse/site.ts';
import type { Translation } from '../ingress/translate.ts';
import type { Problem } from '../model/problem.ts';
import { type Objects, unreadableKey } from '../objects/types.ts';
import { unreadableConfigMap } from '../references/unreadable.ts';
import { equal } from '../support/equal.ts';

interface Parts {
  graph: Graph;
  objects: Objects;
  translation: Translation;
  operators: Operators;
}

/** The Ingress that has this key, or those that have a say in the host of this name. */
function ingressesAt({ objects, translation: { claims } }: Parts, key: string): string[] {
  if (objects.ingresses.get(key)) return [key];
  const own = claims.get(key) ?? [];
  const behindAliases = own.flatMap((claim) => ('hosts' in claim ? claim.hosts : [])).map((host) => claims.get(host));
  return [own, ...behindAliases].flatMap(sitesIn).map(({ ingress }) => ingress.key);
}

/** A key names an Ingress, a host or one of Envoy's resources, or else something that one of the first two reads. */
function ownersOf(parts: Parts, collection: Collection<unknown>, key: string): Owner[] {
  const { translation, operators } = parts;
  const operator = { object: operators.general(), field: '' };
  if (key === ONLY) return [operator];
  const keys = [key, ...[...collection.dependents(key)].map((cell) => cell.key)];
  const ingresses = new Set(keys.flatMap((found) => ingressesAt(parts, found)));
  if (ingresses.size > 0)
    return [...ingresses].map((found) => ({ object: { kind: 'Ingress', key: found }, field: '' }));
  const users = [
    ...usersOf(translation.model, operators, 'secrets', certificateSecret(key)),
    ...(['clusters', 'chains', 'listeners'] as const).flatMap((kind) =>
      usersOf(translation.model, operators, kind, key),
    ),
  ];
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
function unreadableSettings({ objects, operators }: Parts): Problem[] {
  const { kind, key } = operators.general();
  if (kind !== 'ConfigMap' || !objects.unreadable.get(unreadableKey(kind, key))) return [];
  return [unreadableConfigMap(key, 'It may hold guards for every host, so a new Envoy gets no configuration.')];
}

/** Tells owners of the faults that keep the translation itself from telling them, for as long as they last. */
export function reportOwnFaults(parts: Parts): void {
  let reported: Problem[] = [];
  parts.graph.onSettled(() => {
    const problems = [...bugs(parts), ...unreadableSettings(parts)];
    if (equal(problems, reported)) return;
    reported = problems;
    parts.translation.model.lateProblems.set('own faults', { problems });
  });
}
