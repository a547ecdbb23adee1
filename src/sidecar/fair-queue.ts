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
  waiting: Job[];
  /** The running time charged to it. The one with the least goes next. */
  spent: number;
}

interface Client {
  lanes: Map<string, Lane>;
  spent: number;
}

const lengthOf = (lane: Lane): number => lane.waiting.length;
const waitingOf = ({ lanes }: Client): number => [...lanes.values()].reduce((sum, lane) => sum + lengthOf(lane), 0);

/** The entry with the lowest score, of a map that is not empty. */
function lowest<T>(map: Map<string, T>, score: (value: T) => number): [string, T] {
  return [...map].reduce((best, entry) => (score(entry[1]) < score(best[1]) ? entry : best));
}

/** A newcomer starts level with the others, so that it neither waits for them nor overtakes them for long. */
function leastSpent(map: Map<string, { spent: number }>): number {
  return map.size === 0 ? 0 : lowest(map, ({ spent }) => spent)[1].spent;
}

/**
 * Runs one job at a time. It shares the time evenly between clients, and each client's time between its lanes, however
 * many or slow their jobs are. The lanes matter where many people share one address.
 */
export class FairQueue {
  readonly #limits: QueueLimits;
  readonly #clients = new Map<string, Client>();
  #waiting = 0;
  #isRunning = false;

  constructor(limits: QueueLimits) {
    this.#limits = limits;
  }

  /** Rejects with `Overloaded` if there is no room, or if the job must later give its place to a less busy one's. */
  run<T>(clientName: string, laneName: string, work: () => Promise<T>): Promise<T> {
    const client = this.#clients.get(clientName) ?? { lanes: new Map(), spent: leastSpent(this.#clients) };
    const lane = client.lanes.get(laneName) ?? { waiting: [], spent: leastSpent(client.lanes) };
    if (!this.#makeRoom(client, lane)) return Promise.reject(new Overloaded());
    return new Promise((resolve, reject) => {
      lane.waiting.push({ run: () => work().then(resolve, reject), refuse: () => reject(new Overloaded()) });
      client.lanes.set(laneName, lane);
      this.#clients.set(clientName, client);
      this.#waiting++;
      if (!this.#isRunning) void this.#drain();
    });
  }

  /** In a full queue, the busiest client gives up a job of its longest lane. */
  #makeRoom(client: Client, lane: Lane): boolean {
    if (lengthOf(lane) >= this.#limits.perLane) return false;
    if (this.#waiting < this.#limits.total) return true;
    const [, busiest] = lowest(this.#clients, (other) => -waitingOf(other));
    const [, longest] = lowest(busiest.lanes, (other) => -lengthOf(other));
    const excess = busiest === client ? lengthOf(longest) - lengthOf(lane) : waitingOf(busiest) - waitingOf(client);
    if (excess <= 1) return false;
    longest.waiting.pop()?.refuse();
    this.#waiting--;
    return true;
  }

  async #drain(): Promise<void> {
    this.#isRunning = true;
    while (this.#clients.size > 0) {
      const [clientName, client] = lowest(this.#clients, ({ spent }) => spent);
      const [laneName, lane] = lowest(client.lanes, ({ spent }) => spent);
      const job = lane.waiting.shift();
      if (job) this.#waiting--;
      const began = performance.now();
      await job?.run();
      const time = performance.now() - began;
      lane.spent += time;
      client.spent += time;
      if (lengthOf(lane) === 0) client.lanes.delete(laneName);
      if (client.lanes.size === 0) this.#clients.delete(clientName);
    }
    this.#isRunning = false;
  }
}
