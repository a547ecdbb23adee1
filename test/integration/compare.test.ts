import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { after, before, type TestContext, test } from 'node:test';
import type { Comparison } from '../../src/answers/compare/compare.ts';
import { fileOf } from '../rig/answers.ts';
import { selfSigned } from '../rig/certificates.ts';
import { FilePortico } from '../rig/files.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { ingressObject, tlsSecretObject } from '../rig/objects.ts';
import { runPortico } from '../rig/portico.ts';

const echoes = [
  await startEcho('app', { headers: { 'x-version': '1' } }),
  await startEcho('main', { headers: { 'x-version': '1' } }),
  await startEcho('next', { headers: { 'x-version': '2' }, status: 202 }),
];
const kept = selfSigned(['*.wide.test']);
const halved = { canary: true, 'canary-weight': 50 };

/** The two proxies differ on the hosts under `changed.test` alone. */
function manifests(isNew: boolean): object[] {
  const changed = (name: string, more: object) =>
    ingressObject({ name, host: `${name}.changed.test`, service: 'app', ...more });
  const regex = { path: '/v[0-9]+/(.*)', type: 'ImplementationSpecific' };
  return [
    ...echoes.flatMap((echo) => echo.objects),
    tlsSecretObject('default', 'kept', kept),
    tlsSecretObject('default', 'reissued', selfSigned(['certificate.changed.test'])),
    ingressObject({
      name: 'wide',
      host: '*.wide.test',
      service: 'app',
      tls: 'kept',
      annotations: { affinity: 'cookie' },
    }),
    ingressObject({ name: 'lacking', host: 'lacking.test', service: 'app', tls: 'absent' }),
    ingressObject({ name: 'split', host: 'split.test', service: 'main' }),
    ingressObject({ name: 'split-next', host: 'split.test', service: 'next', annotations: halved }),
    changed('status', { paths: [regex], service: isNew ? 'gone' : 'app', annotations: { 'use-regex': true } }),
    changed('redirect', { annotations: { 'permanent-redirect': isNew ? '/new' : '/old' } }),
    changed('header', { annotations: { 'enable-cors': true, 'cors-max-age': isNew ? 2 : 1 } }),
    changed('certificate', { tls: 'reissued' }),
  ];
}

let porticos: FilePortico[] = [];
before(async () => {
  porticos = await Promise.all([false, true].map((isNew) => FilePortico.start({ 'all.yaml': manifests(isNew) })));
});
after(async () => {
  for (const echo of echoes) echo.close();
  await Promise.all(porticos.map((portico) => portico.stop()));
});

/** It must not block, since this process plays the backends. */
async function compare(old: string, now: string, ...rest: string[]) {
  const program = runPortico(['compare', '--old', old, '--new', now, '--rate=500', ...rest]);
  return { status: await program.exited, stdout: program.stdout(), stderr: program.stderr() };
}

function comparePorticos(...flags: string[]) {
  const [old = '', now = ''] = porticos.map(({ target }) => `${target.address}:${target.http},${target.https}`);
  return compare(old, now, String(porticos[0]?.folder), ...flags);
}

async function mock(t: TestContext, answer: RequestListener): Promise<string> {
  const server = createServer(answer);
  await once(server.listen(0, LOOPBACK), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

const onePath = fileOf([ingressObject({ name: 'web', host: 'a.test', service: 'app' })]);

test('it finds each kind of difference between two Envoys, and nothing else', async () => {
  const { status, stdout } = await comparePorticos('--output=json');
  const { different, unanswered, skipped }: Comparison = JSON.parse(stdout);
  const found = different.flatMap(({ method, url, differences }) =>
    differences.map(({ aspect, header = aspect }) => `${method} ${url} ${header}`),
  );
  const expected = [
    'https://certificate.changed.test/ certificate',
    'http://header.changed.test/ access-control-max-age',
    'http://redirect.changed.test/ redirect',
    'http://status.changed.test/v1/x status',
  ];
  assert.deepEqual(
    found,
    expected.flatMap((line) => [`GET ${line}`, `HEAD ${line}`]),
  );
  assert.deepEqual([status, unanswered, skipped], [1, [], []]);
});

test('it lists requests under the difference that they share', async () => {
  assert.equal(
    (await comparePorticos('--host=status.changed.test')).stdout,
    `The status differs
  old: 200
  new: 503
    GET  http://status.changed.test/v1/x  (default/status)
    HEAD http://status.changed.test/v1/x  (default/status)

4 requests: 2 the same, 2 different.
`,
  );
});

test('it exits with 0 when the answers are the same', async () => {
  const hosts = ['split.test', '*.wide.test', 'header.changed.test'].map((host) => `--host=${host}`);
  const { status, stdout } = await comparePorticos(...hosts, '--ignore-header=Access-Control-Max-Age');
  assert.deepEqual([status, stdout], [0, '8 requests: 8 the same, 0 different.\n']);
});

test('it sends only GET and HEAD, follows no redirect, and waits for no body', async (t) => {
  const seen: string[] = [];
  const proxy = await mock(t, ({ method, url, headers }, response) => {
    seen.push(`${method} ${headers.host}${url}`);
    response.writeHead(302, { location: '/elsewhere' }).flushHeaders();
  });
  assert.match((await compare(proxy, proxy, onePath, '--dry-run')).stdout, /^GET {2}http:\/\/a.test\/ .*\nHEAD /);
  assert.deepEqual(seen, []);
  assert.equal((await compare(proxy, proxy, onePath)).status, 0);
  assert.deepEqual(seen.sort(), ['GET a.test/', 'GET a.test/', 'HEAD a.test/', 'HEAD a.test/']);
});

test("a proxy's silence is a difference, and the silence of both is trouble", async (t) => {
  const [cutting, answering] = [
    await mock(t, ({ socket }) => socket.destroy()),
    await mock(t, (_, response) => response.end()),
  ];
  const one = await compare(answering, cutting, onePath);
  assert.equal(one.status, 1);
  assert.match(one.stdout, /old: 200\n {2}new: no answer \(ECONNRESET\)/);
  const both = await compare(await mock(t, () => {}), cutting, onePath, '--timeout=1');
  assert.equal(both.status, 2);
  assert.match(both.stdout, /timed out.*0 the same, 0 different, 2 unanswered/s);
});

test("a header's control characters do not reach the terminal", async (t) => {
  const saying = (value: string) => mock(t, (_, response) => response.writeHead(200, { 'x-note': value }).end());
  assert.match((await compare(await saying('plain'), await saying('\u009b2J'), onePath)).stdout, /new: \\u009b2J\n/);
});

test('it exits with 2 when it cannot compare', async () => {
  const closed = `${LOOPBACK}:${(await freePorts('port')).port}`;
  const faults = [
    [[closed, closed, onePath], /Cannot connect to 127\.0\.0\.1.*ECONNREFUSED.*--old/],
    [[closed, `https://${closed}`, onePath], /no scheme in common/],
    [[closed, closed, onePath, '--host=b.test'], /No Ingress has the host "b.test"/],
    [[closed, closed, fileOf(echoes[0]?.objects ?? [])], /no rule to compare/],
    [[closed, 'no address', onePath], /Write HOST/],
  ] as const;
  for (const [[old, now, ...rest], message] of faults) {
    const { status, stderr } = await compare(old, now, ...rest);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
