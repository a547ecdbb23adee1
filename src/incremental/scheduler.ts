import { setImmediate as nextTurn } from 'node:timers/promises';
import { inSlices } from '../support/slices.ts';
import type { Graph } from './graph.ts';

/** Settles a graph whenever it is written to. Writes that arrive together, or during a batch, form one batch. */
export class Scheduler {
  /** When the oldest write of the batch that is settling arrived, on the clock of `performance.now()`. */
  batchBegan = 0;
  readonly #graph: Graph;
  readonly #onWorking: (isWorking: boolean) => void;
  #oldestWrite: number | undefined;
  #running = false;
  #batch: Promise<void> | undefined;

  /** `onWorking` hears when a run of batches begins, and when it ends. */
  constructor(graph: Graph, onWorking: (isWorking: boolean) => void = () => {}) {
    this.#graph = graph;
    this.#onWorking = onWorking;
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
    this.#onWorking(true);
    do {
      await nextTurn();
      this.batchBegan = this.#oldestWrite ?? performance.now();
      this.#oldestWrite = undefined;
      this.#batch = inSlices(this.#graph.batch());
      await this.#batch;
      this.#batch = undefined;
    } while (this.#graph.hasWrites);
    this.#running = false;
    this.#onWorking(false);
  }
}
