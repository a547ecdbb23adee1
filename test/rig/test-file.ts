// Runs one node:test file in a process of its own and counts its results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ENTER } from './network.ts';
import { noTotals, type Totals } from './totals-reporter.ts';

const LOADER = fileURLToPath(new URL('load-test-file.ts', import.meta.url));
const REPORTER = new URL('totals-reporter.ts', import.meta.url);
const FILE_LIMIT_MS = 10 * 60_000;

interface Options {
  privateNetwork: boolean;
  /** Files that run at the same time have different numbers, and so draw different ports. */
  lane: number;
  write: (output: string) => void;
}

export async function runTestFile(file: string, { privateNetwork, lane, write }: Options): Promise<Totals> {
  const folder = mkdtempSync(join(tmpdir(), 'portico-report-'));
  const report = join(folder, 'totals.json');
  writeFileSync(report, JSON.stringify(noTotals()));
  const args = [
    '--import=tsx',
    '--test-force-exit',
    '--test-reporter=spec',
    '--test-reporter-destination=stdout',
    `--test-reporter=${REPORTER}`,
    '--test-reporter-destination=stderr',
    LOADER,
    file,
  ];
  const env = { ...process.env, PORTICO_TEST_TOTALS: report, PORTICO_TEST_LANE: String(lane) };
  const child = privateNetwork
    ? spawn(ENTER, [process.execPath, ...args], { env })
    : spawn(process.execPath, args, { env });
  child.stdin.end();
  child.stdout.setEncoding('utf8').on('data', write);
  child.stderr.setEncoding('utf8').on('data', write);
  const limit = setTimeout(() => {
    write(`Stopped after ${FILE_LIMIT_MS / 60_000} minutes.\n`);
    child.kill('SIGKILL');
    child.stdout.destroy();
    child.stderr.destroy();
  }, FILE_LIMIT_MS);
  const [code] = await once(child, 'close');
  clearTimeout(limit);

  const totals: Totals = JSON.parse(readFileSync(report, 'utf8'));
  rmSync(folder, { recursive: true });
  // A crash, or a file without tests, appears in no count.
  const sound = code === 0 && totals.passed + totals.skipped > 0;
  if (!sound && totals.failed === 0) {
    totals.reasons.push(`The file failed outside its tests, or has none (exit code ${code}).`);
    totals.failed = 1;
  }
  return totals;
}
