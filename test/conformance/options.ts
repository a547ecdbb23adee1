import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const PROFILES = ['HTTP', 'GRPC', 'TLS', 'TCP', 'UDP'];
const PUBLISHED_REPORT = fileURLToPath(new URL('../../docs/conformance-report.yaml', import.meta.url));

export const USAGE =
  'Usage: npm run conformance -- [--test A,B] [--profiles HTTP,GRPC] [--report FILE] [--patience SECONDS] ' +
  '[--set KEY=VALUE]. See test/README.md.';

export interface Options {
  /** If it is empty, all the tests of the profiles run. */
  tests: string[];
  profiles: string[];
  report?: string;
  patienceSeconds: number;
  /** For Helm's `--set`. */
  settings: string[];
}

const listOf = (values: string[]): string[] => values.flatMap((value) => value.split(','));

export function parseOptions(args: string[]): Options {
  const repeatable = { type: 'string', multiple: true, default: [] };
  const { values } = parseArgs({
    args,
    options: {
      test: repeatable,
      profiles: repeatable,
      set: repeatable,
      report: { type: 'string' },
      patience: { type: 'string', default: '30' },
    },
  });
  const profiles = listOf(values.profiles).map((name) => name.toUpperCase());
  const unknown = profiles.find((name) => !PROFILES.includes(name));
  if (unknown !== undefined) throw new Error(`There is no profile "${unknown}". Choose from ${PROFILES.join(', ')}.`);
  if (!/^[1-9]\d*$/.test(values.patience)) throw new Error('--patience takes a number of seconds.');

  const isFullRun = [values.test, values.profiles, values.set].every((given) => given.length === 0);
  const report = values.report ?? (isFullRun ? PUBLISHED_REPORT : undefined);
  return {
    tests: listOf(values.test),
    profiles: profiles.length > 0 ? profiles : PROFILES,
    // npm runs a script in the project's root, wherever it was called.
    report: report && resolve(process.env.INIT_CWD ?? '.', report),
    patienceSeconds: Number(values.patience),
    settings: values.set,
  };
}
