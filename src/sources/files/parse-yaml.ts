import {
  CORE_SCHEMA,
  constructFromEvents,
  defineMappingTag,
  defineScalarTag,
  defineSequenceTag,
  EVENT_ID,
  type Event,
  loadAll,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { lineAt, TextFault } from '../../support/text-files.ts';
import { TOO_DEEP } from './faults.ts';
import { MAX_ALIAS_VALUES, MAX_NESTING } from './limits.ts';
import { MERGE_KEY, TOO_MANY_MERGED, withMergeKeys, withoutMergeTags } from './merge-keys.ts';

/** Other tools' files have tags of their own, such as `!Ref`. They are a fault only in a field that Portico reads. */
const TAGGED = Symbol('tagged');
const anyTag = { matchByTagPrefix: true, identify: () => false, create: () => TAGGED };
const SCHEMA = CORE_SCHEMA.withTags(
  defineScalarTag('!', { ...anyTag, resolve: () => TAGGED }),
  defineSequenceTag('!', { ...anyTag, addItem: () => {} }),
  defineMappingTag('!', { ...anyTag, addPair: () => '', has: () => false, keys: () => [], get: () => undefined }),
);

const TOO_MANY_ALIASES = `aliases expand to more than ${MAX_ALIAS_VALUES.toLocaleString('en')} values. Use fewer.`;
/** A long text costs as much to check as many values. */
const CHARACTERS_PER_VALUE = 100;
const LARGEST_BATCHED = 10_000;

export class TooManyAliases extends TextFault {}

export interface Parsed {
  value: unknown;
  /** How many values its aliases add. */
  aliasValues: number;
  /** A mapping was given some key twice, if only by a merge, and took its last value. */
  hasDuplicateKeys?: true;
}

/** `lastWins` lets a key be given twice. */
function build(events: Event[], source: string, lastWins: boolean): unknown {
  const options = { source, schema: SCHEMA, json: lastWins };
  if (!source.includes(MERGE_KEY)) return constructFromEvents(events, options)[0];
  const schema = withMergeKeys(SCHEMA, MAX_ALIAS_VALUES);
  return constructFromEvents(withoutMergeTags(events, source), { ...options, schema })[0];
}

function construct(events: Event[], source: string): Omit<Parsed, 'aliasValues'> {
  try {
    return { value: build(events, source, false) };
  } catch (error) {
    if (!(error instanceof YAMLException && error.reason === 'duplicated mapping key')) throw error;
    return { value: build(events, source, true), hasDuplicateKeys: true };
  }
}

/** Parses one document, whose aliases may add up to `aliasBudget` values. */
export function parseYaml(text: string, aliasBudget: number): Parsed {
  try {
    const events = parseEvents(text, { maxDepth: MAX_NESTING });
    const built = construct(events, text);
    const alias = text.includes('*') ? events.find((event) => event.type === EVENT_ID.ALIAS) : undefined;
    if (!alias) return { ...built, aliasValues: 0 };
    const written = events.length + text.length / CHARACTERS_PER_VALUE;
    const aliasValues = Math.max(0, countValues(built.value, written + aliasBudget, 0) - written);
    if (aliasValues > aliasBudget) throw new TooManyAliases(lineAt(text, alias.anchorStart), TOO_MANY_ALIASES);
    return { ...built, aliasValues };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = lineAt(text, error.mark?.position ?? 0);
    if (error.reason === TOO_MANY_MERGED) throw new TooManyAliases(line, TOO_MANY_ALIASES);
    throw new TextFault(line, explain(error.reason, text));
  }
}

/**
 * Parses in one call those documents that need no special care, since a call costs more than a small document does.
 * If any is faulty, none is returned, and `parseYaml` finds out which.
 */
export function parseYamlBatch(texts: readonly string[]): Map<string, Parsed> {
  const plain = texts.filter((text) => text.length < LARGEST_BATCHED && text.endsWith('\n') && !/&|<</.test(text));
  try {
    const values = loadAll(plain.map((text) => `---\n${text}`).join(''), { schema: SCHEMA, maxDepth: MAX_NESTING });
    if (values.length !== plain.length) return new Map();
    return new Map(plain.map((text, at) => [text, { value: values[at], aliasValues: 0 }]));
  } catch {
    return new Map();
  }
}

/** Stops counting once past `limit`. An alias within its own anchor counts as endless. */
function countValues(value: unknown, limit: number, depth: number): number {
  if (typeof value === 'string') return 1 + value.length / CHARACTERS_PER_VALUE;
  if (typeof value !== 'object' || value === null) return 1;
  if (depth > MAX_NESTING) return Number.POSITIVE_INFINITY;
  let count = 1;
  for (const item of Object.values(value)) {
    count += countValues(item, limit - count, depth + 1);
    if (count > limit) break;
  }
  return count;
}

function explain(reason: string, text: string): string {
  if (reason.includes('maxDepth')) return TOO_DEEP;
  // The parser quotes aliases and tags, and an unquoted password that begins with * or ! is read as one.
  const safeReason = reason.replace(/ ".*"| !<.*>|(?<=characters): .*/s, '');
  const fix = text.includes('{{')
    ? 'If this is a Helm template, render it first.'
    : 'Check the indentation and quoting, and that the file is complete.';
  return `invalid YAML: ${safeReason}. ${fix}`;
}
