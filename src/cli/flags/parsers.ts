import { InvalidArgumentError, Option } from 'commander';

const switchNames = new Set<string>();

function parseBoolean(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  if (/^(0|f|false)$/i.test(text)) return false;
  throw new InvalidArgumentError('Write true or false.');
}

/** A flag in Go's style: `--name`, `--name=true` or `--name=false`. It never takes the next argument as its value. */
export function switchFlag(name: string, description: string, fallback = false): Option {
  switchNames.add(name);
  const option = new Option(`${name} [true|false]`, description).argParser(parseBoolean);
  return option.default(fallback);
}

/** Gives each bare switch its value. Call it once all flags are declared. */
export function spellOutSwitches(args: readonly string[]): string[] {
  return args.map((arg) => (switchNames.has(arg) ? `${arg}=true` : arg));
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Write a whole number from ${least} to ${most}.`);
  };
}

export const parsePort: (text: string) => number = wholeNumber(1, 65535);

/** `namespace/name`. An empty value is as good as none, as charts often pass one. */
export function parseReference(text: string): string {
  if (text === '' || /^[a-z0-9][a-z0-9-]*\/[a-z0-9][a-z0-9.-]*$/.test(text)) return text;
  throw new InvalidArgumentError('Write it as NAMESPACE/NAME.');
}

const SECONDS_PER_UNIT: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 0.001 };
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(h|ms|m|s)/g;

/** Reads a time as Go writes it, such as `1h30m` or `1.5m`, in whole seconds. Anything else is 0. */
export function secondsIn(text: string): number {
  if (text.replace(DURATION_PART, '') !== '') return 0;
  let seconds = 0;
  for (const [, amount, unit = ''] of text.matchAll(DURATION_PART)) {
    seconds += Number(amount) * (SECONDS_PER_UNIT[unit] ?? 0);
  }
  return Math.round(seconds);
}

/** Collects the values of a flag that may be given several times. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
