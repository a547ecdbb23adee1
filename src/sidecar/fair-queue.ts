export class Overloaded extends Error {}

export interface QueueLimits {
  /** The most jobs that may wait in one lane. */
  perLane: number;
  total: number;
}

interface Job {
  run(): Promise<void>;
  refuse(): void;
}

interface Lane {
  name: string;
  waiting: Job[];
  /** The running time charged to the lane. The lane with the least goes next. */
  spent: number;
}

/** Runs one job at a time, and shares the time evenly between lanes, however many or slow their jobs are. */
export class FairQueue {
  readonly #limits: QueueLimits;
  readonly #lanes = new Map<string, Lane>();
  #waiting = 0;
  #current: Lane | undefined;

  constructor(limits: QueueLimits) {
    this.#limits = limits;
  }

  /** Rejects with `Overloaded` if there is no room, or if the job must later give its place to a shorter lane. */
  run<T>(name: string, work: () => Promise<T>): Promise<T> {
    const lane = this.#lanes.get(name) ?? { name, waiting: [], spent: this.#current?.spent ?? 0 };
    if (!this.#makeRoom(lane)) return Promise.reject(new Overloaded());
    return new Promise((resolve, reject) => {
      lane.waiting.push({ run: () => work().then(resolve, reject), refuse: () => reject(new Overloaded()) });
      this.#lanes.set(name, lane);
      this.#waiting++;
      if (!this.#current) void this.#drain();
    });
  }

  #makeRoom(lane: Lane): boolean {
    if (lane.waiting.length >= this.#limits.perLane) return false;
    if (this.#waiting < this.#limits.total) return true;
    const longest = [...this.#lanes.values()].reduce((a, b) => (b.waiting.length > a.waiting.length ? b : a));
    if (longest.waiting.length <= lane.waiting.length + 1) return false;
    longest.waiting.pop()?.refuse();
    this.#waiting--;
    return true;
  }

  async #drain(): Promise<void> {
    while (this.#lanes.size > 0) {
      const lane = [...this.#lanes.values()].reduce((a, b) => (b.spent < a.spent ? b : a));
      this.#current = lane;
      this.#waiting--;
      const began = performance.now();
      await lane.waiting.shift()?.run();
      lane.spent += performance.now() - began;
      if (lane.waiting.length === 0) this.#lanes.delete(lane.name);
    }
    this.#current = undefined;
  }
}
