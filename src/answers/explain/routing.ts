import type { Collection } from '../../incremental/collection.ts';
import type { ParsedIngress } from '../../ingress/site.ts';
import type { Model } from '../../model/model.ts';
import type { Ingress } from '../../sources/objects.ts';

/** The model decides every answer. The Ingresses only name the rules that never reached it. */
export interface Routing {
  model: Model;
  served: Collection<ParsedIngress>;
  /** Served or not. */
  ingresses: Collection<Ingress>;
}
