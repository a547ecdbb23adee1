import { defineMappingTag, defineScalarTag, EVENT_ID, type Event, mapTag, NOT_RESOLVED, type Schema } from 'js-yaml';

// In YAML, and so in js-yaml, a mapping's own keys beat those that `<<` merges in. For kubectl the later one wins.

export const MERGE_KEY = '<<';
const MERGE = Symbol(MERGE_KEY);
const NO_TAG = -1;

/** js-yaml would do the merging itself for a tag with the standard name. */
const MERGE_TAG = defineScalarTag('tag:portico.dev,2026:merge', {
  implicit: true,
  implicitFirstChars: ['<'],
  resolve: (source) => (source === MERGE_KEY ? MERGE : NOT_RESOLVED),
  identify: () => false,
});

export const TOO_MANY_MERGED = 'too many merged keys';

type Mapping = Record<string, unknown>;

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A schema for one document, whose merges may copy that many keys in all. */
export function withMergeKeys(schema: Schema, mostKeys: number): Schema {
  let copied = 0;
  /** Returns the fault, or else nothing, as `addPair` must. */
  const merge = (target: Mapping, sources: unknown[]): string => {
    if (!sources.every(isMapping)) return 'only mappings can be merged';
    // Within one list, the first wins.
    for (const source of sources.toReversed()) {
      const entries = Object.entries(source);
      copied += entries.length + 1;
      if (copied > mostKeys) return TOO_MANY_MERGED;
      for (const [key, value] of entries) mapTag.addPair(target, key, value);
    }
    return '';
  };
  const mapping = defineMappingTag<Mapping>(mapTag.tagName, {
    ...mapTag,
    addPair: (target, key, value) =>
      key === MERGE ? merge(target, [value].flat()) : mapTag.addPair(target, key, value === MERGE ? MERGE_KEY : value),
  });
  return schema.withTags(MERGE_TAG, mapping);
}

/** yq writes `!!merge <<`, which means the same as `<<`. */
export function withoutMergeTags(events: Event[], text: string): Event[] {
  return events.map((event) =>
    event.type === EVENT_ID.SCALAR && text.slice(event.tagStart, event.tagEnd) === '!!merge'
      ? { ...event, tagStart: NO_TAG, tagEnd: NO_TAG }
      : event,
  );
}
