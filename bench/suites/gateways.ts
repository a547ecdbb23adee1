// Gateway API: many Gateways, and many ListenerSets with a certificate each. Traefik has neither ListenerSets nor fleets.
import { on } from 'node:events';
import { parseArgs } from 'node:util';
import { nodeClusterOf } from '../../src/xds/identity.ts';
import { apply } from '../../test/rig/api.ts';
import { Backend } from '../../test/rig/backend.ts';
import { selfSigned } from '../../test/rig/certificates.ts';
import {
  gateway,
  listener,
  listenerSet,
  parentRef,
  routeObject,
  ruleTo,
  terminating,
} from '../../test/rig/gateway-objects.ts';
import { PROXY } from '../../test/rig/network.ts';
import { tlsSecretObject } from '../../test/rig/objects.ts';
import { inParallel, until } from '../../test/rig/wait.ts';
import { AdsClient } from '../lib/ads-client.ts';
import { ADS_ADDRESS, GATEWAY_SUBJECTS, startController, startGatewayCluster } from '../lib/gateway-cluster.ts';
import { medianOf, msUntil } from '../lib/live.ts';
import { progress, report, upTo } from '../lib/report.ts';
import { memoryOf, untilQuiet } from '../lib/usage.ts';

const [GATEWAYS, ROUTES_EACH, LISTENER_SETS, CHANGES] = [200, 10, 2500, 9];

const { positionals } = parseArgs({ allowPositionals: true });

function addRoute(name: string, parent: object): Promise<unknown> {
  const short = { parents: [parent], hostnames: [`${name}.test`], rules: [ruleTo('app')] };
  return apply(routeObject('HTTPRoute', name, short));
}

/** Each Gateway has a stand-in for its Envoy. */
async function manyGateways(): Promise<Record<string, number>> {
  const names = upTo(GATEWAYS).map((index) => `gateway-${index}`);
  await inParallel(8, names, async (name) => {
    await apply(gateway(name, [listener('http', 'HTTP', 80)]));
    for (const index of upTo(ROUTES_EACH)) await addRoute(`${name}-${index}`, parentRef(name));
  });
  const controller = await startController();
  await until(60_000, () => {
    if (!controller.stderr().includes('The configuration is complete')) throw new Error('the controller is not ready');
  });
  const clients = names.map((name) => new AdsClient(ADS_ADDRESS, {}, nodeClusterOf(`default/${name}`)));
  await Promise.all(clients.map(({ synced }) => synced));
  await untilQuiet(controller);
  let responsesToOthers = 0;
  for (const other of clients.slice(1)) other.on('response', () => responsesToOthers++);
  const newRouteMs = await medianOf(CHANGES, async (index) => {
    const responses = on(clients[0], 'response');
    await addRoute(`new-${index}`, parentRef(names[0]));
    const begun = performance.now();
    for await (const [{ resources }] of responses) {
      if (resources.some(({ name }) => name.endsWith(`new-${index}.test`))) break;
    }
    return performance.now() - begun;
  });
  const controllerMb = memoryOf(controller).ownMb;
  for (const client of clients) client.close();
  await controller.stop();
  return { newRouteMs, responsesToOthers, controllerMb };
}

/** Returns the fingerprint of its certificate. The ListenerSet comes last, and so makes its host live. */
async function addListenerSet(name: string): Promise<string> {
  const certificate = selfSigned([`${name}.test`]);
  await apply(tlsSecretObject('default', name, certificate));
  await addRoute(name, parentRef(name, { kind: 'ListenerSet' }));
  const secured = listener('https', 'HTTPS', PROXY.https, { hostname: `${name}.test`, ...terminating(name) });
  await apply(listenerSet(name, 'edge', [secured]));
  return certificate.fingerprint;
}

async function manyListenerSets(): Promise<Record<string, number>> {
  await inParallel(8, upTo(LISTENER_SETS), (index) => addListenerSet(`set-${index}`));
  const begun = performance.now();
  const [controller, envoy] = await GATEWAY_SUBJECTS.portico();
  for (const index of [0, LISTENER_SETS - 1]) await msUntil(`https://set-${index}.test/`, ({ seen }) => seen);
  const coldStartMs = performance.now() - begun;
  await untilQuiet(controller);
  const newSetMs = await medianOf(CHANGES, async (index) => {
    const own = await addListenerSet(`more-${index}`);
    return msUntil(`https://more-${index}.test/`, ({ seen, fingerprint }) => seen && fingerprint === own);
  });
  return { coldStartMs, newSetMs, controllerMb: memoryOf(controller).ownMb, envoyMb: memoryOf(envoy).ownMb };
}

await startGatewayCluster();
await new Backend('default', 'app').create({ clusterAddress: false });
for (const [name, measure] of Object.entries({ manyGateways, manyListenerSets })) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  progress(`Measuring ${name}`);
  report(`gateways ${name}`, await measure());
}
process.exit(0);
