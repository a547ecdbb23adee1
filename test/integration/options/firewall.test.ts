// ModSecurity's annotations, through a real Envoy and the real firewall.
import assert from 'node:assert/strict';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { findFirewallBinary } from '../../../src/controller/firewall-binary.ts';
import type { Request } from '../../rig/client.ts';
import { FilePortico } from '../../rig/files.ts';
import { GrpcStream } from '../../rig/grpc-stream.ts';
import { freePorts, startEcho } from '../../rig/loopback.ts';
import { ingressObject } from '../../rig/objects.ts';
import { scratch } from '../../rig/scratch.ts';
import { lackingFirewall } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { CONFIG_FLAG, guardSecrets, LOGIN, settings } from '../guards/objects.ts';

const [app, rpc] = await Promise.all([startEcho('app'), startEcho('rpc', { protocol: 'h2c' })]);
after(() => [app, rpc].map((backend) => backend.close()));

const PATIENCE = 30_000;
const ATTACK = '<script>alert(1)</script>';
const QUERY = `/?q=${encodeURIComponent(ATTACK)}`;
const BLOCKING = 'Include /etc/nginx/modsecurity/modsecurity.conf\nSecRuleEngine On';

const site = (name: string, rules?: string, more = {}, service = 'app') =>
  ingressObject({
    name,
    host: `${name}.test`,
    service,
    annotations: {
      'enable-modsecurity': true,
      'enable-owasp-core-rules': true,
      ...(rules && { 'modsecurity-snippet': rules }),
      ...more,
    },
  });

const COMMON = [
  ...[app, rpc].flatMap(({ objects }) => objects),
  ...guardSecrets(),
  settings(),
  ingressObject({ name: 'plain', host: 'plain.test', service: 'app' }),
];
const SITES = [
  site('blocking', BLOCKING, { 'modsecurity-transaction-id': 'shop-$request_id' }),
  site('detecting'),
  site('lenient', `SecRuleRemoveByTag attack-xss\n${BLOCKING}`),
  site('large', BLOCKING, { 'proxy-body-size': '0' }),
  site('private', BLOCKING, { 'auth-type': 'basic', 'auth-secret': 'users' }),
  site('leaky', 'SecRuleEngine On\nSecRule RESPONSE_HEADERS:X-Leak "@rx ." "id:1,phase:3,deny,status:502"'),
  site('rpc', 'SecRuleEngine On', { 'backend-protocol': 'GRPC', 'enable-owasp-core-rules': false }, 'rpc'),
];

/** `program` stands for the firewall's. */
async function startWith(objects: object[], program = findFirewallBinary(), flags: string[] = []) {
  process.env.PORTICO_WAF = program;
  const portico = await FilePortico.start({ 'common.yaml': COMMON, 'sites.yaml': objects }, [CONFIG_FLAG, ...flags]);
  delete process.env.PORTICO_WAF;
  return portico;
}

const hasLogged = (portico: FilePortico, pattern: RegExp) =>
  until(PATIENCE, () => assert.match(portico.program.stderr(), pattern));

