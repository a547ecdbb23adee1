// Which objects are this controller's.
import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import { ONLY, type Reader, SUSPENDED } from '../../incremental/reader.ts';
import type { ReadonlyObjects } from '../../objects/objects.ts';
import { SERVICES_MARK } from '../../objects/services-mark.ts';
import type { Ingress, IngressClass } from '../../objects/types.ts';
import { isUnreadable } from '../../references/unreadable.ts';
import type { ControllerOptions } from '../controller-options.ts';
import { ownsClass, servesIngress, severalClasses } from './classes.ts';
import { type ParsedSettings, parseSettings } from './settings.ts';

export function isOurs(
  ingress: Ingress,
  read: Reader,
  objects: ReadonlyObjects,
  controller: ControllerOptions,
): boolean {
  const { classes, watchNamespace, selectsNamespace, fromFiles } = controller;
  if (fromFiles && ingress.annotations[SERVICES_MARK.annotation] === SERVICES_MARK.value) return true;
  if (watchNamespace !== undefined && ingress.namespace !== watchNamespace) return false;
  if (selectsNamespace) {
    const namespace = read.get(objects.namespaces, ingress.namespace);
    if (!namespace || !selectsNamespace(namespace.labels)) return false;
  }
  const lookUp = (name: string): IngressClass | undefined | 'unknowable' =>
    read.get(objects.ingressClasses, name) ??
    (fromFiles || read.get(objects.unlisted, 'ingressClasses') ? 'unknowable' : undefined);
  return !classes || servesIngress(classes, ingress, lookUp);
}

/** The settings of `--configmap`, or else of the ConfigMap that our IngressClass's parameters name. */
export function selectSettings(
  graph: Graph,
  objects: ReadonlyObjects,
  controller: ControllerOptions,
): Collection<ParsedSettings> {
  const { classes } = controller;
  const ownClasses = graph.group(
    'ownClasses',
    feed(objects.ingressClasses, (found) => (!classes || ownsClass(classes, found) ? [[ONLY, found] as const] : [])),
  );
  return graph.single('parsedSettings', (read) => {
    const owned = read.get(ownClasses, ONLY) ?? [];
    const main = owned.find(({ name }) => name === classes?.ingressClass) ?? owned[0];
    const key = controller.configMap ?? main?.parametersConfigMap;
    const configMap = key === undefined ? undefined : read.get(objects.configMaps, key);
    // Wait for the ConfigMap instead of using the defaults, since it may hold guards for every host.
    if (key !== undefined && isUnreadable(read, objects, 'ConfigMap', key)) throw SUSPENDED;
    const { values, problems } = parseSettings(key, configMap);
    return { values, problems: [...problems, ...(classes ? severalClasses(classes, owned) : [])] };
  });
}
