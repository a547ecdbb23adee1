// Every 5xx that the proxy makes names its pod and its cause.
import assert from 'node:assert/strict';
import http from 'node:http';
import net from 'node:net';
import { after, it } from 'node:test';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { endpointSliceObject, serviceObject } from '../rig/objects.ts';
import { inParallel, until } from '../rig/wait.ts';
import { serviceFor, settings, site, start } from './options/fixture.ts';

const app = await startEcho('app');
const { dead } = await freePorts('dead');
const [ALIVE, DEAD] = [`${LOOPBACK}:${app.port}`, `${LOOPBACK}:${dead}`];

function service(name: string, ...ports: number[]): object[] {
  const short = { namespace: 'default', name, portName: 'http', port: 80, targetPort: 80 };
  const slices = ports.map((targetPort) => {
    const slice = endpointSliceObject({ ...short, targetPort }, [LOOPBACK]);
    return { ...slice, metadata: { ...slice.metadata, name: `${name}-${targetPort}` } };
  });
  return [serviceObject(short), ...slices];
}

const FORMAT = '$uri|$status|$upstream_addr|$upstream_status|$envoy_response_flags|$envoy_response_code_details';
const portico = await start(
  [
    settings({ 'log-format-upstream': `${FORMAT}|$envoy_upstream_transport_failure_reason` }),
    ...app.objects,
    ...service('dead', dead),
    ...service('half', dead, app.port),
    ...service('uneven', dead, app.port),
    ...service('empty'),
    ...(await serviceFor('silent', net.createServer())),
    ...(await serviceFor(
      'junk',
      net.createServer((socket) => socket.once('data', () => socket.write('junk\r\n\r\n'))),
    )),
    ...(await serviceFor(
      'rude',
      http.createServer((request) => request.socket.destroy()),
    )),
    ...['app', 'dead', 'half', 'empty', 'junk', 'rude'].map((name) => site(name, name)),
    site('ewma', 'uneven', { 'load-balance': 'ewma' }),
    site('silent', 'silent', { 'proxy-read-timeout': 1, 'proxy-next-upstream-tries': 2 }),
    site('connect', 'silent', {
      'backend-protocol': 'HTTPS',
      'proxy-connect-timeout': 1,
      'proxy-next-upstream-tries': 1,
    }),
    site('tls', 'app', { 'backend-protocol': 'HTTPS' }),
    site('busy', 'app', { 'proxy-next-upstream': 'error timeout http_503' }),
    site('auth', 'app', { 'auth-url': `http://${DEAD}/check?token=hidden` }),
    site('paged', 'dead', { 'custom-http-errors': 502, 'default-backend': 'app' }),
    site('paged-empty', 'empty', { 'custom-http-errors': 503 }),
    site('closed', 'app', { 'allowlist-source-range': 'nonsense' }),
  ],
  ['--default-backend-service=default/app'],
);
after(() => portico.stop());

const errorLines = (): string[] => portico.logs().flatMap(({ component, msg }) => (component === 'request' ? msg : []));

/** Sends a request, and returns the fields of its line in the access log. */
async function logged(host: string, path = `/${host}`, headers = {}): Promise<string[]> {
  await portico.send({ url: `http://${host}.test${path}?secret=hidden`, headers });
  return until(20_000, () => {
    const line = portico.program
      .stdout()
      .split('\n')
      .find((candidate) => candidate.startsWith(`${path}|`));
    assert.ok(line, `${path} is not logged`);
    return line.split('|').slice(1);
  });
}

const isExplained = (host: string, cause: RegExp) =>
  until(20_000, () => assert.match(errorLines().find((line) => line.includes(`host: "${host}.test"`)) ?? '', cause));

it('a pod that refuses is named for each attempt, with the reason', async () => {
  const [status, addresses, statuses, flags, details, , reason] = await logged('dead');
  assert.deepEqual([status, addresses, statuses], ['502', `${DEAD}, ${DEAD}, ${DEAD}`, '502, 502, 502']);
  assert.match(flags, /UF/);
  assert.match(details, /^upstream_reset_before_response_started/);
  assert.match(reason, /Connection refused$/);
  await isExplained('dead', new RegExp(`Connection refused.*request: "GET /dead", upstream: "${DEAD}"`));
});

