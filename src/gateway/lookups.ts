import type { ReadonlyObjects } from '../objects/objects.ts';
import type { Grants } from '../references/grants.ts';
import type { References } from '../references/references.ts';
import type { GatewayOptions } from './options.ts';

/** What every step of the translation may read. */
export interface GatewayLookups {
  objects: ReadonlyObjects;
  references: References;
  grants: Grants;
  options: GatewayOptions;
}
