import type { Graph } from '../incremental/graph.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import type { IngressTranslation, Users } from '../ingress/translate.ts';
import { translateIngresses } from '../ingress/translate.ts';
import { assembleModel } from '../model/assemble.ts';
import type { Model } from '../model/model.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { References } from '../references/references.ts';
import { lookUpReferences } from '../references/references.ts';
import { podsOf } from '../references/services.ts';

/** The model, and the collections behind it that the answers and the webhook read. */
export interface Translation extends IngressTranslation, Pick<References, 'keyPairs'> {
  model: Model;
}

/**
 * The one place where the model's producers are listed. Only the webhook passes `otherUsers`; see `translateIngresses`.
 */
export function buildModel(
  graph: Graph,
  objects: ReadonlyObjects,
  options: ControllerOptions,
  otherUsers?: Users,
): Translation {
  const references = lookUpReferences(graph, objects, options);
  const ingresses = translateIngresses(graph, objects, references, options, otherUsers);
  const model = assembleModel(graph, (key, read) => podsOf(read, references.slices, key), ingresses.producer);
  return { ...ingresses, keyPairs: references.keyPairs, model };
}
