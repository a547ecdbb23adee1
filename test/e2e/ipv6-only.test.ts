// A pod that has no IPv4 address but its loopback's, as in an IPv6-only cluster.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { it } from 'node:test';
import { hasIPv6 } from '../../src/support/free-ports.ts';
import { CONFIG_FLAG, settings } from '../integration/guards/objects.ts';
import { pageAt, startController, startPod } from '../rig/apart.ts';
import { send } from '../rig/client.ts';
import { createEchoServer, Echo } from '../rig/echo.ts';
import { freePorts } from '../rig/loopback.ts';
import { assertPrivateNetwork } from '../rig/network.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';

const POD = 'fd00:77::2';
const ip = (command: string) =>
  execFileSync('ip', command.split(' '), { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });

it('serves over IPv6, and prefers the IPv6 address of a name that has both', {
  skip: !(await hasIPv6()),
}, async (t) => {
  assertPrivateNetwork();
  ip('link add pod type veth peer name node');
  for (const command of [`-6 address add ${POD}/64 dev pod nodad`, 'link set pod up', 'link set node up']) ip(command);
  await until(30_000, () => assert.equal(networkInterfaces().pod?.[0]?.family, 'IPv6'));

  const { backend, ...ports } = await freePorts('admin', 'sidecar', 'healthz', 'http', 'https', 'backend');
  const echo = new Echo('six');
  const server = createEchoServer('http', () => echo).unref();
  await once(server.listen(backend, '::1'), 'listening');
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { namespace: 'default', name: 'both' } };
  const objects = [
    { ...service, spec: { type: 'ExternalName', externalName: 'localhost' } },
    ingressObject({ name: 'web', host: 'web.test', service: 'both', port: backend }),
  ];
  const controller = await startController(t, objects, []);
  const flags = [`--http-port=${ports.http}`, `--https-port=${ports.https}`, '--detect-ip-families'];
  await (await startPod(t, controller.ads, ports, flags)).ready();

  assert.equal((await fetch(`http://[${POD}]:${ports.healthz}/readyz`)).status, 200);
  const { seen } = await send({ url: 'https://web.test/' }, { address: POD, ...ports });
  assert.equal(seen?.backend, 'six', (await pageAt(ports.admin, '/clusters')).text);
});

it('stays on IPv4 with disable-ipv6, and where neither the pod nor the flags ask for more', async (t) => {
  for (const [config, flags] of [
    [{ 'disable-ipv6': 'true' }, ['--detect-ip-families']],
    [{}, []],
  ]) {
    const ports = await freePorts('admin', 'sidecar', 'healthz', 'http', 'https');
    const controller = await startController(t, [settings(config)], [CONFIG_FLAG]);
    const own = [`--http-port=${ports.http}`, `--https-port=${ports.https}`];
    await (await startPod(t, controller.ads, ports, [...own, ...flags])).ready();
    assert.match((await pageAt(ports.admin, '/listeners')).text, new RegExp(`^http::0.0.0.0:${ports.http}$`, 'm'));
  }
});
