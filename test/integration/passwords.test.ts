// Password files: hidden, held once, live when edited, and not to be locked by guessing.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { hashSync } from 'bcryptjs';
import { FilePortico } from '../rig/files.ts';
import { LOOPBACK, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';
import { secret } from './guards/objects.ts';

const HASH = hashSync('right', 10);
const crowd = (count: number): string =>
  Array.from({ length: count }, (_, at) => `user${at}:{PLAIN}word${at}`).join('\n');

const app = await startEcho('app');
function site(name: string, paths = ['/']): object {
  const annotations = { 'auth-type': 'basic', 'auth-secret': name };
  return ingressObject({ name, host: `${name}.test`, service: 'app', paths, annotations });
}

const portico = await FilePortico.start(
  {
    'objects.yaml': [
      ...app.objects,
      secret('staff', { auth: `admin:${HASH}\nzoë:{PLAIN}a:b\nadmin:{PLAIN}second` }),
      site('staff'),
      secret('crowd', { auth: crowd(30_000) }),
      site('crowd', ['/', ...Array.from({ length: 200 }, (_, at) => `/p${at}`)]),
      secret('horde', { auth: 'a:b\n'.repeat(50_001) }),
      site('horde'),
    ],
  },
  ['--concurrency=2'],
);
after(() => portico.stop());

const statusOf = async (host: string, login: string, from?: string): Promise<number> =>
  (await portico.send({ url: `http://${host}.test/`, login, from })).status;

it("Envoy's admin page shows no hash, and no route carries the file", async () => {
  assert.equal(await statusOf('crowd', 'user29999:word29999'), 200);
  assert.equal(await statusOf('crowd', 'user29999:word1'), 401);
  const dump = await (await fetch(`http://${LOOPBACK}:${portico.target.admin}/config_dump`)).text();
  const secrets = JSON.parse(dump).configs.flatMap(({ dynamic_active_secrets = [] }) => dynamic_active_secrets);
  const files = secrets.flatMap(({ secret }) => secret.generic_secret ?? []);
  assert.deepEqual(files, Array(2).fill({ secret: { inline_string: '[redacted]' } }));
  assert.ok(!dump.includes(HASH) && !dump.includes('word29999'));
});

it("a user's first line counts, in any script", async () => {
  assert.equal(await statusOf('staff', 'admin:second'), 401);
  assert.equal(await statusOf('staff', 'zoë:a'), 200);
});

it('a file beyond the limit closes its own routes', async () => {
  assert.equal(await statusOf('horde', 'a:b'), 503);
  assert.match(portico.program.stderr(), /default\/horde, which holds more than 50000 users/);
});

it('a new or edited file is live without a failed request, on every thread', async () => {
  const live = (auth: string) => portico.write('team.yaml', [secret('team', { auth }), site('team')]);
  live('ada:{PLAIN}one\neve:{PLAIN}two');
  await until(20_000, async () => assert.notEqual(await statusOf('team', 'eve:two'), 404), 1);
  for (let round = 0; round < 20; round++) assert.equal(await statusOf('team', 'ada:one'), 200);

  live('ada:{PLAIN}one');
  const ada: number[] = [];
  await until(
    20_000,
    async () => {
      for (let round = 0; round < 20; round++) {
        ada.push(await statusOf('team', 'ada:one'));
        assert.equal(await statusOf('team', 'eve:two'), 401);
      }
    },
    1,
  );
  assert.deepEqual([...new Set(ada)], [200]);
});

it('guessing a password turns away the guesser, and not the user', async () => {
  let [guesses, isDone, isTurnedAway] = [0, false, false];
  const guessers = Array.from({ length: 24 }, async () => {
    while (!isDone && guesses < 5000) {
      isTurnedAway = (await statusOf('staff', `admin:wrong${guesses++}`, '127.0.6.6')) === 503 || isTurnedAway;
    }
  });
  await until(20_000, () => assert.ok(isTurnedAway), 5);
  const status = await statusOf('staff', 'admin:right');
  isDone = true;
  await Promise.all(guessers);
  assert.equal(status, 200);
});
