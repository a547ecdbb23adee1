/** How deep lists and mappings may nest. */
export const MAX_NESTING = 100;

/** How many values the aliases in one file may add to those that are written out. */
export const MAX_ALIAS_VALUES = 1_000_000;

/**
 * How long an object stays after it has left the files. In that time it may turn up in another file, or in the rest
 * of a save that was under way.
 */
export const REMOVAL_GRACE_MS = 500;
