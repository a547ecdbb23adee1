// The kinds of constraint that a CRD can put on a field, each with a message that gives the fix.
import * as z from 'zod';
import { isNot } from '../../schemas/validate.ts';

const MAX_INT32 = 2 ** 31 - 1;

/** Reports a fault at a path below the value that is being checked. */
export type ReportFault = (path: PropertyKey[], message: string) => void;

/** A constraint that spans several fields or items. It is checked once each of them is valid by itself. */
export function constraint<T>(check: (value: T, fault: ReportFault) => void): z.core.$ZodCheck<T> {
  return z.superRefine(
    (value: T, context) => check(value, (path, message) => context.addIssue({ code: 'custom', path, message })),
    { when: ({ issues }) => issues.length === 0 },
  );
}

/** The API server counts characters, of which some take two places in a JavaScript string. */
function fits(text: string, max: number): boolean {
  return text.length <= max || [...text].length <= max;
}

export function textUpTo(max: number): z.ZodString {
  return z
    .string()
    .refine((text) => fits(text, max), { error: `is too long. Use up to ${max} characters.`, abort: true });
}

export function filledText(max: number): z.ZodString {
  return textUpTo(max).min(1, 'is empty. Give it a value.');
}

export function textLike(pattern: RegExp, max: number, what: string, fix: string): z.ZodString {
  return textUpTo(max).regex(pattern, isNot(what, fix));
}

export function integerFrom(min: number, max = MAX_INT32): z.ZodType<number> {
  return z.custom<number>(
    (value) => typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max,
    isNot('an allowed number', `Use a whole number from ${min} to ${max}, without quotes.`),
  );
}

export function listUpTo<Item extends z.ZodType>(max: number, item: Item): z.ZodArray<Item> {
  return z.array(item).max(max, `has too many items. Keep at most ${max}.`);
}

export function filledList<Item extends z.ZodType>(max: number, item: Item): z.ZodArray<Item> {
  return listUpTo(max, item).min(1, 'is empty. Add an item.');
}

export function mapUpTo(max: number, key: z.ZodString, value: z.ZodString): z.ZodType<Record<string, string>> {
  return z
    .record(key, value)
    .refine((map) => Object.keys(map).length <= max, `has too many keys. Keep at most ${max}.`);
}

/** No two items of a list may have the same identity. Those without one are not compared. */
export function distinct<T>(what: string, identify: (item: T) => unknown): z.core.$ZodCheck<T[]> {
  return constraint((items, fault) => {
    const seen = new Set<string>();
    for (const [at, item] of items.entries()) {
      const identity = identify(item);
      if (identity === undefined) continue;
      const id = JSON.stringify(identity);
      if (seen.has(id)) fault([at], `has the same ${what} as an earlier item. Change or remove one of them.`);
      seen.add(id);
    }
  });
}

export function distinctValues<T>(): z.core.$ZodCheck<T[]> {
  return distinct('value', (item) => item);
}

export function distinctNames<T extends { name?: string }>(): z.core.$ZodCheck<T[]> {
  return distinct('name', ({ name }) => name);
}

/** A mapping must have the field that goes with its `type`, and none that goes with another. */
export function fieldOfType<T extends { type: string }>(fields: Record<string, keyof T>): z.core.$ZodCheck<T> {
  return constraint((value, fault) => {
    for (const [type, field] of Object.entries(fields)) {
      const isGiven = value[field] !== undefined;
      if (type === value.type && !isGiven) fault([field], `is missing. Add it, since the type is ${type}.`);
      if (type !== value.type && isGiven)
        fault([field], `does not go with the type ${value.type}. Remove it, or use ${type}.`);
    }
  });
}
