export type FieldPath = readonly PropertyKey[];

const MAPS = new Set<PropertyKey | undefined>(['annotations', 'labels', 'data', 'stringData']);

/** Such as `spec.rules[0].host` or `metadata.annotations[NAME]`. */
export function formatField(path: FieldPath): string {
  const parts = path.map((step, at) => {
    const isIndex = typeof step === 'number' || MAPS.has(path[at - 1]);
    const name = JSON.stringify(String(step)).slice(1, -1);
    return isIndex ? `[${name}]` : `.${name}`;
  });
  return parts.join('').replace(/^\./, '');
}

export function parseField(field: string): FieldPath {
  return [...field.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([name, index]) => index ?? name);
}
