import { LRUCache } from 'lru-cache';
import type { ObjectRef } from '../../model/owner.ts';
import type { Problem, Reason } from '../../model/problem.ts';
import { ValueError } from '../../references/value-error.ts';
import { type Option, SimpleValueError } from './option.ts';
import { atMost } from './parsers.ts';

/** The parsed annotations of an Ingress, or the parsed keys of the ConfigMap. */
export interface Values {
  owner: ObjectRef;
  /** The annotations' prefix; absent for the ConfigMap. */
  prefix?: string;
  byName: Readonly<Record<string, unknown>>;
  /** The names of the guarding options whose values could not be parsed. */
  broken: readonly string[];
}

function nameIn(values: Values, option: Option<unknown>): string | undefined {
  return values.prefix === undefined ? option.setting : option.annotation;
}

/** The value that was written, with no default. */
export function given<T>(values: Values, option: Option<T>): T | undefined {
  const name = nameIn(values, option);
  return name === undefined ? undefined : (values.byName[name] as T | undefined);
}

/** The value that was written, or else the option's default. */
export function valueIn<T>(values: Values, option: Option<T>): T {
  return given(values, option) ?? option.fallback;
}

export function fieldOf(values: Values, option: Option<unknown>): string {
  const name = nameIn(values, option);
  return values.prefix === undefined ? `data[${name}]` : `metadata.annotations[${values.prefix}/${name}]`;
}

export function problemWith(
  values: Values,
  option: Option<unknown>,
  reason: Reason,
  message: string,
  fix: string,
): Problem {
  return { object: values.owner, field: fieldOf(values, option), reason, message, fix };
}

export const CLOSED = 'Its routes are closed until this is mended.';

/** A value may hold a secret. So only a short word in the place of a number, a switch or a choice is quoted. */
function subjectOf(text: string, error: ValueError): string {
  return error instanceof SimpleValueError && /^[\w.+%-]{1,10}$/.test(text) ? `"${text}"` : 'The value';
}

/** The problem of a value that cannot be used. */
export function faultIn(values: Values, option: Option<unknown>, error: ValueError, subject = 'The value'): Problem {
  const sentence = `${subject} ${error.message}.`;
  if (!option.guards) return problemWith(values, option, error.reason, `${sentence} It is ignored.`, error.fix);
  return { ...problemWith(values, option, error.reason, `${sentence} ${CLOSED}`, error.fix), closes: true };
}

/** What the API server allows for all of an object's annotations. A ConfigMap's values could be four times as long. */
const MAX_VALUE_LENGTH = 256 * 1024;
const SHORT_VALUE_LENGTH = 500;

interface Parsed {
  value: unknown;
  /** What is wrong with the items that were left out of a list. */
  skipped?: ValueError;
}

/** A guard is never built from a part of its list. */
function parseAnew(option: Option<unknown>, text: string): Parsed {
  let skipped: ValueError | undefined;
  const skip = (fault: ValueError): void => {
    skipped = fault;
  };
  const value = atMost(MAX_VALUE_LENGTH, option.parse)(text, option.guards ? undefined : skip);
  return { value, skipped };
}

const longValues = new LRUCache<string, Parsed>({
  maxSize: 8 * MAX_VALUE_LENGTH,
  sizeCalculation: (_, key) => key.length,
});

/** The same long text gives the same object. Otherwise each edit would compare it in depth, once for each host. */
function parseValue(option: Option<unknown>, text: string): Parsed {
  if (text.length <= SHORT_VALUE_LENGTH) return parseAnew(option, text);
  const key = `${option.annotation} ${option.setting} ${text}`;
  const parsed = longValues.get(key) ?? parseAnew(option, text);
  longValues.set(key, parsed);
  return parsed;
}

const NO_EFFECT = { reason: 'NoEffect', lead: 'This has no effect.', fix: 'It can be removed.' } as const;
const UNSUPPORTED = {
  reason: 'Unsupported',
  lead: 'This is not supported and is ignored.',
  fix: 'Check that you can do without it.',
} as const;

/** Collects the values of one object. */
export class ValuesBuilder {
  readonly values: Values;
  readonly problems: Problem[] = [];
  readonly #byName: Record<string, unknown> = {};
  readonly #broken: string[] = [];

  constructor(owner: ObjectRef, prefix?: string) {
    this.values = { owner, prefix, byName: this.#byName, broken: this.#broken };
  }

  add(option: Option<unknown>, written: string): void {
    const text = written.trim().toWellFormed();
    if (text === '' && !option.mayBeEmpty) return;
    try {
      const { value, skipped } = parseValue(option, text);
      this.#byName[nameIn(this.values, option) ?? ''] = value;
      if (skipped) {
        const message = `The value ${skipped.message}. The other items apply.`;
        this.problems.push(problemWith(this.values, option, 'SkippedItem', message, skipped.fix));
      }
      if (option.ignored && value !== option.fallback) this.#reportIgnored(option);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.#refuse(option, error, subjectOf(text, error));
    }
  }

  #refuse(option: Option<unknown>, error: ValueError, subject: string): void {
    const name = nameIn(this.values, option) ?? '';
    if (option.whenInvalid !== undefined) {
      this.#byName[name] = option.whenInvalid;
      const message = `${subject} ${error.message}. The most restrictive value applies.`;
      this.problems.push(problemWith(this.values, option, error.reason, message, error.fix));
      return;
    }
    if (option.guards) this.#broken.push(name);
    this.problems.push(faultIn(this.values, option, error, subject));
  }

  #reportIgnored(option: Option<unknown>): void {
    const { reason, lead, fix } = option.ignored === 'no effect' ? NO_EFFECT : UNSUPPORTED;
    this.problems.push(problemWith(this.values, option, reason, `${lead} ${option.help}`, fix));
  }
}
