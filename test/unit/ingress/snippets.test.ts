import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { directives } from '../../../src/ingress/snippets/syntax.ts';
import { annotated, World } from './fixture.ts';
import { spellHeaders } from './spelling.ts';

const snippet = (text: string, others = {}) => annotated({ 'configuration-snippet': text, ...others });

describe('the syntax', () => {
  it('has quotes, comments and blocks', () => {
    assert.deepEqual(directives(`a "b; \\"c" 'd'; # e\nif (x) { f; }`), [
      { name: 'a', args: ['b; "c', 'd'], line: 1 },
      { name: 'if', args: ['(x)'], line: 2, block: [{ name: 'f', args: [], line: 2 }] },
    ]);
  });

  it('names the line of a fault', () => {
    const faults = {
      'a;\nb': 'has a directive without its semicolon, at line 2',
      'a "b;': 'has a quote that is never closed, at line 1',
      'a { b;': 'has a { that is never closed, at line 1',
      'a; }': 'has a } that closes nothing, at line 1',
      ['a {'.repeat(20)]: 'nests blocks more than 8 deep, at line 1',
      ['a;'.repeat(1001)]: 'has more than 1000 directives, at line 1',
    };
    for (const [text, message] of Object.entries(faults)) assert.throws(() => directives(text), { message });
  });
});

it('a word that every JavaScript object knows is as unknown as any other', () => {
  const outcome = (text: string) => {
    const world = snippet(text);
    return [world.reasons(), world.routes().length];
  };
  const uses = ['WORD x;', 'add_header X-A $WORD;', 'if ($WORD) { return 403; }', 'expires WORD;', 'set $WORD 1;'];
  for (const word of ['__proto__', 'constructor', 'hasOwnProperty']) {
    for (const use of uses) {
      const text = use.replace('WORD', word);
      assert.deepEqual(outcome(text), outcome(use.replace('WORD', 'unheard_of')), text);
    }
    assert.deepEqual(annotated({ [word]: 'x' }).reasons(), annotated({ 'unheard-of': 'x' }).reasons());
    assert.deepEqual(
      new World().settings({ [word]: 'x' }).reasons(),
      new World().settings({ 'unheard-of': 'x' }).reasons(),
    );
  }
});

describe('headers', () => {
  it('of a response are set, appended and removed', () => {
    const world = snippet(
      'more_set_headers "X-A: $host" "X-B:"; add_header X-C c; add_header X-D d always; proxy_hide_header X-E; expires 1h;',
    );
    assert.deepEqual(spellHeaders(world.host().routes[0]?.responseHeaders ?? []), [
      'remove server',
      'remove x-e',
      'set x-a: a.test',
      'remove x-b',
      'set cache-control: max-age=3600 (on success)',
      'append x-c: c (on success)',
      'append x-d: d',
    ]);
  });

  it("of a request take variables, and leave the connection's alone", () => {
    const world = snippet(
      'set $who $namespace/$http_x_user; proxy_set_header X-Who $who; proxy_set_header Upgrade $http_upgrade;',
    );
    assert.deepEqual(spellHeaders(world.forward().requestHeaders), ['set x-who: default/{header:x-user}']);
  });

  it("follow those of nginx's variables that are set, and the others keep their value", () => {
    const world = snippet('if ($http_x_lb = 1) { set $pass_port 8443; } proxy_set_header X-Port $pass_port;');
    const headers = world
      .host()
      .routes.map(({ action }) => action.kind === 'forward' && spellHeaders(action.requestHeaders));
    assert.deepEqual(headers, [['set x-forwarded-port: 8443', 'set x-port: 8443'], ['set x-port: {publicPort}']]);
  });

  it("can be copied from the auth service's answer", () => {
    const world = snippet('auth_request_set $t $upstream_http_x_token; proxy_set_header Authorization "Bearer $t";', {
      'auth-url': 'http://gate.test/',
    });
    assert.deepEqual(spellHeaders(world.forward().requestHeaders), ['set authorization: Bearer {authHeader:x-token}']);
  });
});

