import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Graph } from './graph.ts';

/** The longest that a batch holds the event loop, so that probes are answered while a large one settles. */
const SLICE_MS = 25;

/** Settles a graph whenever it is written to. Writes that arrive together, or during a batch, form one batch. */
export class Scheduler {
  /** When the oldest write of the batch that is settling arrived, on the clock of `performance.now()`. */
  batchBegan = 0;
  readonly #graph: Graph;
  #oldestWrite: number | undefined;
  #running = false;
  #batch: Promise<void> | undefined;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** Runs a first batch, even if nothing has been written. */
  start(): void {
    this.#graph.onWrite(() => this.#wake());
    this.#wake();
  }

  /** Runs `read` between batches, when all collections agree with each other. */
  async whenConsistent<T>(read: () => T): Promise<T> {
    while (this.#batch) await this.#batch;
    return read();
  }

  #wake(): void {
    this.#oldestWrite ??= performance.now();
    if (this.#running) return;
    this.#running = true;
    void this.#run();
  }

  async #run(): Promise<void> {
    do {
      await nextTurn();
      this.batchBegan = this.#oldestWrite ?? performance.now();
      this.#oldestWrite = undefined;
      this.#batch = this.#settleInSlices();
      await this.#batch;
      this.#batch = undefined;
    } while (this.#graph.hasWrites);
    this.#running = false;
  }

  async #settleInSlices(): Promise<void> {
    let sliceEnd = performance.now() + SLICE_MS;
    for (const _pause of this.#graph.batch()) {
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
  }
}
