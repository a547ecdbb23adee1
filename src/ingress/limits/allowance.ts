import type { Steps } from '../../incremental/steps.ts';
import { backendsOf, type Route } from '../../model/route.ts';
import { weightOf, weightOfRoute } from '../../model/weight.ts';
import { classesIn } from '../../regex/sets.ts';
import { MAX_REGEX_LENGTH } from '../../regex/translate.ts';
import { InputFault } from '../../support/errors.ts';
import { MAX_STEP_WEIGHT } from './limits.ts';

/** Thrown in the middle of work that has outgrown its allowance. Whoever made the allowance catches it. */
class Exhausted extends InputFault {
  readonly allowance: Allowance;

  constructor(allowance: Allowance) {
    super('an allowance is exhausted');
    this.allowance = allowance;
  }
}

/** In a regex, anything but a letter, digit, slash or dash takes this much longer to translate. */
const SPECIAL_CHARACTER_WEIGHT = 4;
/** A class is compiled when it is first met. */
const CLASS_WEIGHT = 1000;
/** Writing out a regex's look-arounds, or finding that it cannot be done. The result is remembered. */
const EXPANSION_WEIGHT = 20_000;
/** Compiling a pattern here costs about this many times its weight. */
const COMPILING_FACTOR = 20;

/** A regex whose translation has been paid for. Only `Allowance.spendOnRegex` makes one. */
export type PaidRegex = string & { readonly isPaid: true };

/**
 * A budget for one owner's routes and the work of making them, in the units of `weightOf`. Spending beyond it aborts
 * the work, back to the enclosing `attempt`.
 */
export class Allowance {
  readonly #limit: number;
  readonly #within: Allowance | undefined;
  /** The backends, character classes and compiled patterns that have been paid for. */
  #paid: Set<string> | undefined;
  #lookupsOfPaid = 0;
  #spent = 0;
  #spentSincePause = 0;

  /** What is spent here is also spent from `within`. */
  constructor(limit = Number.POSITIVE_INFINITY, within?: Allowance) {
    this.#limit = limit;
    this.#within = within;
  }

  get isExhausted(): boolean {
    return this.#spent > this.#limit;
  }

  /** Does one step of work, or gives nothing if this allowance runs out during it or has already. */
  attempt<T>(work: () => T): T | undefined {
    this.#spentSincePause = 0;
    try {
      return this.isExhausted ? undefined : work();
    } catch (error) {
      if (error instanceof Exhausted && error.allowance === this) return undefined;
      throw error;
    }
  }

  /** As `attempt`, for work that pauses. */
  *attemptInSteps<T>(work: Steps<T>): Steps<T | undefined> {
    const takeStep = (): IteratorResult<void, T> => work.next();
    for (let step = this.attempt(takeStep); step; step = this.attempt(takeStep)) {
      if (step.done) return step.value;
      yield;
    }
    return undefined;
  }

  /** Does work, and tells its weight, unless that depended on what had been paid for before. */
  metered<T>(work: () => T): { result: T; weight: number | undefined } {
    const [spent, lookups] = [this.#spent, this.#lookupsOfPaid];
    const result = work();
    return { result, weight: lookups === this.#lookupsOfPaid ? this.#spent - spent : undefined };
  }

  /** Also exhausts the allowance if too much is spent without a pause, which would block the event loop. */
  spend(weight: number): void {
    this.#spentSincePause += weight;
    const isStepTooLong = this.#spentSincePause > MAX_STEP_WEIGHT && Number.isFinite(this.#limit);
    this.#charge(isStepTooLong ? Number.POSITIVE_INFINITY : weight);
    this.#within?.spend(weight);
  }

  /** Pays for what later steps will make, so it does not count towards the length of this step. */
  spendInAdvance(weight: number): void {
    this.#charge(weight);
    this.#within?.spendInAdvance(weight);
  }

  spendOnRoutes(routes: readonly Route[]): void {
    for (const route of routes) {
      this.spend(weightOfRoute(route));
      for (const backend of backendsOf(route)) {
        if (this.#isNew(backend.id)) this.spend(weightOf(backend.settings));
      }
    }
  }

  /** Pays for translating a regex. One that is too long is refused unread, at no cost. */
  spendOnRegex(pcre: string): PaidRegex {
    if (pcre.length > MAX_REGEX_LENGTH) return pcre as PaidRegex;
    const special = pcre.replace(/[\w/-]+/g, '').length;
    const newClasses = classesIn(pcre).filter((source) => this.#isNew(source));
    this.spend(pcre.length + special * SPECIAL_CHARACTER_WEIGHT + newClasses.length * CLASS_WEIGHT);
    return pcre as PaidRegex;
  }

  spendOnExpansion(pcre: string): void {
    if (/\(\?<?[=!]/.test(pcre) && this.#isNew(`looks ${pcre}`)) this.spend(EXPANSION_WEIGHT);
  }

  /** Pays for compiling the patterns in `data` and running them on the text, and only then lets `search` do that. */
  payAndSearch<T>(data: unknown, text: string, search: () => T): T {
    const compiling = this.#isNew(JSON.stringify(data)) ? COMPILING_FACTOR : 0;
    this.spend(weightOf(data) * (compiling + 1 + text.length));
    return search();
  }

  #charge(weight: number): void {
    this.#spent += weight;
    if (this.isExhausted) throw new Exhausted(this);
  }

  #isNew(name: string): boolean {
    this.#lookupsOfPaid++;
    this.#paid ??= new Set();
    if (this.#paid.has(name)) return false;
    this.#paid.add(name);
    return true;
  }
}
