import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { OwnLabels } from './labels.ts';

type Labels = Record<string, string>;
/** One value, or one for each set of labels. */
export type Samples = number | Iterable<[Labels, number]>;

/** A registry, with the three kinds of metric that the controller needs. */
export class Instruments {
  readonly #registry = new Registry();

  constructor(labels: OwnLabels) {
    this.#registry.setDefaultLabels(labels);
  }

  /** Its value is worked out at each scrape, and costs nothing between two. */
  gauge(name: string, help: string, read: () => Samples, labelNames: string[] = []): void {
    const collect = (): void => {
      const samples = read();
      gauge.reset();
      if (typeof samples === 'number') gauge.set(samples);
      else for (const [labels, value] of samples) gauge.set(labels, value);
    };
    const gauge: Gauge = new Gauge({ name, help, labelNames, collect, registers: [this.#registry] });
  }

  /** For a count that something else keeps. Every series exists from the start, so that its first rise is seen. */
  counter(name: string, help: string, read: () => Samples, labelNames: string[] = []): void {
    const collect = (): void => {
      const samples = read();
      counter.reset();
      if (typeof samples === 'number') counter.inc(samples);
      else for (const [labels, value] of samples) counter.inc(labels, value);
    };
    const counter: Counter = new Counter({ name, help, labelNames, collect, registers: [this.#registry] });
  }

  histogram(name: string, help: string, buckets: number[], labelNames: string[]): Histogram {
    return new Histogram({ name, help, buckets, labelNames, registers: [this.#registry] });
  }

  text(): Promise<string> {
    return this.#registry.metrics();
  }
}

export function byLabel(name: string, values: Record<string, number | boolean>): [Labels, number][] {
  return Object.entries(values).map(([value, sample]) => [{ [name]: value }, Number(sample)]);
}