describe('the firewall', { skip: lackingFirewall() }, () => {
  let portico: FilePortico;
  let metricsUrl: string;

  const ask = (name: string, path = '/', more: Partial<Request> = {}) =>
    portico.send({ url: `http://${name}.test${path}`, ...more });
  const statusOf = async (...request: Parameters<typeof ask>) => (await ask(...request)).status;
  const posting = (type: string, body: string, more = {}) => ({
    method: 'POST',
    headers: { 'content-type': type },
    body,
    ...more,
  });
  const firewallPids = () => portico.logs().flatMap(({ source, pid }) => (source === 'firewall' && pid ? [pid] : []));
  const metrics = async () => (await fetch(metricsUrl)).text();

  before(async () => {
    const { health } = await freePorts('health');
    metricsUrl = `http://127.0.0.1:${health}/metrics`;
    portico = await startWith([], undefined, ['--log-level=debug', `--healthz-port=${health}`]);
  });
  after(() => portico.stop(/The firewall was ended|firewall has given no verdict/));

  it('is started when a route first needs it, and that costs no request', async () => {
    assert.deepEqual(firewallPids(), []);
    portico.write('sites.yaml', SITES);
    const statuses = new Set<number>();
    await until(PATIENCE, async () => assert.ok(statuses.add(await statusOf('blocking', QUERY)).has(403)), 1);
    assert.deepEqual(
      [...statuses].filter((status) => status !== 404),
      [403],
    );
  });

  it('refuses an attack in the query, a header or a body, before the backend sees it', async () => {
    app.echo.forget();
    const json = JSON.stringify({ q: ATTACK });
    const attacks: Partial<Request>[] = [
      { headers: { 'user-agent': 'sqlmap/1.0' } },
      posting('application/x-www-form-urlencoded', QUERY.slice(2)),
      posting('application/json', json),
      posting('application/json', json, { chunked: true }),
      posting('application/json', json, { url: 'https://blocking.test/', http2: true }),
    ];
    for (const attack of attacks) assert.equal(await statusOf('blocking', '/', attack), 403, JSON.stringify(attack));
    assert.equal(await statusOf('blocking', QUERY, { websocket: true }), 403);
    assert.equal(app.echo.count, 0);
  });

  it('passes other requests on whole', async () => {
    const json = JSON.stringify({ name: 'socks' });
    assert.equal((await ask('blocking', '/', posting('application/json', json))).seen.bodyBytes, json.length);
    const part = `--a\r\ncontent-disposition: form-data; name="f"; filename="a.txt"\r\n\r\n${'x'.repeat(3e6)}\r\n--a--\r\n`;
    for (const chunked of [false, true]) {
      const upload = posting('multipart/form-data; boundary=a', part, { chunked });
      assert.equal((await ask('large', '/', upload)).seen?.bodyBytes, part.length);
    }
    assert.equal(await statusOf('lenient', QUERY), 200);
  });

  it('lets no padding hide an attack', async () => {
    const padded = `pad=${'x'.repeat(200_000)}&${QUERY.slice(2)}`;
    const { status, seen } = await ask('large', '/', posting('application/x-www-form-urlencoded', padded));
    assert.ok(status >= 400 && !seen, String(status));
  });

  it('hangs no WebSocket and no gRPC stream', async () => {
    assert.equal(await statusOf('blocking', '/', { websocket: true }), 101);
    const stream = await GrpcStream.to('https://rpc.test', portico.target);
    assert.ok(await stream.stillEchoes());
    stream.close();
  });

  it('comes before a password, and judges responses too', async () => {
    assert.deepEqual(
      [await statusOf('private', QUERY), await statusOf('private'), await statusOf('private', '/', { login: LOGIN })],
      [403, 401, 200],
    );
    assert.equal(await statusOf('leaky', '/', { headers: { 'x-echo-header': 'X-Leak: 1' } }), 502);
  });

  it('only detects by default, and logs and counts each match', async () => {
    assert.equal(await statusOf('detecting', QUERY, { headers: { 'x-request-id': 'first' } }), 200);
    await hasLogged(portico, /^(?=.*Ingress default\/detecting)(?=.*941100)(?=.*"first").*$/m);
    assert.equal(await statusOf('blocking', QUERY, { headers: { 'x-request-id': 'second' } }), 403);
    await hasLogged(portico, /^(?=.*Ingress default\/blocking)(?=.*941100)(?=.*shop-second).*$/m);
    const text = await metrics();
    assert.match(text, /^portico_waf_matches_total\{.*Ingress default\/detecting.*941100.*\} 1$/m);
    assert.match(text, /^portico_waf_up\{.*\} 1$/m);
  });

  it('is started again if it ends', async () => {
    process.kill(firewallPids()[0], 'SIGKILL');
    await hasLogged(portico, /The firewall was ended by SIGKILL/);
    await until(PATIENCE, async () => assert.equal(await statusOf('blocking', QUERY), 403));
  });
});

describe('a firewall that cannot do its job', () => {
  const outcomes = (portico: FilePortico) =>
    Promise.all(
      ['blocking', 'detecting', 'plain'].map(
        async (name) => (await portico.send({ url: `http://${name}.test/` })).status,
      ),
    );

  it('closes the routes on which it blocks if it is not built, and says how to build it', async () => {
    const portico = await startWith(SITES, join(scratch, 'absent'));
    assert.deepEqual(await outcomes(portico), [503, 200, 200]);
    await hasLogged(portico, /Ingress default\/blocking.*run none.*npm run build:waf/);
    await hasLogged(portico, /Ingress default\/detecting.*no matches are logged/);
    await portico.stop(/the route is closed/);
  });

  it('closes them while it is down, and tells owners of the rules that it refuses', async () => {
    const program = join(scratch, 'broken-waf');
    writeFileSync(program, `#!/bin/sh\n[ "$1" = check ] && exec sed 's/.*/{"error":"no such luck"}/'\nexit 1\n`);
    chmodSync(program, 0o755);
    const portico = await startWith(SITES, program);
    assert.deepEqual(await outcomes(portico), [503, 200, 200]);
    const grpc = { method: 'POST', headers: { 'content-type': 'application/grpc' } };
    assert.equal((await portico.send({ url: 'http://blocking.test/', ...grpc })).seen, undefined);
    await hasLogged(portico, /the firewall has given no verdict.*blocking\.test/);
    await hasLogged(portico, /Ingress default\/blocking: The firewall cannot compile its rules: no such luck/);
    await portico.stop(/The firewall exited|no verdict/);
  });
});
