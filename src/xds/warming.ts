/** Clusters that one proxy has been sent but cannot use yet. It says that they are ready by answering their response. */
export class Warming {
  readonly #limitMs: number;
  readonly #onLimit: () => void;
  /** For each cluster, the nonce of its response. */
  readonly #clusters = new Map<string, string>();
  readonly #responses = new Map<string, { names: readonly string[]; timer: NodeJS.Timeout }>();

  /** One cluster that never warms holds back every answer, so the wait has a limit. */
  constructor(limitMs: number, onLimit: () => void) {
    this.#limitMs = limitMs;
    this.#onLimit = onLimit;
  }

  /** `extraMs` is how much longer than the limit they may rightly take. */
  begin(nonce: string, names: readonly string[], extraMs = 0): void {
    if (names.length === 0) return;
    for (const name of names) this.#clusters.set(name, nonce);
    const giveUp = (): void => {
      this.end(nonce);
      this.#onLimit();
    };
    this.#responses.set(nonce, { names, timer: setTimeout(giveUp, this.#limitMs + extraMs).unref() });
  }

  end(nonce: string): void {
    const response = this.#responses.get(nonce);
    if (!response) return;
    this.#responses.delete(nonce);
    clearTimeout(response.timer);
    for (const name of response.names) {
      if (this.#clusters.get(name) === nonce) this.#clusters.delete(name);
    }
  }

  includesAny(names: readonly string[] = []): boolean {
    return this.#clusters.size > 0 && names.some((name) => this.#clusters.has(name));
  }

  stop(): void {
    for (const nonce of this.#responses.keys()) this.end(nonce);
  }
}
