import type { Reader } from '../incremental/reader.ts';
import type { HttpSettings } from '../model/http-settings.ts';
import type { References } from '../references/references.ts';

/** The little of a fleet's settings that decides what a policy comes to. */
export type FleetTraits = Pick<HttpSettings, 'rateLimitStatus' | 'addsLengthUpToBytes' | 'hasOneLabelWildcards'>;

/** Where policies are applied to routes. */
export interface PolicyScope {
  read: Reader;
  references: References;
  traits: FleetTraits;
}
