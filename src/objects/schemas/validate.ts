import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { withoutLongTokens, withoutTokens } from '../../support/tokens.ts';
import type { FieldPath } from '../field-path.ts';
import { formatField } from '../field-path.ts';

/** A fault within a document. The message begins with the field's name. */
export interface FieldFault {
  path: FieldPath;
  message: string;
}

const LONGEST_QUOTE = 80;
const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
  symbol: 'a value with a YAML tag',
};

/** Returns the checked value, or adds to `faults`. `at` is the value's place in its document. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, at: FieldPath, faults: FieldFault[]): T | undefined {
  // Options slow zod down, so only a value that has failed is checked with them.
  const quick = schema.safeParse(value);
  const result = quick.success ? quick : schema.safeParse(value, { error: explainType });
  if (result.success) return result.data;
  for (const issue of result.error.issues) {
    const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    // What stands in the place of a key may be a stray part of a Secret's value.
    const field = formatField(issue.code === 'invalid_key' ? path.slice(0, -1) : path);
    const reason = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
    faults.push({ path: [...at, ...path], message: `${withoutLongTokens(field)}: ${reason}` });
  }
  return undefined;
}

/** A mapping in which an unknown field is a fault. */
export function closedObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? explainUnknown(issue.keys[0] ?? '', known) : undefined),
  });
}

/** An error for zod that quotes the value. Not for a Secret's data. */
export function isNot(what: string, fix: string): { error: (issue: { input?: unknown }) => string } {
  return {
    error: ({ input }) => (input == null ? `is missing. ${fix}` : `${quoteValue(input)} is not ${what}. ${fix}`),
  };
}

export function quoteValue(value: unknown): string {
  if (typeof value === 'object' || typeof value === 'symbol') return typeName(value);
  if (typeof value !== 'string') return String(value);
  const shown = withoutTokens(value);
  return JSON.stringify(shown.length > LONGEST_QUOTE ? `${shown.slice(0, LONGEST_QUOTE)}...` : shown);
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function explainUnknown(name: string, known: string[]): string {
  const likely = closest(name, known);
  const isClose = distance(name.toLowerCase(), likely.toLowerCase()) <= Math.max(2, likely.length / 3);
  if (isClose) return `unknown field. Did you mean "${likely}"?`;
  return `unknown field. Remove it or check its indentation; the fields here are ${known.join(', ')}.`;
}

function explainType(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  const expected = TYPE_NAMES[issue.expected] ?? issue.expected;
  if (issue.input == null) return `is missing. Add it, as ${expected}.`;
  const needsQuotes = issue.expected === 'string' && typeof issue.input !== 'object';
  const fix = needsQuotes ? 'Put it in quotes.' : 'Check its form and indentation.';
  return `must be ${expected}, not ${typeName(issue.input)}. ${fix}`;
}

function typeName(value: unknown): string {
  if (typeof value === 'boolean') return 'a boolean';
  return TYPE_NAMES[Array.isArray(value) ? 'array' : typeof value] ?? typeof value;
}
