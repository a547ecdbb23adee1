// The controller's heap before and after two rounds of 100,000 creations and deletions, with an Envoy's stand-in connected.

import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { parseAdsAddress } from '../../src/cli/flags/ads-address.ts';
import { Controller } from '../../src/controller/controller.ts';
import { DEFAULT_ANNOTATIONS_PREFIX } from '../../src/ingress/controller-options.ts';
import { silentLogger } from '../../src/support/log.ts';
import { writeFolder } from '../../test/rig/files.ts';
import { until } from '../../test/rig/wait.ts';
import { AdsClient } from '../lib/ads-client.ts';
import { report, upTo } from '../lib/report.ts';

const [STANDING, CHURNED, AT_ONCE] = [5000, 100_000, 200];
const ADDRESS = '127.0.0.1:18000';

/** Longer than a cluster outlives its routes. */
const GRACE_MS = 25_000;

const options = {
  annotationsPrefix: DEFAULT_ANNOTATIONS_PREFIX,
  ...{ sslPassthrough: false, disableCatchAll: false, disableExternalName: false, ipv6: false, fromFiles: true },
  ...{ httpPort: 80, httpsPort: 443, reservedPorts: [] },
};
const paths = [writeFolder({ 'empty.yaml': '' })];
const controller = await Controller.create({ options, paths, cluster: {}, sidecarPort: 10246, log: silentLogger });
await controller.ads.listen(parseAdsAddress(ADDRESS));
await controller.start();
await new AdsClient(ADDRESS).synced;

function write(name: string, exists: boolean): void {
  const { ingresses, services, endpointSlices } = controller.objects;
  const key = `default/${name}`;
  const path = { path: '/', pathType: 'Prefix', backend: { service: name, port: 80 } } as const;
  const rules = [{ host: `${name}.test`, paths: [path] }];
  const ports = [{ name: '', port: 80, targetPort: 80, protocol: 'TCP' }];
  ingresses.set(key, exists ? { namespace: 'default', name, created: '', annotations: {}, tls: [], rules } : undefined);
  services.set(key, exists ? { type: 'ClusterIP', ports } : undefined);
  endpointSlices.set(key, exists ? { service: key, ports, endpoints: [{ address: '10.0.0.1' }] } : undefined);
}

async function settled(): Promise<void> {
  await nextTurn();
  await until(
    60_000,
    () => {
      if (controller.graph.hasWrites || !controller.ads.proxies.every(({ inSync }) => inSync))
        throw new Error('not in sync');
    },
    1,
  );
}

async function churn(prefix: string, count: number): Promise<number> {
  for (const round of upTo(count / AT_ONCE)) {
    for (const exists of [true, false]) {
      for (const index of upTo(AT_ONCE)) write(`${prefix}-${round}-${index}`, exists);
      await settled();
    }
  }
  await sleep(GRACE_MS);
  gc?.();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

for (const index of upTo(STANDING)) write(`app-${index}`, true);
report('heap', {
  beforeMb: await churn('warm-up', 1000),
  afterMb: await churn('first', CHURNED),
  afterTwiceMb: await churn('second', CHURNED),
});
process.exit(0);
