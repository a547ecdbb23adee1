import type { Collection } from '../../incremental/collection.ts';
import type { Translation } from '../../ingress/translate.ts';
import type { Ingress } from '../../objects/types.ts';

/** The model decides every answer. The rest only names the rules and Secrets that never reached it. */
export interface Routing extends Pick<Translation, 'model' | 'served' | 'claims' | 'keyPairs' | 'defaultSecret'> {
  /** Served or not. */
  ingresses: Collection<Ingress>;
}
