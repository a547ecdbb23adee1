// The forms of value in a RoutePolicy. Each must also be expressible in a CRD's schema, so none has a custom check.
import * as z from 'zod';
import { closedObject, isNot } from '../schemas/validate.ts';

const MAX_RANGES = 10_000;

export function matchingText(pattern: RegExp, max: number, what: string, fix: string): z.ZodString {
  return z.string().max(max, `is too long. Use up to ${max} characters.`).regex(pattern, isNot(what, fix));
}

export function choiceOf<const Values extends readonly string[]>(
  ...values: Values
): z.ZodEnum<z.core.util.ToEnum<Values[number]>> {
  return z.enum(values, isNot('one of the allowed values', `Use ${values.join(', ')}.`));
}

export function numberBetween(min: number, max: number): z.ZodInt {
  const error = isNot('an allowed number', `Use a whole number from ${min} to ${max}, without quotes.`);
  return z.int(error).min(min, error).max(max, error);
}

export function itemsUpTo<Item extends z.ZodType>(max: number, item: Item): z.ZodArray<Item> {
  return z
    .array(item)
    .min(1, 'is empty. Add an item, or remove it.')
    .max(max, `has too many items. Keep at most ${max}.`);
}

/** A field that may be left out, with the sentences that `kubectl explain` and the reference page give for it. */
export function optional<T extends z.ZodType>(type: T, description: string): z.ZodOptional<T> {
  return type.optional().describe(description);
}

export const optionalFlag = (description: string): z.ZodOptional<z.ZodBoolean> => optional(z.boolean(), description);

export const durationText = (): z.ZodString =>
  matchingText(/^([0-9]{1,8}(h|ms|m|s)){1,4}$/, 40, 'a duration', 'Write it like 500ms, 10s or 1h30m.');

export const sizeText = (): z.ZodString =>
  matchingText(/^[0-9]{1,15}(Ki|Mi|Gi)?$/, 17, 'a size', 'Write it like 512Ki or 8Mi, or as bytes in quotes.');

/** Text on one line, in which `%{name}` stands for something about the request. */
export const templateText = (): z.ZodString =>
  matchingText(/^[^\r\n]*$/, 8000, 'text on one line', 'Remove its line breaks.');

export const regexText = (): z.ZodString => z.string().min(1).max(4096);

export const headerNameText = (): z.ZodString =>
  matchingText(/^[-\w!#$%&'*+.^`|~]+$/, 256, "a header's name", 'Write it like X-Team.');

export const dnsNameText = (): z.ZodString =>
  matchingText(/^[-\w.]+$/, 253, 'a DNS name', 'Write it like app.example.com.');

export const statusFrom = (min: number): z.ZodInt => numberBetween(min, 599);

export function rangeList(): z.ZodArray<z.ZodString> {
  const range = matchingText(
    /^[0-9a-fA-F:.]+(\/[0-9]{1,3})?$/,
    49,
    'an IP address or range',
    'Write it like 10.0.0.0/8.',
  );
  return itemsUpTo(MAX_RANGES, range);
}

export const objectNameText = (): z.ZodString =>
  matchingText(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 253, "an object's name", 'Use lower-case letters, digits and "-".');

export function objectReference(kind: string) {
  return closedObject({
    name: objectNameText().describe(`The name of the ${kind}.`),
    namespace: optional(objectNameText(), "By default the policy's. Another needs a ReferenceGrant there."),
  });
}

export function serviceReference() {
  return closedObject({
    ...objectReference('Service').shape,
    port: numberBetween(1, 65_535).describe("The Service's port."),
  });
}

function headerChangeFields() {
  return {
    action: choiceOf('Set', 'Add', 'Remove').describe('A `Set` whose value comes out empty removes the header.'),
    name: headerNameText().describe("The header's name."),
    value: optional(templateText(), 'For `Set` and `Add`. It may hold variables.'),
  };
}

export function requestHeaderChanges() {
  return itemsUpTo(256, closedObject(headerChangeFields()));
}

export function responseHeaderChanges() {
  const onlyOnSuccess = optionalFlag('Leaves error responses alone.');
  return itemsUpTo(256, closedObject({ ...headerChangeFields(), onlyOnSuccess }));
}
