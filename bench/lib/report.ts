/** Figures, by what was measured. */
export type Results = Record<string, Record<string, number>>;

/** Hands figures to run.ts. */
export function report(name: string, figures: Record<string, number>): void {
  const rounded = Object.entries(figures).map(([key, value]) => [key, Number(value.toFixed(value < 100 ? 2 : 0))]);
  console.log(JSON.stringify({ [name]: Object.fromEntries(rounded) }));
}

export function progress(message: string): void {
  console.error(`${new Date().toLocaleTimeString('en-GB')} ${message}`);
}

export function median(values: number[]): number {
  return values.toSorted((left, right) => left - right)[values.length >> 1] ?? Number.NaN;
}

export function upTo(count: number, from = 0): number[] {
  return Array.from({ length: count - from }, (_, index) => from + index);
}
