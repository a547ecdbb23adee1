// Runs the built suite against the cluster, prints its results, and keeps a log for each test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileOf } from '../e2e/helm/release.ts';
import { kubeconfig } from '../rig/cluster.ts';
import { scratch } from '../rig/scratch.ts';
import { BUILT } from './build.ts';
import { STATIC_ADDRESSES } from './load-balancers.ts';
import type { Options } from './options.ts';

const LOGS = join(scratch, 'tests');
const REPORT = join(scratch, 'report.yaml');
const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

/** The suite insists on a URL and a contact. The project has neither, so these are placeholders. */
const IMPLEMENTATION = {
  organization: 'portico',
  project: 'portico',
  version,
  url: 'https://portico.example',
  contact: ['none'],
};

/** The suite's own are 60 to 300 s, which a failing test mostly waits out. Traffic keeps the suite's 30 s. */
const STATUS_TIMEOUTS = [
  'gatewayListenersMustHaveConditions',
  'gatewayMustHaveAddress',
  'gatewayMustHaveCondition',
  'gatewayStatusMustHaveListeners',
  'gwcMustBeAccepted',
  'httpRouteMustHaveCondition',
  'httpRouteMustNotHaveParents',
  'latestObservedGenerationSet',
  'listenerSetListenersMustHaveConditions',
  'listenerSetMustHaveCondition',
  'routeMustHaveParents',
  'tcpRouteMustHaveCondition',
  'tlsRouteMustHaveCondition',
  'udpRouteMustHaveCondition',
];

function argumentsFor({ tests, profiles, patienceSeconds }: Options): string[] {
  const timeouts = Object.fromEntries(STATUS_TIMEOUTS.map((name) => [name, `${patienceSeconds}s`]));
  const optionsFile = fileOf({
    gatewayClassName: 'portico',
    conformanceProfiles: profiles.map((name) => `GATEWAY-${name}`),
    implementation: IMPLEMENTATION,
    reportOutputPath: REPORT,
    cleanupBaseResources: false,
    timeoutConfig: { ...timeouts, namespacesMustBeReady: `${3 * patienceSeconds}s` },
  });
  return [
    `--conformance-options-file=${optionsFile}`,
    `--only=${tests.join(',')}`,
    `--usable-address=${STATIC_ADDRESSES.usable}`,
    `--unusable-address=${STATIC_ADDRESSES.unusable}`,
    '--test.v',
    '--test.parallel=4',
  ];
}

/** Go writes a heading whenever its output turns to another test. */
async function splitByTest(input: Readable): Promise<void> {
  let test = 'setup';
  for await (const line of createInterface({ input })) {
    const heading = /^(?:===|---) \S+ +TestConformance(?:\/(\w+))?/.exec(line);
    if (heading) test = heading[1] ?? 'setup';
    appendFileSync(join(LOGS, `${test}.log`), `${line}\n`);
  }
}

/** Returns the number of tests that ran. */
async function printResults(input: Readable): Promise<number> {
  let count = 0;
  for await (const line of createInterface({ input })) {
    console.log(line);
    if (/^(ok|FAIL) /.test(line)) count++;
  }
  return count;
}

/** Returns whether every test that ran has passed. */
export async function runSuite(options: Options): Promise<boolean> {
  mkdirSync(LOGS);
  const suite = spawn(BUILT.suite, argumentsFor(options), {
    env: { ...process.env, KUBECONFIG: kubeconfig },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [, stdout, stderr, results] = suite.stdio;
  const [count, [code]] = await Promise.all([
    printResults(results),
    once(suite, 'exit'),
    splitByTest(stdout),
    splitByTest(stderr),
  ]);
  if (count === 0) throw new Error(`no test ran. See ${join(LOGS, 'setup.log')}`);
  if (options.report) {
    // A plain copy would be readable by its owner alone.
    writeFileSync(options.report, readFileSync(REPORT));
    console.log(`The report is in ${options.report}`);
  }
  return code === 0;
}
