// What the connection manager does for every request: how little Lua it runs, what it logs, and how it changes.
import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import fc from 'fast-check';
import { NORMAL_PATH } from '../../src/envoy/filters/odd-requests.ts';
import { encodePath } from '../../src/support/url-paths.ts';
import { selfSigned } from '../rig/certificates.ts';
import type { Request } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import { startEcho } from '../rig/loopback.ts';
import { ingressObject, type ShortIngress, tlsSecretObject } from '../rig/objects.ts';
import { NO_LOSSES, underTraffic } from '../rig/traffic.ts';
import { inParallel, until } from '../rig/wait.ts';
import { CONFIG_FLAG, guardSecrets, LOGIN, settings } from './guards/objects.ts';

const app = await startEcho('app');

function site(name: string, annotations: ShortIngress['annotations'], more: Partial<ShortIngress> = {}): object {
  return ingressObject({ name, host: `${name}.test`, service: 'app', annotations, ...more });
}

const BASIC = { 'auth-type': 'basic', 'auth-secret': 'users' };
const portico = await FilePortico.start(
  {
    'settings.yaml': [settings()],
    'objects.yaml': [
      ...app.objects,
      ...guardSecrets(),
      tlsSecretObject('default', 'secure', selfSigned(['secure.test'])),
      site('plain', {}),
      site('secure', { 'allowlist-source-range': '127.0.0.0/8', 'enable-cors': true }, { tls: 'secure' }),
      site('admin', BASIC, { host: 'plain.test', paths: ['/admin'] }),
      site('shown', { 'configuration-snippet': 'proxy_set_header X-Matched $uri;' }),
      site(
        'rewritten',
        { 'rewrite-target': '/$2' },
        { paths: [{ path: '/old(/|$)(.*)', type: 'ImplementationSpecific' }] },
      ),
    ],
  },
  [CONFIG_FLAG],
);
after(() => portico.stop());

/** Apart from the few lines that note each attempt for the access log. */
async function luaRuns(): Promise<number> {
  const stats = await fetch(`http://127.0.0.1:${portico.target.admin}/stats?filter=lua.*executions`);
  const counts = [...(await stats.text()).matchAll(/(?<!attempts\.executions): (\d+)$/gm)];
  return counts.reduce((sum, [, count]) => sum + Number(count), 0);
}

async function luaRunsFor(request: Request): Promise<number> {
  const before = await luaRuns();
  assert.equal((await portico.send(request)).seen?.backend, 'app', request.url);
  return (await luaRuns()) - before;
}

/** Changes the settings, and waits until new connections have them. */
async function configure(entries: Record<string, string>, maxAge: number): Promise<void> {
  portico.write('settings.yaml', [settings({ ...entries, 'hsts-max-age': String(maxAge) })]);
  await until(30_000, async () => {
    const { headers } = await portico.send({ url: 'https://secure.test/' });
    assert.match(String(headers['strict-transport-security']), new RegExp(`=${maxAge};`));
  });
}

describe('Lua', () => {
  it('does not run for a plain request, even beside a route that needs it', async () => {
    const requests: Request[] = [
      { url: 'http://plain.test/' },
      { url: 'http://plain.test:8080/a/.well-known/b.js?q=%20&r=//../' },
      { url: 'http://plain.test/', method: 'POST', bodyBytes: 1000 },
      { url: 'https://secure.test/', http2: true },
      { url: 'http://rewritten.test/old/a' },
    ];
    for (const request of requests) assert.equal(await luaRunsFor(request), 0, JSON.stringify(request));
  });

  it('runs for an odd path, an odd Host and a password', async () => {
    const urls = ['http://plain.test//', 'http://PLAIN.test/', 'http://plain.test/admin'];
    for (const url of urls) assert.notEqual(await luaRunsFor({ url, login: LOGIN }), 0, url);
  });
});

