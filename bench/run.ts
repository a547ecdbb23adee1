// npm run bench -- [SUITE [ITS FLAGS]]: measures, keeps the figures in results.json, and draws the plot.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { obtainEnvoy } from '../src/launch/obtain-envoy.ts';
import { ENTER } from '../test/rig/network.ts';
import { obtainTools } from '../test/rig/tools.ts';
import { plot } from './lib/plot.ts';
import type { Results } from './lib/report.ts';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const RESULTS = pathOf('results.json');
const PLOT = pathOf('../docs/images/time-to-live.svg');
const SUITES = readdirSync(pathOf('suites')).map((file) => file.replace(/\.ts$/, ''));

function keep(figures: Results): void {
  const earlier: Results = existsSync(RESULTS) ? JSON.parse(readFileSync(RESULTS, 'utf8')) : {};
  const results = { ...earlier, ...figures };
  writeFileSync(RESULTS, `${JSON.stringify(results, undefined, 2)}\n`);
  writeFileSync(PLOT, plot(results));
}

async function runSuite(suite: string, flags: string[]): Promise<void> {
  const args = [process.execPath, '--import=tsx', '--expose-gc', pathOf(`suites/${suite}.ts`), ...flags];
  const child = spawn(ENTER, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  for await (const line of createInterface({ input: child.stdout })) {
    console.log(line);
    keep(JSON.parse(line));
  }
  const [code] = await closed;
  if (code !== 0) process.exitCode = 1;
}

const [suite, ...flags] = process.argv.slice(2);
if (suite !== undefined && !SUITES.includes(suite)) {
  console.error(`Usage: npm run bench -- [${SUITES.join('|')}] [FLAGS]. See docs/performance.md.`);
  process.exit(2);
}
process.env.ENVOY = await obtainEnvoy({ log: console.error });
obtainTools('etcd', 'kube-apiserver', 'traefik', 'nginx');
for (const name of suite ? [suite] : SUITES) await runSuite(name, flags);
