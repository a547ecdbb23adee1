import { type GatewayTranslation, translateGateways } from '../gateway/translate.ts';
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
import { surroundingsOf, withoutTakenPorts } from './both-apis.ts';

/** The model, and the collections behind it that the answers and the webhook read. */
export interface Translation extends IngressTranslation, Pick<References, 'keyPairs'> {
  model: Model;
  /** Absent unless Gateway API is served. */
  gatewayApi?: GatewayTranslation;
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
  const { gatewayController: controllerName } = options;
  const sharesProxy = options.fromFiles && !options.proxyPerGateway;
  const gatewayApi =
    controllerName === undefined
      ? undefined
      : translateGateways(
          graph,
          objects,
          references,
          { ...options, controllerName, sharesProxy },
          surroundingsOf(graph, ingresses, sharesProxy),
        );
  const producers = [
    gatewayApi && sharesProxy ? withoutTakenPorts(graph, ingresses.producer, gatewayApi) : ingresses.producer,
    ...(gatewayApi ? [gatewayApi.producer] : []),
  ];
  const model = assembleModel(graph, (key, read) => podsOf(read, references.slices, key), ...producers);
  return { ...ingresses, gatewayApi, keyPairs: references.keyPairs, model };
}
