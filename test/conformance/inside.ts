// The part of a run inside the private network: a cluster, the chart, and the suite. run.ts passes the options.
import assert from 'node:assert/strict';
import { Release } from '../e2e/helm/release.ts';
import { get } from '../rig/api.ts';
import { kubeconfig } from '../rig/cluster.ts';
import { gatewayClass } from '../rig/gateway-objects.ts';
import { Program } from '../rig/process.ts';
import { toolPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';
import { startClusterWithNode } from './cluster.ts';
import type { Options } from './options.ts';
import { runSuite } from './suite.ts';

async function installPortico({ settings, patienceSeconds }: Options): Promise<void> {
  const flags = ['--create-namespace', '--wait', '--timeout=3m', ...settings.map((setting) => `--set=${setting}`)];
  await new Release().deploy({ gatewayAPI: { enabled: true } }, ...flags);
  await until(patienceSeconds * 1000, async () => {
    const { status } = await get(gatewayClass());
    const accepted = status.conditions.find(({ type }) => type === 'Accepted');
    assert.equal(accepted.status, 'True', `the GatewayClass is not accepted: ${accepted.message}`);
  });
}

/** They go into the logs, which are kept after a failure. */
async function saveObjects(): Promise<void> {
  const args = ['get', 'gateway-api,pods,services,events', '--all-namespaces', '--output=yaml'];
  await new Program('objects', toolPath('kubectl'), args, { KUBECONFIG: kubeconfig }).exited;
}

async function passes(options: Options): Promise<boolean> {
  try {
    await startClusterWithNode();
    await installPortico(options);
    return await runSuite(options);
  } catch (error) {
    console.error(`The run broke off: ${error.message.trim()}`);
    return false;
  }
}

const hasPassed = await passes(JSON.parse(process.argv[2]));
if (!hasPassed) await saveObjects();
// The watches and the cluster's programs would keep this process alive.
process.exit(hasPassed ? 0 : 1);