describe('a configuration-snippet becomes routes', () => {
  const CASES: Record<string, string[]> = {
    'return 301 https://b.test$request_uri;': ['/* -> 301 https://b.test{rawUri}'],
    'if ($request_method = POST) { return 405; }': ['/* if method=POST -> 405', '/* -> app'],
    'if ($http_x_key != "k") { return 403; }': ['/* if header:x-key=k -> app', '/* -> 403'],
    'if ($request_uri ~ ^/admin) { return 403; }': [
      '/* if uri~^/admin -> 403',
      '/* if rawUri~^/admin -> 403',
      '/* -> app',
    ],
    'if ($host = b.test) { return 404; }': ['/* -> app'],
    'if ($cookie_id = "") { return 401; }': ['/* if cookie:id= -> 401', '/* if cookie:id -> app', '/* -> 401'],
    'rewrite ^/old/(.*) /new/$1 break;': ['/* if path~^/old/(.*) -> app /new/{$1}', '/* -> app'],
    'rewrite ^(/app)$ $1/ redirect;': [
      '/* if path~^(/app)$ -> 302 {scheme}://a.test{$1}/{queryMark}{query}',
      '/* -> app',
    ],
    'allow 10.0.0.0/8; deny all;': ['/* [allow 10.0.0.0/8, deny all] -> app'],
    'location /metrics { deny all; }': ['/* if path~^/metrics [deny all] -> 404', '/* -> app'],
    'if ($http_a) { set $t A; } if ($http_b = 1) { set $t "$t-B"; } if ($t = A-B) { return 403; }': [
      '/* if header:a~^0?$ and header:b=1 -> app',
      '/* if header:a~^0?$ -> app',
      '/* if header:b=1 -> 403',
      '/* -> app',
    ],
  };
  for (const [text, routes] of Object.entries(CASES)) it(text, () => assert.deepEqual(snippet(text).routes(), routes));

  it("limit_except's rules replace the allow list", () => {
    assert.deepEqual(snippet('limit_except GET { deny all; }', { 'allowlist-source-range': '10.0.0.0/8' }).routes(), [
      '/* if method~^(?:GET|HEAD)$ [allow 10.0.0.0/8, deny all] -> app',
      '/* [deny all] -> app',
    ]);
  });

  it('a rewrite to another path meets the guards of that path', () => {
    const world = snippet('rewrite ^/door$ /private last;');
    world.ingress({ name: 'private', paths: ['/private'], annotations: { 'denylist-source-range': '::/0' } });
    assert.equal(world.routes()[1], '/* if path~^/door$ [deny ::/0] -> app /private');
  });

  it('a rewrite whose route depends on the request is refused', () => {
    const world = snippet('rewrite ^/door/(.*) /$1 last;').ingress({ name: 'private', paths: ['/private'] });
    assert.deepEqual([world.routes()[1], world.reasons()], ['/* if path~^/door/(.*) -> 503', ['RoutesClosed']]);
  });

  it("the ConfigMap's location-snippet runs after it", () => {
    const world = snippet('rewrite ^/a$ /b break; deny 10.0.0.1;').settings({ 'location-snippet': 'deny 10.0.0.2;' });
    assert.equal(world.routes()[0], '/* if path~^/a$ [deny 10.0.0.1/32, deny 10.0.0.2/32] -> app /b');
  });
});

describe('a server-snippet', () => {
  it("adds locations that take no annotation, and its rules hold for other Ingresses' paths", () => {
    const text = 'deny 10.0.0.1; location = /robots.txt { return 200 "no"; } location ~ ^/admin { deny all; }';
    const world = annotated({ 'server-snippet': text, 'auth-url': 'http://gate.test/' }).ingress({
      name: 'other',
      paths: ['/b'],
    });
    assert.deepEqual(world.routes(), [
      '=/robots.txt -> 200',
      '~^/admin [deny all] -> 404',
      '/b [deny 10.0.0.1/32] -> app',
      '/* [deny 10.0.0.1/32, ask http://gate.test/] -> app',
    ]);
  });

  it('replaces the address rules of http-snippet with its own', () => {
    const world = annotated({ 'server-snippet': 'deny all;' }).settings({ 'http-snippet': 'allow 10.0.0.1;' });
    assert.deepEqual(world.routes(), ['/* [deny all] -> app']);
  });

  it('sets no request header with proxy_set_header, as in ingress-nginx', () => {
    const world = annotated({ 'server-snippet': 'proxy_set_header X-A a; more_set_input_headers "X-B: b";' });
    assert.deepEqual([spellHeaders(world.forward().requestHeaders), world.reasons()], [['set x-b: b'], ['NoEffect']]);
  });

  it('keeps of the locations that regexes hide only those that guard', () => {
    const text = 'location / { proxy_http_version 1.1; } location /admin { deny all; }';
    const world = annotated({ 'server-snippet': text, 'use-regex': true }, { paths: ['/', '/a'] });
    assert.deepEqual(world.routes(), ['/admin* [deny all] -> 404', '~^/a -> app', '/* -> app']);
  });

  it('closes only the location that cannot be translated', () => {
    assert.deepEqual(annotated({ 'server-snippet': 'location /x { auth_basic Staff; }' }).routes(), [
      '/x* -> 503',
      '/* -> app',
    ]);
  });
});

it('an auth-snippet may exempt requests', () => {
  const world = annotated({
    'auth-url': 'http://gate.test/',
    'auth-snippet': 'if ($request_uri = /health) { return 200; }',
  });
  assert.deepEqual(world.routes(), ['/* if uri=/health -> app', '/* [ask http://gate.test/] -> app']);
});

it('what is ignored is told', () => {
  const world = snippet('tcp_nodelay on;\nproxy_cache pages;');
  assert.deepEqual(world.routes(), ['/* -> app']);
  assert.deepEqual(world.messages(), [
    '"tcp_nodelay" at line 1 changes nothing here, and is left out.',
    'The snippet has "proxy_cache" at line 2, which cannot be translated. It is ignored.',
  ]);
});

describe('a snippet that grows without bound is refused', () => {
  const tests = (count: number) =>
    Array.from({ length: count }, (_, at) => `if ($http_h${at} = 1) { set $v 1; }`).join('');
  const paths = Array.from({ length: 200 }, (_, at) => `/${at}`);
  const CASES = {
    'comes to more than 12000 bytes': () => snippet(`set $a x;${'set $a $a$a;'.repeat(60)}`),
    'makes more than 64 cases': () => snippet(tests(7)),
    'exceeds the limit for one host': () => annotated({ 'server-snippet': tests(6) }, { paths }),
  };
  for (const [message, build] of Object.entries(CASES)) {
    it(message, () => {
      const world = build();
      assert.deepEqual(world.routes(), ['/* -> 503']);
      assert.match(world.messages().join(), new RegExp(message));
    });
  }
});
