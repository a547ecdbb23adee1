/** The tests that fail, by the reason. */
export const KNOWN_FAILURES: Record<string, string[]> = {};