it('an attempt that another pod makes good is logged too, and the pod is told nothing of it', async () => {
  let tries = 0;
  await until(20_000, async () => {
    assert.deepEqual((await logged('half', `/half${tries++}`)).slice(0, 3), ['200', `${DEAD}, ${ALIVE}`, '502, 200']);
  });
  assert.deepEqual(
    Object.keys(app.echo.last.headers).filter((name) => /^x-(portico|envoy)/.test(name)),
    [],
  );
  await isExplained('half', /Connection refused/);
});

it('an attempt has the status of its timeout, or of its answer', async () => {
  assert.equal((await logged('silent'))[2], '504, 504');
  await isExplained('silent', /^upstream timed out while reading/);
  assert.equal((await logged('busy', '/busy', { 'x-echo-status': 503 }))[2], '503, 503, 503');
  assert.deepEqual((await logged('app')).slice(0, 3), ['200', ALIVE, '200']);
});

for (const [host, status, cause] of [
  ['connect', '504', /^upstream timed out while connecting/],
  ['tls', '502', /^SSL_do_handshake\(\) failed .*WRONG_VERSION_NUMBER/],
  ['junk', '502', /^upstream sent no valid response/],
  ['rude', '502', /^upstream prematurely closed/],
  ['empty', '503', /^the Service has no ready pod.*backend: "default\/empty:80"/],
  ['auth', '500', new RegExp(`^auth request to ${DEAD} failed: remote connection failure`)],
  ['closed', '503', /^the route is closed: .*allowlist-source-range/],
] as const) {
  it(`the error log explains the ${status} of ${host}`, async () => {
    assert.equal((await logged(host))[0], status);
    await isExplained(host, cause);
  });
}

const GRPC = { 'content-type': 'application/grpc' };
const lineAbout = (path: string) => errorLines().filter((line) => line.includes(`"GET ${path}"`));

it('an auth service that is down admits no gRPC request', async () => {
  for (const type of ['application/grpc', 'application/grpc+proto']) {
    const answer = await portico.send({ url: 'http://auth.test/', headers: { 'content-type': type } });
    assert.deepEqual([answer.headers['grpc-status'], answer.body], ['2', '']);
  }
});

it('a gRPC request that fails under the status 200 is explained too', async () => {
  assert.equal((await logged('dead', '/grpc-dead', GRPC))[2], '502, 502, 502');
  for (const [host, cause] of [
    ['empty', /no ready pod/],
    ['auth', /auth request/],
    ['closed', /route is closed/],
  ] as const) {
    await logged(host, `/grpc-${host}`, GRPC);
    await until(20_000, () => assert.match(lineAbout(`/grpc-${host}`).join(), cause));
  }
});

it('an error page does not hide the cause', async () => {
  await logged('paged');
  await logged('paged-empty');
  await isExplained('paged-empty', /no ready pod/);
  await isExplained('paged', /Connection refused/);
  assert.doesNotMatch(errorLines().join(), /internal_redirect/);
});

it('a request that reaches no pod has no upstream address or status', async () => {
  assert.deepEqual((await logged('closed', '/nowhere')).slice(0, 3), ['503', '-', '-']);
});

it('ewma retries on another pod, and the error log keeps to its rate and quotes no query', async () => {
  const [began, before] = [Date.now(), errorLines().length];
  const request = { url: 'http://ewma.test/', headers: { 'x-echo-delay-ms': 10 } };
  await inParallel(20, Array(600).fill(request), async () => assert.equal((await portico.send(request)).status, 200));
  await logged('app', '/last');
  const lines = errorLines().length - before;
  assert.ok(lines > 0 && lines <= 60 + (Date.now() - began) / 100, `${lines} lines`);
  assert.doesNotMatch(errorLines().join(), /hidden/);
});

it('error-log-level turns the error log on and off, on a running Envoy', async (t) => {
  const objects = (level: string) => [
    settings({ 'error-log-level': level }),
    ...service('dead', dead),
    site('dead', 'dead'),
  ];
  const quiet = await start(objects('crit'));
  t.after(() => quiet.stop());
  await quiet.send({ url: 'http://dead.test/unexplained' });
  quiet.write('objects.yaml', objects('error'));
  await until(20_000, async () => {
    await quiet.send({ url: 'http://dead.test/explained' });
    assert.match(quiet.program.stderr(), /GET \/explained/);
  });
  assert.doesNotMatch(quiet.program.stderr(), /unexplained/);
});
