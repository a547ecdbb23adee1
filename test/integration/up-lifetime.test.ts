import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { promisify } from 'node:util';
import { writeFolder } from '../rig/files.ts';
import { freePorts, startEcho } from '../rig/loopback.ts';
import { assertCleanLog, logEntries, runPortico } from '../rig/portico.ts';
import type { Program } from '../rig/process.ts';
import { envoyPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';

const NO_SERVICES = { 'services.json': '{"services": []}' };

async function start(args: string[], env?: NodeJS.ProcessEnv): Promise<Program> {
  const { http, https } = await freePorts('http', 'https');
  const [command, ...rest] = args;
  const flags = [`--envoy=${envoyPath()}`, `--http-port=${http}`, `--https-port=${https}`, '--log-level=debug'];
  return runPortico([command, ...flags, ...rest], env);
}

function printed(program: Program, pattern: RegExp): Promise<RegExpExecArray> {
  return until(60_000, () => {
    program.assertRunning();
    return pattern.exec(program.stdout() + program.stderr()) ?? assert.fail(`${pattern} has not been printed`);
  });
}

const serving = (program: Program) => printed(program, /admin page is http:\/\/127\.0\.0\.1:(\d+)/);
const envoyOf = (program: Program) => logEntries(program).find(({ binary }) => binary)?.pid as number;
const assertGone = (pid: number) => assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' });

it('exits with 1 on a faulty file, naming its line, and leaves no Envoy', async () => {
  const services = '{"services": [{"name": "a", "path": "/",\n"servers": [{"address": "a:1", "weight": "banana"}]}]}';
  const portico = await start(['up', writeFolder({ 'services.json': services })]);
  assert.equal(await portico.exited, 1);
  assert.match(portico.stderr(), /^\S*services\.json:2: .*banana/m);
  assertGone(envoyOf(portico));
});

it('names a busy port and its flag', async (t) => {
  const holder = await startEcho('holder');
  t.after(holder.close);
  for (const flag of ['--https-port', '--admin-port', '--web-port']) {
    const portico = await start(['up', writeFolder(NO_SERVICES), `${flag}=${holder.port}`]);
    assert.equal(await portico.exited, 1);
    assert.match(portico.stderr(), new RegExp(`(?=.*${holder.port})(?=.*in use).*${flag}`));
  }
});

it('runs twice at once; Ctrl-C leaves nothing of one, and the other says why its Envoy died', async () => {
  const temporary = writeFolder({});
  // Too long for the path of a socket.
  const deep = join(writeFolder({}), 'x'.repeat(100));
  mkdirSync(deep);
  const first = await start(['up', writeFolder(NO_SERVICES)], { TMPDIR: temporary });
  const second = await start(['up', writeFolder(NO_SERVICES)], { TMPDIR: deep });
  assert.notEqual((await serving(first))[1], (await serving(second))[1]);

  assert.equal(await first.stop('SIGINT'), 0);
  assertGone(envoyOf(first));
  assert.deepEqual(readdirSync(temporary), []);
  assertCleanLog(first);

  process.kill(envoyOf(second), 'SIGKILL');
  assert.equal(await second.exited, 1);
  assert.match(second.stderr(), /^Envoy was killed by SIGKILL/m);
});

it('runs a demo whose curl lines work and whose file can be edited', async (t) => {
  const demo = await start(['demo']);
  t.after(() => demo.stop());
  await serving(demo);
  const [plain, loop, secure] = demo.stdout().match(/^ {2}(curl|for) .*/gm) ?? [];
  const run = async (line: string) => (await promisify(exec)(line, { env: { PATH: process.env.PATH } })).stdout;
  assert.equal(await run(plain), 'web answers GET /\n');
  assert.equal(await run(secure), 'web answers GET /\n');
  assert.match(await run(loop), /^(?=.* api answers)(?=.* api-next answers)/s);

  const [file] = await printed(demo, /\/\S+shop\.yaml$/m);
  writeFileSync(file, readFileSync(file, 'utf8').replace('canary-weight: "20"', 'canary-weight: "100"'));
  await until(30_000, async () => assert.match(await run(loop), /^ *100 api-next answers GET \/api\n$/));
  assert.deepEqual(
    logEntries(demo).filter(({ level }) => level >= 40),
    [],
  );
});
