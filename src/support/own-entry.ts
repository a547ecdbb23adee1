/** Looks up a word that a user wrote. Plain indexing would also find `constructor` and `__proto__`. */
export function ownEntry<T>(table: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}
