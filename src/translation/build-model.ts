import { type GatewayTranslation, translateGateways } from '../gateway/translate.ts';
import type { Collection } from '../incremental/collection.ts';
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
import { judgeRoutePolicies, type RoutePolicyVerdict } from './policy-statuses.ts';
import { withSharedHosts } from './shared-fleet.ts';

/** The model, and the collections behind it that the answers and the webhook read. */
export interface Translation extends IngressTranslation, Pick<References, 'keyPairs'> {
  model: Model;
  /** Absent unless Gateway API is served. */
  gatewayApi?: GatewayTranslation;
  policyVerdicts: Collection<RoutePolicyVerdict>;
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
  const gatewayOptions = controllerName === undefined ? undefined : { ...options, controllerName, sharesProxy };
  const gatewayApi =
    gatewayOptions &&
    translateGateways(graph, objects, references, gatewayOptions, surroundingsOf(graph, ingresses, gatewayOptions));
  const policyVerdicts = judgeRoutePolicies(graph, objects, { ...ingresses, gatewayApi }, controllerName);
  const both = gatewayApi?.shared ? withSharedHosts(graph, ingresses, gatewayApi.shared.served) : ingresses.producer;
  const main = {
    ...both,
    problems: [...both.problems, policyVerdicts],
    oidcSecrets: ingresses.routePolicies.oidcSecrets,
  };
  const producers = [
    gatewayApi && sharesProxy ? withoutTakenPorts(graph, main, gatewayApi) : main,
    ...(gatewayApi ? [gatewayApi.producer] : []),
  ];
  const model = assembleModel(graph, (target, read) => podsOf(read, references.slices, target), ...producers);
  return { ...ingresses, gatewayApi, policyVerdicts, keyPairs: references.keyPairs, model };
}
