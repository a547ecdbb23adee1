// npm run conformance: obtains what Gateway API's official suite needs, then goes on in a private network.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { obtainEnvoy } from '../../src/launch/obtain-envoy.ts';
import { ENTER, lackingNamespaces, SYSTEM_PATH } from '../rig/network.ts';
import { lacking, obtainTools, type Tool } from '../rig/tools.ts';
import { buildSuite } from './build.ts';
import { type Options, parseOptions, USAGE } from './options.ts';

const INSIDE = fileURLToPath(new URL('inside.ts', import.meta.url));
const TOOLS: Tool[] = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-proxy', 'kubectl', 'helm'];

function exitWith(message: string): never {
  console.error(message);
  process.exit(2);
}

function chosenOptions(): Options {
  try {
    return parseOptions(process.argv.slice(2));
  } catch (error) {
    exitWith(`${error.message}\n${USAGE}`);
  }
}

function lackingNftables(): string | false {
  const { error } = spawnSync('nft', ['--version'], { env: { PATH: SYSTEM_PATH } });
  return error ? 'kube-proxy needs nft. Install the package nftables' : false;
}

async function prepare(): Promise<void> {
  const unsuitable = lackingNamespaces() || lackingNftables();
  if (unsuitable) throw new Error(unsuitable);
  obtainTools(...TOOLS);
  const missing = lacking(...TOOLS);
  if (missing) throw new Error(missing);
  process.env.ENVOY = await obtainEnvoy({ log: console.error });
  buildSuite();
}

const options = chosenOptions();
await prepare().catch((error) => exitWith(`The conformance suite cannot run: ${error.message}`));
const { status } = spawnSync(ENTER, [process.execPath, '--import=tsx', INSIDE, JSON.stringify(options)], {
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
