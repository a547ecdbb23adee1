import assert from 'node:assert/strict';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { it } from 'node:test';
import { freePorts } from '../../rig/loopback.ts';
import { until } from '../../rig/wait.ts';
import { serviceFor, settings, start } from './fixture.ts';

it('a TCP service tries as many pods as proxy-stream-next-upstream and its tries allow', async (t) => {
  const { halfDead, allDead } = await freePorts('halfDead', 'allDead');
  const dead = [net.createServer(), net.createServer(), net.createServer()];
  const objects = [
    ...(await serviceFor(
      'half-dead',
      dead[0],
      net.createServer((socket) => socket.end('served')),
    )),
    ...(await serviceFor('all-dead', dead[1], dead[2])),
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'tcp' },
      data: { [halfDead]: 'default/half-dead:80', [allDead]: 'default/all-dead:80' },
    },
  ];
  const keepingDeadPods = (data = {}) => settings({ ...data, 'eject-failing-pods': 'false' });
  const portico = await start([...objects, keepingDeadPods()], ['--tcp-services-configmap=default/tcp']);
  t.after(() => portico.stop());
  for (const pod of dead) pod.close();
  const { address, admin } = portico.target;

  const answerOn = (port: number) => text(net.connect(port, address)).catch(() => '');
  const failures = async () => {
    const clusters = await (await fetch(`http://${address}:${admin}/clusters`)).text();
    const counts = [...clusters.matchAll(/all-dead.*::cx_connect_fail::(\d+)/g)];
    return counts.reduce((sum, [, count]) => sum + Number(count), 0);
  };
  const attemptsOfOneClient = async () => {
    const before = await failures();
    assert.equal(await answerOn(allDead), '');
    return (await failures()) - before;
  };
  const answers = async () => {
    const seen = new Set<string>();
    for (let client = 0; client < 10; client++) seen.add(await answerOn(halfDead));
    return [...seen].sort();
  };

  assert.equal(await attemptsOfOneClient(), 3);
  assert.deepEqual(await answers(), ['served']);
  const cases: [data: Record<string, string>, attempts: number][] = [
    [{ 'proxy-stream-next-upstream-tries': '2' }, 2],
    [{ 'proxy-stream-next-upstream-tries': '0' }, 10],
    [{ 'proxy-stream-next-upstream-tries': '5', 'proxy-stream-next-upstream': 'false' }, 1],
  ];
  for (const [data, attempts] of cases) {
    portico.write('objects.yaml', [...objects, keepingDeadPods(data)]);
    await until(20_000, async () => assert.equal(await attemptsOfOneClient(), attempts));
  }
  assert.deepEqual(await answers(), ['', 'served']);
});
