/**
 * Deep equality of plain data: objects, arrays, byte arrays and primitives. A key set to `undefined` is absent. It
 * throws on a Map, a Set, a Date or any other instance, whose contents it could not see.
 */
export function equal(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return false;
  if (Array.isArray(left)) {
    return Array.isArray(right) && left.length === right.length && left.every((item, at) => equal(item, right[at]));
  }
  if (left instanceof Uint8Array) return right instanceof Uint8Array && Buffer.compare(left, right) === 0;
  if (Array.isArray(right) || right instanceof Uint8Array) return false;
  return equalFields(fieldsOf(left), fieldsOf(right));
}

/** Throws unless `equal` can compare all of the value. */
export function assertPlainData(value: unknown): void {
  if (typeof value === 'function') throw new TypeError('A function is not plain data');
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
  for (const part of Array.isArray(value) ? value : Object.values(fieldsOf(value))) assertPlainData(part);
}

function fieldsOf(value: object): Record<string, unknown> {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return value as Record<string, unknown>;
  throw new TypeError(`A ${value.constructor.name} is not plain data. Use an array or an object`);
}

function equalFields(left: Record<string, unknown>, right: Record<string, unknown>): boolean {
  for (const key in left) {
    if (!equal(left[key], right[key])) return false;
  }
  for (const key in right) {
    if (right[key] !== undefined && !Object.hasOwn(left, key)) return false;
  }
  return true;
}
