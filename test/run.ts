// Runs every test, or those of the files and folders given: npx tsx test/run.ts [PATH...]
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { obtainEnvoy } from '../src/launch/obtain-envoy.ts';
import { lackingNamespaces } from './rig/network.ts';
import { runTestFile } from './rig/test-file.ts';
import { lacking, lackingFirewall, obtainTools } from './rig/tools.ts';
import { noTotals } from './rig/totals-reporter.ts';
import { inParallel } from './rig/wait.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const FILES_AT_ONCE = 2;
const REASONS_PER_FILE = 3;

const totals = noTotals();
const notes: string[] = [];

const isUnit = (file: string): boolean => file.startsWith('test/unit/');
const isEndToEnd = (file: string): boolean => file.startsWith('test/e2e/');

function testFilesAt(path: string): string[] {
  if (!existsSync(path)) {
    console.error(`${path} does not exist. Usage: npx tsx test/run.ts [FILE or FOLDER...]`);
    process.exit(2);
  }
  if (!statSync(path).isDirectory()) return [resolve(path)];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.test.ts')).map((name) => resolve(path, name));
}

function selectFiles(paths: string[]): string[] {
  const found = (paths.length > 0 ? paths : [join(ROOT, 'test')]).flatMap(testFilesAt);
  const files = [...new Set(found)].map((file) => relative(ROOT, file)).sort();
  // The quickest first, so that a simple fault shows early.
  const stage = (file: string): number => Number(!isUnit(file)) + Number(isEndToEnd(file));
  return files.sort((a, b) => stage(a) - stage(b));
}

/** Something that tests need cannot be had. Under CI that is a failure. */
function reportLack(what: string, reason: string): void {
  const note = `${process.env.CI ? 'FAILED' : 'SKIPPED'}: ${what}: ${reason}`;
  console.error(note);
  notes.push(note);
  if (process.env.CI) totals.failed++;
}

async function provideEnvoy(): Promise<void> {
  try {
    process.env.ENVOY = await obtainEnvoy({ log: console.error });
  } catch (error) {
    notes.push(`FAILED: Envoy could not be obtained: ${error instanceof Error ? error.message : error}`);
    totals.failed++;
  }
}

function provideFirewall(): void {
  spawnSync('npm', ['run', '--silent', 'build:waf'], { stdio: 'inherit' });
  const lack = lackingFirewall();
  if (lack) reportLack('the tests of the firewall', lack);
}

/** Obtains what end-to-end tests need, and says why they cannot run if they cannot. */
function prepareEndToEnd(): string | false {
  const noNamespaces = lackingNamespaces();
  if (noNamespaces) return noNamespaces;
  obtainTools('etcd', 'kube-apiserver', 'kubectl', 'helm', 'prometheus');
  const noExtras = lacking('kubectl', 'helm', 'prometheus');
  if (noExtras) reportLack('some end-to-end tests', noExtras);
  return lacking('etcd', 'kube-apiserver');
}

async function run(file: string, lane: number, live: boolean): Promise<void> {
  const held: string[] = [];
  const write = (output: string): unknown => (live ? process.stdout.write(output) : held.push(output));
  write(`\n── ${file}\n`);
  const result = await runTestFile(file, { privateNetwork: isEndToEnd(file), lane, write });
  process.stdout.write(held.join(''));
  totals.passed += result.passed;
  totals.failed += result.failed;
  totals.skipped += result.skipped;
  if (result.failed === 0) return;
  // Said again at the end, which is all that a long log may keep.
  const reasons = result.reasons.slice(0, REASONS_PER_FILE).map((reason) => reason.replace(/^/gm, '  '));
  notes.push(`FAILED: ${file}`, ...reasons);
}

let files = selectFiles(process.argv.slice(2));
process.chdir(ROOT);
if (files.length === 0) {
  notes.push('FAILED: no test files were found');
  totals.failed++;
}
if (!files.every(isUnit)) {
  await provideEnvoy();
  provideFirewall();
}

const endToEnd = files.filter(isEndToEnd);
const obstacle = endToEnd.length > 0 && prepareEndToEnd();
if (obstacle) {
  reportLack(`${endToEnd.length} end-to-end files, each counted as one skipped test`, obstacle);
  totals.skipped += endToEnd.length;
  files = files.filter((file) => !isEndToEnd(file));
}

await inParallel(FILES_AT_ONCE, files, (file, lane) => run(file, lane, files.length === 1));

console.log(['', ...notes].join('\n'));
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 ? 1 : 0;
