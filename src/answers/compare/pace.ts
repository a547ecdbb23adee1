/** Gives out turns at even intervals, with no burst after a pause. */
export class RequestPace {
  readonly #intervalMs: number;
  #next: Promise<void> = Promise.resolve();

  constructor(perSecond: number) {
    this.#intervalMs = Math.ceil(1000 / perSecond);
  }

  turn(): Promise<void> {
    const turn = this.#next;
    this.#next = turn.then(() => new Promise((resolve) => setTimeout(resolve, this.#intervalMs)));
    return turn;
  }
}
