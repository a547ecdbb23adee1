import type { ObjectRef, Problem, Reason } from '../../model/problem.ts';
import { type Option, ValueError } from './option.ts';

/** The parsed annotations of an Ingress, or the parsed keys of the ConfigMap. */
export interface Values {
  owner: ObjectRef;
  /** The annotations' prefix; absent for the ConfigMap. */
  prefix?: string;
  byName: Readonly<Record<string, unknown>>;
  /** The guards among them that could not be parsed. */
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

/** Reports a value that parsed but turned out to be unusable. */
export function faultIn(values: Values, option: Option<unknown>, error: ValueError, subject = 'The value'): Problem {
  const sentence = `${subject} ${error.message}.`;
  if (!option.guards) return problemWith(values, option, error.reason, `${sentence} It is ignored.`, error.fix);
  return { ...problemWith(values, option, error.reason, `${sentence} ${CLOSED}`, error.fix), closes: true };
}

const MAX_QUOTED_LENGTH = 80;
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
      const value = option.parse(text);
      this.#byName[nameIn(this.values, option) ?? ''] = value;
      if (option.ignored && value !== option.fallback) this.#reportIgnored(option);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const isShort = text.length <= MAX_QUOTED_LENGTH && !/[\n@]/.test(text);
      this.#refuse(option, error, isShort ? JSON.stringify(text) : 'The value');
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
