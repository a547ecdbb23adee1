import pLimit, { type LimitFunction } from 'p-limit';

export const MAX_AT_ONCE = 32;

interface Line {
  limit: LimitFunction;
  length: number;
}

/** Bounds the requests under way. Each namespace has a line of its own, so providers that hang delay no other's. */
export class Turns {
  readonly #lines = new Map<string, Line>();

  async take<T>(namespace: string, request: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(namespace) ?? { limit: pLimit(MAX_AT_ONCE), length: 0 };
    this.#lines.set(namespace, line);
    line.length += 1;
    try {
      return await line.limit(request);
    } finally {
      line.length -= 1;
      if (line.length === 0) this.#lines.delete(namespace);
    }
  }
}
