/** Deep equality of plain data: objects, arrays, byte arrays and primitives. A key set to `undefined` is absent. */
export function equal(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return false;
  if (Array.isArray(left)) {
    return Array.isArray(right) && left.length === right.length && left.every((item, at) => equal(item, right[at]));
  }
  if (left instanceof Uint8Array) return right instanceof Uint8Array && Buffer.compare(left, right) === 0;
  return !Array.isArray(right) && equalFields(left as Record<string, unknown>, right as Record<string, unknown>);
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
