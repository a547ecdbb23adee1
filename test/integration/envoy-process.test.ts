import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, mkdtempSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { startEnvoy } from '../../src/launch/envoy-process.ts';
import { obtainEnvoy } from '../../src/launch/obtain-envoy.ts';
import { assertPortFree } from '../../src/launch/ports.ts';
import { drainEnvoy } from '../../src/sidecar/drain.ts';
import { silentLogger } from '../../src/support/log.ts';
import { send } from '../rig/client.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { scratch } from '../rig/scratch.ts';
import { envoyPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';

const PARENT = fileURLToPath(new URL('envoy-process-parent.ts', import.meta.url));
const WAIT_MS = 30_000;
const binary = envoyPath();

const address = (port) => ({ socket_address: { address: LOOPBACK, port_value: port } });
const typed = (type, config = {}) => ({
  name: type,
  typed_config: { '@type': `type.googleapis.com/envoy.extensions.${type}`, ...config },
});

async function configure(backendPort?: number) {
  const ports = await freePorts('http', 'admin');
  const routes = [
    { match: { path: '/upload' }, route: { cluster: 'backend' } },
    { match: { path: '/socket' }, route: { cluster: 'backend', upgrade_configs: [{ upgrade_type: 'websocket' }] } },
    { match: { prefix: '/' }, direct_response: { status: 200 } },
  ];
  const manager = typed('filters.network.http_connection_manager.v3.HttpConnectionManager', {
    stat_prefix: 'http',
    // Envoy cuts WebSockets only if its drain time is well above this.
    drain_timeout: '0.2s',
    access_log: [typed('access_loggers.stream.v3.StdoutAccessLog')],
    route_config: { virtual_hosts: [{ name: 'all', domains: ['*'], routes }] },
    http_filters: [
      typed('filters.http.body_size_limit.v3.BodySizeLimit', { max_request_bytes: 10 }),
      typed('filters.http.router.v3.Router'),
    ],
  });
  const listener = { stat_prefix: 'http', address: address(ports.http), filter_chains: [{ filters: [manager] }] };
  const endpoints = [{ lb_endpoints: [{ endpoint: { address: address(backendPort ?? ports.admin) } }] }];
  const cluster = { name: 'backend', load_assignment: { cluster_name: 'backend', endpoints } };
  const bootstrap = {
    admin: { address: address(ports.admin) },
    static_resources: { listeners: [listener], clusters: [cluster] },
  };
  const bootstrapPath = join(scratch, `bootstrap-${ports.http}.json`);
  writeFileSync(bootstrapPath, JSON.stringify(bootstrap));
  return { ...ports, bootstrapPath };
}

async function status(port, path, options = {}) {
  const response = await fetch(`http://${LOOPBACK}:${port}${path}`, { headers: { connection: 'close' }, ...options });
  await response.text();
  return response.status;
}

const ready = (port) => until(WAIT_MS, async () => assert.equal(await status(port, '/ready'), 200));

function launch(t, config) {
  const lines = [];
  const log = pino({ level: 'debug' }, { write: (line) => lines.push(JSON.parse(line)) });
  const envoy = startEnvoy({ binary, bootstrapPath: config.bootstrapPath, concurrency: 2, logLevel: 'info', log });
  t.after(() => envoy.stop());
  return { ...config, envoy, lines };
}

async function running(t) {
  const started = launch(t, await configure());
  await ready(started.admin);
  return started;
}

/** `script` is a shell command in which `"$@"` is the parent. */
async function underParent(t, script, stdout) {
  const config = await configure();
  const command = [process.execPath, '--import=tsx', PARENT, binary, config.bootstrapPath];
  const parent = spawn('sh', ['-c', script, 'sh', ...command], { stdio: ['ignore', stdout, 'ignore'], detached: true });
  t.after(() => parent.exitCode === null && parent.signalCode === null && process.kill(-parent.pid, 'SIGKILL'));

  await ready(config.admin);
  return { ...config, parent };
}

test("Envoy's log is relayed at its level, except that a 413 is no error", async (t) => {
  const { http, envoy, lines } = await running(t);
  assert.equal(await status(http, '/', { method: 'POST', body: 'x'.repeat(100) }), 413);
  const chunked = { method: 'POST', body: new Blob(['x'.repeat(100)]).stream(), duplex: 'half' };
  assert.equal(await status(http, '/upload', chunked), 413);
  await envoy.stop();
  assert.equal(await envoy.exited, 'Envoy was stopped.');
  const levelOf = (pattern) => lines.find(({ msg }) => pattern.test(msg))?.level;
  assert.equal(levelOf(/starting main dispatch loop/), pino.levels.values.info);
  assert.equal(levelOf(/SIGTERM/), pino.levels.values.debug);
  assert.deepEqual(
    lines.filter(({ level, source }) => level >= pino.levels.values.error || source !== 'envoy'),
    [],
  );
  assert.equal(levelOf(/content length exceeds/), pino.levels.values.debug);
  assert.equal(levelOf(/request size exceeds/), pino.levels.values.debug);
});

test('an exit is explained', async (t) => {
  const config = await configure();
  const holder = createServer().listen(config.http, LOOPBACK);
  t.after(() => holder.close());
  assert.match(await launch(t, config).envoy.exited, /^Envoy exited with status 1: .*Address already in use\.$/);

  const absent = startEnvoy({ ...config, binary: join(scratch, 'absent'), logLevel: 'warn', log: silentLogger });
  assert.match(await absent.exited, /could not be started.*ENOENT/);
  await absent.stop();

  const { envoy } = await running(t);
  process.kill(envoy.pid, 'SIGKILL');
  assert.match(await envoy.exited, /killed by SIGKILL/);
});

test('a port that Envoy holds is seen as busy, although Envoy would share it', async (t) => {
  const { http } = await running(t);
  await assert.rejects(assertPortFree(http, LOOPBACK, '--http-port'), /is in use/);
});

for (const sink of ['pipe', 'socket', 'file']) {
  test(`the access log arrives when standard output is a ${sink}`, async (t) => {
    const file = join(scratch, 'access.log');
    const script = sink === 'pipe' ? '"$@" | cat' : 'exec "$@"';
    const { http, parent } = await underParent(t, script, sink === 'file' ? openSync(file, 'w') : 'pipe');
    let output = '';
    parent.stdout?.on('data', (chunk) => {
      output += chunk;
    });
    assert.equal(await status(http, '/logged'), 200);
    await until(WAIT_MS, () => assert.match(sink === 'file' ? readFileSync(file, 'utf8') : output, /GET \/logged/));
  });
}

test('an access log that nobody reads is dropped in whole lines, and resumes', async (t) => {
  const { http, parent } = await underParent(t, 'exec "$@"', 'pipe');
  const [path, requests] = [`/${'x'.repeat(15_000)}`, 1000];
  for (let sent = 0; sent < requests; sent++) assert.equal(await status(http, path), 200);
  let output = '';
  parent.stdout.on('data', (chunk) => {
    output += chunk;
  });
  await until(WAIT_MS, async () => {
    await status(http, '/again');
    assert.ok(output.includes('GET /again'));
  });
  const lines = output.split('\n').filter((line) => line.includes('xxx'));
  assert.ok(lines.length > 0 && lines.length < requests, `${lines.length} lines`);
  assert.ok(lines.every((line) => line.includes(`GET ${path}`)));
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL', 'SIGUSR2']) {
  test(`no Envoy is left after the parent's ${signal === 'SIGUSR2' ? 'crash' : signal}`, async (t) => {
    const { parent, http } = await underParent(t, 'exec "$@"', 'ignore');
    parent.kill(signal);
    await until(WAIT_MS, () => assertPortFree(http, LOOPBACK, ''));
  });
}

test('draining fails readiness, keeps serving, and waits for the last connection', async (t) => {
  const { http, admin } = await running(t);
  const client = connect(http, LOOPBACK);
  client.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  await once(client, 'data');
  const options = { adminPort: admin, log: silentLogger, delaySeconds: 0 };
  assert.equal(await drainEnvoy({ ...options, timeoutSeconds: 0.2 }), false);
  assert.equal(await drainEnvoy({ ...options, timeoutSeconds: 0, ignoredListeners: ['http'] }), true);
  assert.equal(await status(admin, '/ready'), 503);
  assert.equal(await status(http, '/'), 200);

  const drained = drainEnvoy({ ...options, timeoutSeconds: 60 });
  client.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  assert.match(await text(client), /200 OK.*connection: close/s);
  assert.equal(await drained, true);
});

test("a WebSocket is kept for the drain's whole timeout, however short Envoy's own drain time is", async (t) => {
  const backend = await startEcho('chat');
  t.after(() => backend.close());
  const { http, admin, bootstrapPath } = await configure(backend.port);
  const envoy = startEnvoy({
    binary,
    bootstrapPath,
    concurrency: 1,
    drainSeconds: 2,
    logLevel: 'warn',
    log: silentLogger,
  });
  t.after(() => envoy.stop());
  await ready(admin);
  const request = { url: 'http://chat.test/socket', websocket: true, keepOpen: true };
  const { status, socket } = await send(request, { address: LOOPBACK, http, https: 0 });
  t.after(() => socket.destroy());
  assert.equal(status, 101);

  socket.setTimeout(0).resume();
  assert.equal(await drainEnvoy({ adminPort: admin, log: silentLogger, delaySeconds: 0, timeoutSeconds: 4 }), false);
  assert.ok(socket.readable);
});

test('draining an Envoy that has gone is no error', async (t) => {
  const { admin, envoy } = await running(t);
  await envoy.stop();
  assert.equal(await drainEnvoy({ adminPort: admin, log: silentLogger, delaySeconds: 60, timeoutSeconds: 60 }), false);
});

const isOfficial = String(spawnSync('sha256sum', [binary]).stdout).startsWith('8aa137a7d009');

test('two runs may fetch the release at once', { skip: !isOfficial && 'needs the official binary' }, async (t) => {
  let downloads = 0;
  const server = createServer((_, response) => {
    downloads++;
    createReadStream(binary).pipe(response);
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const cache = mkdtempSync(join(scratch, 'cache-'));
  const saved = process.env;
  process.env = { XDG_CACHE_HOME: cache };
  t.after(() => {
    process.env = saved;
    server.close();
  });
  const notes = [];
  const options = { releaseUrl: `http://${LOOPBACK}:${server.address().port}`, log: (line) => notes.push(line) };
  const [first, second] = await Promise.all([obtainEnvoy(options), obtainEnvoy(options)]);
  assert.equal(first, second);
  assert.deepEqual(readdirSync(join(cache, 'portico')), ['envoy-1.40.0-linux-x64']);
  assert.match(notes.join('\n'), /\d+ MB/);
  assert.equal(await obtainEnvoy(options), first);
  assert.equal(downloads, 2);
});
