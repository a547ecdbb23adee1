/** Remembers what a pure function gives or throws for an object that never changes, for as long as the object lives. */
export function oncePerObject<K extends object, T>(compute: (key: K) => T): (key: K) => T {
  const outcomes = new WeakMap<K, { value: T } | { error: unknown }>();
  const attempt = (key: K): { value: T } | { error: unknown } => {
    try {
      return { value: compute(key) };
    } catch (error) {
      return { error };
    }
  };
  return (key) => {
    const outcome = outcomes.get(key) ?? attempt(key);
    outcomes.set(key, outcome);
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  };
}
