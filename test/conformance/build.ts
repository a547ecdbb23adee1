// Builds the Go module in suite/ into a cache, once for each state of its files.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE, obtainTools, toolPath } from '../rig/tools.ts';

const SOURCE = fileURLToPath(new URL('suite', import.meta.url));
const API_MODULE = 'sigs.k8s.io/gateway-api';

function hashOfSource(): string {
  const hash = createHash('sha256');
  for (const name of readdirSync(SOURCE).sort()) hash.update(readFileSync(join(SOURCE, name)));
  return hash.digest('hex').slice(0, 12);
}

const FOLDER = join(CACHE, `conformance-${hashOfSource()}`);

export const BUILT = {
  suite: join(FOLDER, 'gateway-suite'),
  /** The suite's backends run this. */
  echoServer: join(FOLDER, 'echo-basic'),
  /** A folder with those of the standard channel. */
  crds: join(FOLDER, 'crds'),
};

function go(...args: string[]): string {
  // With `auto`, an older Go fetches the toolchain that go.mod names.
  const env = { ...process.env, GOTOOLCHAIN: 'auto', CGO_ENABLED: '0' };
  const stdio = ['ignore', 'pipe', 'inherit'];
  return execFileSync(toolPath('go'), args, { cwd: SOURCE, env, stdio, encoding: 'utf8' });
}

function copyCrds(): void {
  const module = JSON.parse(go('mod', 'download', '-json', API_MODULE)).Dir;
  const channel = join(module, 'config/crd/standard');
  mkdirSync(BUILT.crds, { recursive: true });
  for (const name of readdirSync(channel).filter((name) => name.startsWith('gateway.'))) {
    // A plain copy would be read-only, as Go's modules are.
    writeFileSync(join(BUILT.crds, name), readFileSync(join(channel, name)));
  }
}

/** It needs the network, so call it outside the namespace. */
export function buildSuite(): void {
  if (existsSync(BUILT.suite)) return;
  obtainTools('go');
  console.error(`Building the suite into ${FOLDER}. This takes minutes, and happens once.`);
  copyCrds();
  go('build', '-o', `${FOLDER}/`, 'tool');
  // The suite's file is the sign of a finished build, so it appears last and whole.
  const unfinished = `${BUILT.suite}.${process.pid}`;
  go('test', '-c', '-vet=off', '-o', unfinished);
  renameSync(unfinished, BUILT.suite);
}