describe('a path', () => {
  const PRINTABLE = Array.from({ length: 94 }, (_, at) => String.fromCharCode(33 + at));
  const RAW = PRINTABLE.filter((character) => !'#%?'.includes(character));
  const ESCAPED = [...PRINTABLE, ' ', '\n', '\x7f', 'é', '😀'].map((character) =>
    Buffer.from(character).toString('hex').replace(/../g, '%$&'),
  );
  const piece = fc.oneof(fc.constantFrom('/', '.', '..', '/.', 'a', '%2e', '%2F'), fc.constantFrom(...RAW, ...ESCAPED));
  const paths = [
    ...[...RAW, ...ESCAPED].flatMap((character) => [`/${character}`, `/a/.${character}/`]),
    ...fc.sample(fc.array(piece, { maxLength: 8 }), { seed: 1, numRuns: 500 }).map((pieces) => `/${pieces.join('')}`),
  ];

  /** As nginx does it. A path that climbs above the root has none. */
  function normalFormOf(raw: string): string | undefined {
    const written = decodeURIComponent(raw).split('/');
    const segments: string[] = [];
    for (const segment of written) {
      if (segment === '..' && segments.pop() === undefined) return undefined;
      if (!['', '.', '..'].includes(segment)) segments.push(segment);
    }
    if (['', '.', '..'].includes(written.at(-1) ?? '')) segments.push('');
    return encodePath(`/${segments.join('/')}`);
  }

  it("is matched in the form that rules' paths are given, and forwarded as sent", async () => {
    await inParallel(8, paths, async (raw) => {
      const { status, seen } = await portico.send({ url: `http://shown.test${raw}?q` });
      const normal = normalFormOf(raw);
      const expected = normal === undefined ? [400, undefined, undefined] : [200, normal, `${raw}?q`];
      assert.deepEqual([status, seen?.headers?.['x-matched'], seen?.path], expected, raw);
    });
  });

  it('is spared the script exactly if it has no escape and is normal already', () => {
    const isSpared = new RegExp(`^(?:${NORMAL_PATH.replace('\\C', '[^]')})$`);
    for (const raw of paths) assert.equal(isSpared.test(raw), !raw.includes('%') && normalFormOf(raw) === raw, raw);
  });

  it('is refused with a broken escape or a NUL', async () => {
    for (const raw of ['/%', '/%4', '/%zz', '/%00', '/a#b']) {
      assert.equal((await portico.send({ url: `http://shown.test${raw}` })).status, 400, raw);
    }
  });
});

describe('the access log', () => {
  const AGENT = 'a" \\" %REQ(:path)% \t"';

  async function lineOf(mark: string, request: Request): Promise<string> {
    await portico.send({ ...request, headers: { 'x-request-id': mark, ...request.headers } });
    return until(10_000, () => {
      const lines = portico.program.stdout().split('\n');
      const line = lines.find((candidate) => candidate.includes(mark));
      assert.ok(line !== undefined, `no line has ${mark}`);
      return line;
    });
  }

  it("keeps a client's quotes from ending a field", async () => {
    const request = { url: 'http://plain.test/admin//"?"', login: 'b" [c:d', headers: { 'user-agent': AGENT } };
    const fields = (await lineOf('default-format', request)).split('"');
    assert.equal(fields.length, 7, fields.join('"'));
    assert.match(fields[0] ?? '', /^127\.0\.0\.1 - b%22%20\[c \[/);
    assert.equal(fields[1], 'GET /admin//\\x22?\\x22 HTTP/1.1');
    assert.equal(fields[5], 'a\\x22 \\x5C\\x22 %REQ(:path)% \t\\x22');
  });

  it('cannot be made to leave a field out by bytes that are no UTF-8', async () => {
    const line = await lineOf('odd-bytes', { url: 'http://plain.test/asked', headers: { 'user-agent': 'agent\xff"' } });
    assert.match(line, / "agent[^"]+" /);
  });

  it('writes JSON that parses to what was sent, and skips what it is told to', async () => {
    const fields = ['request_uri', 'args', 'arg_q', 'cookie_c', 'http_user_agent', 'sent_http_x_odd', 'req_id', 'host'];
    const format = `{${fields.map((name) => `"${name}":"$${name}"`).join(',')},"literal":"100%"}`;
    await configure(
      { 'log-format-upstream': format, 'log-format-escape-json': 'true', 'skip-access-log-urls': "/it's" },
      1,
    );
    await portico.send({ url: "http://plain.test/it's" });
    const headers = { 'user-agent': AGENT, cookie: 'c="\\', 'x-echo-header': 'x-odd: "\\' };
    assert.deepEqual(JSON.parse(await lineOf('json-format', { url: 'http://Plain.test:1/"?q=\\"', headers })), {
      request_uri: '/"?q=\\"',
      args: 'q=\\"',
      arg_q: '\\"',
      cookie_c: '"\\',
      http_user_agent: AGENT,
      sent_http_x_odd: '"\\',
      req_id: 'json-format',
      host: 'plain.test',
      literal: '100%',
    });
    assert.doesNotMatch(portico.program.stdout(), /it's/);
  });
});

it('a change of settings cuts no WebSocket and no other connection', async () => {
  const changes: Record<string, string>[] = [
    { 'use-gzip': 'true', 'keep-alive': '100', 'proxy-read-timeout': '100' },
    { 'use-forwarded-headers': 'true', 'block-cidrs': '192.0.2.0/24', 'log-format-upstream': '$status' },
    {},
  ];
  const change = async (): Promise<void> => {
    for (const [at, entries] of changes.entries()) await configure(entries, 10 + at);
  };
  const { losses } = await underTraffic(['http://plain.test/', 'https://secure.test/'], change, portico.target);
  assert.deepEqual(losses, NO_LOSSES);
});
