import type { Collection } from '../../incremental/collection.ts';
import type { Objects } from '../../objects/objects.ts';
import type { Ingress } from '../../objects/types.ts';
import type { Translation } from '../../translation/build-model.ts';

/** The model decides every answer. The rest only names the rules and Secrets that never reached it. */
export interface Routing extends Pick<Translation, 'model' | 'served' | 'claims' | 'keyPairs' | 'defaultSecret'> {
  /** Served or not. */
  ingresses: Collection<Ingress>;
}

export function routingOf({ translation, objects }: { translation: Translation; objects: Objects }): Routing {
  return { ...translation, ingresses: objects.ingresses };
}
