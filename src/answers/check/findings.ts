import type { Finding } from './report.ts';

/** Findings by object. A fault that two controllers or two passes meet is kept once. */
export class Findings {
  readonly #byObject = new Map<string, Map<string, Finding>>();
  readonly #closing = new Set<string>();

  add(kind: string, key: string, finding: Finding): void {
    const found = this.#byObject.get(`${kind} ${key}`) ?? new Map<string, Finding>();
    found.set(`${finding.field} ${finding.message}`, finding);
    this.#byObject.set(`${kind} ${key}`, found);
    if (finding.closes) this.#closing.add(`${kind} ${key}`);
  }

  /** Whether some finding of the object closes routes. */
  closes(kind: string, key: string): boolean {
    return this.#closing.has(`${kind} ${key}`);
  }

  of(kind: string, key: string): Finding[] {
    return [...(this.#byObject.get(`${kind} ${key}`)?.values() ?? [])];
  }

  /** The keys of the objects of one kind that have findings. */
  keysOf(kind: string): string[] {
    const ids = [...this.#byObject.keys()].filter((id) => id.startsWith(`${kind} `));
    return ids.map((id) => id.slice(kind.length + 1));
  }
}
