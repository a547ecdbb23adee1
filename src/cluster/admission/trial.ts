import type { Cell } from '../../incremental/cell.ts';
import type { Collection } from '../../incremental/collection.ts';
import { Graph } from '../../incremental/graph.ts';
import { Input } from '../../incremental/input.ts';
import { Reader } from '../../incremental/reader.ts';
import type { ControllerOptions } from '../../ingress/controller-options.ts';
import { isOurs } from '../../ingress/selection.ts';
import { translateIngresses, type Users } from '../../ingress/translate.ts';
import { ownerKey, type Problem } from '../../model/problem.ts';
import { createObjects, type Ingress, type Objects, objectKey } from '../../sources/objects.ts';
import { inSlices } from '../../support/slices.ts';

/** Shows a trial what the running controller holds, without making that controller load or remember anything. */
class Borrowed<T> extends Input<T> {
  readonly #live: Collection<T>;

  constructor(live: Collection<T>) {
    super(live.name, () => {});
    this.#live = live;
  }

  override demand(key: string): Cell<T> {
    const cell = this.cell(key);
    cell.value = this.#live.get(key);
    return cell;
  }
}

function borrow(live: Objects): Pick<Objects, 'services' | 'secrets' | 'configMaps' | 'namespaces' | 'forbidden'> {
  return {
    services: new Borrowed(live.services),
    secrets: new Borrowed(live.secrets),
    configMaps: new Borrowed(live.configMaps),
    namespaces: new Borrowed(live.namespaces),
    forbidden: new Borrowed(live.forbidden),
  };
}

export function wouldBeServed(live: Objects, controller: ControllerOptions, ingress: Ingress): boolean {
  const objects = { ...live, ...borrow(live), ingressClasses: new Borrowed(live.ingressClasses) };
  return isOurs(ingress, new Reader(), objects, controller);
}

/** Translates these few Ingresses as if no others had their hosts, and returns the candidate's problems. */
export async function problemsInTrial(
  live: Objects,
  liveUsers: Users,
  controller: ControllerOptions,
  candidate: Ingress,
  neighbours: readonly Ingress[],
): Promise<Problem[]> {
  const graph = new Graph();
  const objects: Objects = { ...createObjects(graph), ...borrow(live) };
  const forTrial: ControllerOptions = {
    ...controller,
    assumesPods: true,
    tcpServicesConfigMap: undefined,
    udpServicesConfigMap: undefined,
  };
  const { model } = translateIngresses(graph, objects, forTrial, new Borrowed(liveUsers));
  for (const [name, ingressClass] of live.ingressClasses.entries()) objects.ingressClasses.set(name, ingressClass);
  for (const ingress of [...neighbours, candidate]) objects.ingresses.set(keyOfIngress(ingress), ingress);
  while (graph.hasWrites) await inSlices(graph.batch());
  return model.problems.get(ownerKey({ kind: 'Ingress', key: keyOfIngress(candidate) })) ?? [];
}

export function keyOfIngress({ namespace, name }: Ingress): string {
  return objectKey(namespace, name);
}
