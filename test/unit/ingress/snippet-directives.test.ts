// Which directives close routes, and those that mean what an annotation does.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { DIRECTIVE_TABLE } from '../../../src/ingress/snippets/directive-table.ts';
import { mightGuard } from '../../../src/ingress/snippets/kinds.ts';
import { directives } from '../../../src/ingress/snippets/syntax.ts';
import { annotated } from './fixture.ts';

const snippet = (text: string, others = {}) => annotated({ 'configuration-snippet': text, ...others });

it('no directive is of two kinds', () => {
  const all = Object.values(DIRECTIVE_TABLE).flat();
  assert.deepEqual(
    all.filter((name, at) => all.indexOf(name) !== at),
    [],
  );
});

describe('a directive closes its routes', () => {
  it('never if it is harmless or visible', () => {
    const all = [...DIRECTIVE_TABLE.harmless, ...DIRECTIVE_TABLE.visible].map((name) => `${name} x;`).join('\n');
    assert.deepEqual(annotated({ 'server-snippet': all }).routes(), ['/* -> app']);
    assert.equal(mightGuard(directives(all)), false);
  });

  const PAIRS = {
    'auth_basic off;': 'auth_basic "Staff";',
    'auth_request off;': 'auth_request /check;',
    'ssl_verify_client off;': 'ssl_verify_client on;',
    'include /etc/nginx/mime.types;': 'include /etc/nginx/office.conf;',
    'log_by_lua_block { print(1) }': 'access_by_lua_block { ngx.exit(403) }',
    'send_timeout 5s;': 'made_up_timeout 5s;',
  };
  for (const [open, closed] of Object.entries(PAIRS)) {
    it(`as ${closed} does, and not ${open}`, () => {
      assert.deepEqual([snippet(open).routes(), snippet(closed).routes()], [['/* -> app'], ['/* -> 503']]);
      assert.deepEqual([mightGuard(directives(open)), mightGuard(directives(closed))], [false, true]);
    });
  }
});

it("auth_request off does not undo an annotation's guard", () => {
  for (const name of ['server-snippet', 'configuration-snippet']) {
    const world = annotated({ [name]: 'auth_request off;', 'auth-url': 'http://gate.test/' });
    assert.deepEqual(world.routes(), ['/* [ask http://gate.test/] -> app']);
  }
});

describe('a directive with the meaning of an annotation', () => {
  const SAME: Record<string, Record<string, string>> = {
    'proxy_read_timeout 15m; proxy_send_timeout 1500ms; proxy_connect_timeout 9;': {
      'proxy-read-timeout': '900',
      'proxy-send-timeout': '2',
      'proxy-connect-timeout': '9',
    },
    'proxy_next_upstream error http_502; proxy_next_upstream_tries 5;': {
      'proxy-next-upstream': 'error http_502',
      'proxy-next-upstream-tries': '5',
    },
    'proxy_buffering on; limit_rate 1m;': { 'proxy-buffering': 'on', 'limit-rate': '1024' },
    'proxy_buffer_size 128k; proxy_request_buffering off;': {
      'proxy-buffer-size': '128k',
      'proxy-request-buffering': 'off',
    },
    'grpc_read_timeout 1h;': {},
  };
  for (const [text, annotations] of Object.entries(SAME)) {
    it(text, () => {
      const world = snippet(text);
      assert.deepEqual([world.host().routes, world.problems()], [annotated(annotations).host().routes, []]);
    });
  }

  it("holds for gRPC under that module's name", () => {
    assert.equal(snippet('grpc_read_timeout 1h;', { 'backend-protocol': 'GRPC' }).forward().readTimeoutSeconds, 3600);
  });

  it('names the pod without a Secret', () => {
    const world = snippet('proxy_ssl_server_name on; proxy_ssl_name pod.test;', { 'backend-protocol': 'HTTPS' });
    assert.equal(world.forward().shares[0]?.backend.settings.tls?.serverName, 'pod.test');
  });

  it("shapes the snippet's own redirects", () => {
    assert.deepEqual(snippet('return 302 /in; absolute_redirect off;').routes(), ['/* -> 302 /in']);
  });

  it('reaches a path from the server only if ingress-nginx does not set it there', () => {
    const text = 'proxy_read_timeout 900s; limit_rate 2k;';
    const rateUnder = (more = {}) => annotated({ 'server-snippet': text, 'proxy-buffering': 'on', ...more }).forward();
    assert.deepEqual([rateUnder().readTimeoutSeconds, rateUnder().responseKibPerSecond], [60, 2]);
    assert.equal(rateUnder({ 'limit-rate': '7' }).responseKibPerSecond, 7);
  });

  it("sets a host's ciphers, but not its TLS versions", () => {
    const world = annotated({ 'server-snippet': 'ssl_protocols TLSv1.3; ssl_ciphers ECDHE-RSA-AES128-GCM-SHA256;' });
    const handshake = world.handshake();
    assert.ok(handshake?.kind === 'terminate');
    assert.deepEqual([handshake.versions?.minVersion, handshake.ciphers], [undefined, ['ECDHE-RSA-AES128-GCM-SHA256']]);
  });

  it('is ignored with a warning if its value is bad', () => {
    const world = snippet('proxy_read_timeout soon;');
    assert.deepEqual([world.forward().readTimeoutSeconds, world.reasons()], [60, ['Unsupported']]);
  });
});
