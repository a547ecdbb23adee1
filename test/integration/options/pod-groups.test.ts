import assert from 'node:assert/strict';
import http from 'node:http';
import { it } from 'node:test';
import { until } from '../../rig/wait.ts';
import { serviceFor, site, start } from './fixture.ts';

const KEYS = 300;

it('upstream-hash-by-subset spreads keys evenly, and a group that goes moves only its own', async (t) => {
  const pods = [0, 1, 2, 3].map(() =>
    http.createServer(({ socket }, response) => response.end(String(socket.localPort))),
  );
  const [service, ...slices] = await serviceFor('app', ...pods);
  const hashed = { 'upstream-hash-by': '$uri', 'upstream-hash-by-subset': true, 'upstream-hash-by-subset-size': 1 };
  const others = [service, site('groups', 'app', hashed)];
  const portico = await start([...others, ...slices]);
  t.after(() => portico.stop());
  async function portsByKey(): Promise<number[]> {
    const ports: number[] = [];
    while (ports.length < KEYS)
      ports.push(Number((await portico.send({ url: `http://groups.test/${ports.length}` })).body));
    return ports;
  }

  const before = await portsByKey();
  const shares = [...new Set(before)].map((port) => before.filter((other) => other === port).length / KEYS);
  assert.ok(shares.length === 4 && shares.every((share) => share > 0.18), `the shares are ${shares}`);

  const last = Math.max(...before);
  portico.write('objects.yaml', [...others, ...slices.filter(({ ports }) => ports[0].port !== last)]);
  await until(20_000, async () => {
    const after = await portsByKey();
    assert.deepEqual(new Set(after), new Set(before.filter((port) => port !== last)));
    assert.deepEqual(
      after.filter((port, key) => before[key] !== last && before[key] !== port),
      [],
    );
  });
});
