import type { Collection } from '../../incremental/collection.ts';
import type { Objects, ReadonlyObjects } from '../../objects/objects.ts';
import type { Ingress } from '../../objects/types.ts';
import type { Translation } from '../../translation/build-model.ts';

/**
 * What the answers read. The model decides each of them; the rest only names rules and Secrets that never reached it.
 */
export interface Routing
  extends Pick<
    Translation,
    'model' | 'served' | 'claims' | 'keyPairs' | 'defaultSecret' | 'gatewayApi' | 'routePolicies'
  > {
  /** All Ingresses, whether or not this controller serves them. */
  ingresses: Collection<Ingress>;
  /** For Gateway API's objects as they are written. */
  objects?: ReadonlyObjects;
}

export function routingOf({ translation, objects }: { translation: Translation; objects: Objects }): Routing {
  return { ...translation, ingresses: objects.ingresses, objects };
}
