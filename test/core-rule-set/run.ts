// npm run test:core-rule-set [PATTERN]: the Core Rule Set's regression tests, sent by go-ftw through `portico up`.
// It needs Go, and go-ftw 2 as `ftw` on PATH or in $FTW. PATTERN selects tests by their ids.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { PORTICO } from '../rig/portico.ts';
import { scratch } from '../rig/scratch.ts';
import { until } from '../rig/wait.ts';
import { startBackend } from './backend.ts';
import { KNOWN_FAILURES } from './known-failures.ts';
import { CONFIG_MAP, manifests } from './manifests.ts';

const FTW = process.env.FTW ?? 'ftw';
const RUN_GO = fileURLToPath(new URL('../../waf/run-go', import.meta.url));
const MATCHES = join(scratch, 'matches.log');

interface Results {
  run: number;
  success: string[] | null;
  failed: string[] | null;
}

/** They come with the rules, so both have the same version. */
function testsFolder(): string {
  const args = ['list', '-m', '-f', '{{.Dir}}', 'github.com/corazawaf/coraza-coreruleset/v4'];
  return join(execFileSync(RUN_GO, args, { encoding: 'utf8' }).trim(), 'tests');
}

/** A few tests look for the words of ModSecurity's own log. */
function noteMatch(line: string): void {
  appendFileSync(join(scratch, 'portico.log'), `${line}\n`);
  const { rule, message, data } = line.startsWith('{') ? JSON.parse(line) : {};
  if (rule) appendFileSync(MATCHES, `${`[id "${rule}"] [msg "${message}"] [data "${data}"]`.replace(/\n/g, '\\n')}\n`);
}

/** Resolves to its port for HTTP. */
async function startPortico(backendPort: number): Promise<number> {
  const file = join(scratch, 'suite.json');
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: manifests(backendPort) }));
  writeFileSync(MATCHES, '');
  const { http, https } = await freePorts('http', 'https');
  const flags = [`--configmap=${CONFIG_MAP}`, `--http-port=${http}`, `--https-port=${https}`, '--web=false'];
  const portico = spawn(process.execPath, [PORTICO, 'up', file, ...flags], { stdio: ['ignore', 'ignore', 'pipe'] });
  process.on('exit', () => portico.kill());
  createInterface({ input: portico.stderr }).on('line', noteMatch);
  await until(120_000, async () => {
    await fetch(`http://${LOOPBACK}:${http}/`, { headers: { 'X-CRS-Test': 'ready' } });
    if (!readFileSync(MATCHES, 'utf8').includes('ready')) throw new Error('The firewall logs no marker');
  });
  return http;
}

async function runSuite(port: number, pattern: string): Promise<Results> {
  const [config, results] = [join(scratch, 'ftw.yaml'), join(scratch, 'results.json')];
  const input = { dest_addr: LOOPBACK, port };
  // A marker's line can be slower than its answer.
  writeFileSync(config, JSON.stringify({ logfile: MATCHES, maxmarkerretries: 500, testoverride: { input } }));
  const args = ['run', '--config', config, '--dir', testsFolder(), '--include', pattern, '--read-timeout', '3s'];
  // Any faster, and the firewall's log would leave lines out.
  const pace = ['--rate-limit', '10ms'];
  const output = ['--output', 'json', '--file', results];
  await once(spawn(FTW, [...args, ...pace, ...output], { stdio: 'inherit' }), 'exit');
  return JSON.parse(readFileSync(results, 'utf8'));
}

/** Returns whether the table of known failures is right. */
function report({ success, failed }: Results): boolean {
  const [passed, failures] = [success ?? [], failed ?? []];
  console.log(`${passed.length} of ${passed.length + failures.length} tests pass.`);
  for (const { reason, ids } of KNOWN_FAILURES) {
    const found = ids.filter((id) => failures.includes(id));
    if (found.length > 0) console.log(`\n${found.length}: ${reason}\n   ${found.join(' ')}`);
  }
  const known = KNOWN_FAILURES.flatMap(({ ids }) => ids);
  const unexplained = failures.filter((id) => !known.includes(id));
  const mended = known.filter((id) => passed.includes(id));
  if (unexplained.length > 0) console.log(`\n${unexplained.length} fail for no known reason: ${unexplained.join(' ')}`);
  if (mended.length > 0) console.log(`\nThese pass, so take them out of known-failures.ts: ${mended.join(' ')}`);
  return passed.length > 0 && unexplained.length + mended.length === 0;
}

if (spawnSync(FTW, ['--version']).error) {
  console.error('go-ftw was not found. Get it from https://github.com/coreruleset/go-ftw, and name it in $FTW.');
  process.exit(2);
}
const port = await startPortico(await startBackend());
process.exit(report(await runSuite(port, process.argv[2] ?? '.')) ? 0 : 1);
