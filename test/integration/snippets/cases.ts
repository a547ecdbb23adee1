// Snippets, and what nginx answers with them.

export interface Expected {
  status?: number;
  /** What the backend got. */
  path?: string;
  saw?: Record<string, string | undefined>;
  headers?: Record<string, string | RegExp | undefined>;
  body?: string;
}

export interface Asked {
  path?: string;
  method?: string;
  from?: string;
  headers?: Record<string, string>;
  /** What the backend is to answer with. Each piece of the body is written by itself. */
  answer?: { status?: number; headers?: Record<string, string | string[]>; pieces?: string[]; times?: number };
}

export interface SnippetCase {
  server?: string;
  location?: string;
  steps: [Asked | string, Expected | number][];
}

/** `BACKEND` stands for the backend's address and port. */
export const HTTP_SNIPPET = String.raw`
  map $http_user_agent $is_bot { default 0; ~*(crawl|spider) 1; ~^curl 1; Fetcher 1; "" 2; }
  map $uri $moved { /old /new; ~^/blog/(?<post>\d+)$ /posts/$post; }
  map $http_origin $allowed_origin { hostnames; .shop.test $http_origin; evil.shop.test ""; }
  map $cookie_tier $tier { default basic; gold premium; ~^$ never; }
  geo $office { default 0; 127.0.1.0/25 1; 127.0.1.64/27 0; ::1 1; }
  geo $http_x_peer $peer { default out; 2001:db8::/33 in; 10.0.0.0/7 in; }
  map "$office:$request_method" $may { default 0; ~^1: 1; ~:GET$ 1; }
  map $office $limited { 1 ""; 0 $binary_remote_addr; }
  limit_req_zone $limited zone=slow:1m rate=1r/m;
  upstream pool { server BACKEND; }`;

const agent = (name: string): Asked => ({ headers: { 'user-agent': name } });
const referer = (url: string): Asked => ({ headers: { referer: url } });
const answering = (headers: Record<string, string | string[]>, status = 200): Asked => ({
  answer: { headers, status },
});
const html = (pieces: string[], times = 1): Asked => ({
  answer: { headers: { 'content-type': 'text/html' }, pieces, times },
});
const TAKES_GZIP: Asked = { headers: { 'accept-encoding': 'gzip' } };
const [OFFICE, GUEST] = ['127.0.1.1', '127.0.1.70'];

export const CASES: Record<string, SnippetCase> = {
  'dot-files': {
    server: String.raw`location ~ /\.(?!well-known) { deny all; }`,
    steps: [
      ['/a/.env', 403],
      ['/%2ewell', 403],
      ['/.well-known/.git', 403],
      ['/.well-known/a', 200],
    ],
  },
  map: {
    location: 'if ($is_bot = 1) { return 403; } proxy_set_header X-Kind $is_bot/$tier;',
    steps: [
      [agent('A Spider'), 403],
      [agent('fetcher'), 403],
      [agent('not curl'), { saw: { 'x-kind': '0/basic' } }],
      [{ headers: { cookie: 'tier=Gold' } }, { saw: { 'x-kind': '2/premium' } }],
    ],
  },
  'map-groups': {
    server: 'if ($moved) { return 301 https://b.test$moved; }',
    steps: [
      ['/old', { headers: { location: 'https://b.test/new' } }],
      ['/blog/12', { headers: { location: 'https://b.test/posts/12' } }],
      ['/blog/x', 200],
    ],
  },
  'map-hostnames': {
    location: 'add_header X-Origin $allowed_origin;',
    steps: [
      [{ headers: { origin: 'a.shop.test' } }, { headers: { 'x-origin': 'a.shop.test' } }],
      [{ headers: { origin: 'evil.shop.test' } }, { headers: { 'x-origin': undefined } }],
      [{ headers: { origin: 'ashop.test' } }, { headers: { 'x-origin': undefined } }],
    ],
  },
  geo: {
    location: 'if ($may = 0) { return 403; } proxy_set_header X-Peer $peer;',
    steps: [
      [{ method: 'DELETE', from: OFFICE }, 200],
      [{ method: 'DELETE', from: GUEST }, 403],
      [{ method: 'DELETE', from: '127.0.1.128', headers: { 'x-portico-tested': '1' } }, 403],
      ...Object.entries({
        '2001:DB8:7fff::1': 'in',
        '2001:db8:8000::': 'out',
        '11.2.3.4': 'in',
        '12.0.0.1': 'out',
        x: 'out',
      }).map(([address, side]): [Asked, Expected] => [
        { from: GUEST, headers: { 'x-peer': address } },
        { saw: { 'x-peer': side } },
      ]),
    ],
  },
  referers: {
    server: String.raw`valid_referers none server_names *.shop.test docs.test/guide ~\.search\.;`,
    location: 'if ($invalid_referer) { return 403; }',
    steps: [
      ['/', 200],
      [referer('http://referers.test:8080/a'), 200],
      [referer('https://A.shop.test'), 200],
      [referer('https://shop.test/'), 403],
      [referer('https://evil.test/a.shop.test'), 403],
      [referer('https://docs.test/guide/1'), 200],
      [referer('https://docs.test/other'), 403],
      [referer('https://www.search.example/'), 200],
      [referer('android-app://a.shop.test/'), 403],
    ],
  },
  variables: {
    location: `set $both $request_method$uri; if ($both = DELETE/all) { return 405; }
      if ($remote_user = eve) { return 403; } if ($https) { return 418; }
      if ($server_protocol != HTTP/1.1) { return 505; } proxy_set_header X-Up $connection_upgrade;`,
    steps: [
      [{ method: 'DELETE', path: '/x/../%61ll' }, 405],
      [{ headers: { authorization: `Basic ${btoa('eve:x')}` } }, 403],
      ['/all', { status: 200, saw: { 'x-up': undefined } }],
    ],
  },
  'path-and-query': {
    location: 'set $all "$uri?$args"; if ($all ~ "^/a b\\?c=%7E") { return 403; } if ($all = "/?d") { return 410; }',
    steps: [
      ['/a%20b?c=%7E', 403],
      ['/?d', 410],
      ['/a%20b?c=d', 200],
    ],
  },
  'last-if': {
    location: 'if ($arg_a) { add_header X-A 1; proxy_pass http://pool; } if ($arg_b) { more_set_headers "X-B: 1"; }',
    steps: [
      ['/?a=1', { headers: { 'x-a': '1' } }],
      ['/?a=1&b=1', { headers: { 'x-a': undefined, 'x-b': '1' } }],
    ],
  },
  order: {
    server: `location /hidden { rewrite ^ /x break; internal; location /hidden/a { proxy_pass http://pool; } proxy_pass http://pool; }
      location /read { rewrite ^ /x break; limit_except GET { deny all; } proxy_pass http://pool; }`,
    location: `location /a { proxy_pass http://pool; } location /a/admin { deny all; } location ~ php$ { return 410; }
      location ^~ /b { proxy_pass http://pool; } location = /a/admin/ok { proxy_pass http://pool; }`,
    steps: [
      ['/hidden', 404],
      ['/hidden/a', 404],
      [{ method: 'DELETE', path: '/read' }, 403],
      ['/read', { path: '/x' }],
      ['/a/admin', 403],
      ['/a/admin/ok', 200],
      ['/a/php', 410],
      ['/b/php', 200],
    ],
  },
  'limit-req': {
    location: 'limit_req zone=slow burst=1 nodelay;',
    steps: [
      ...[200, 200, 503].map((status): [Asked, number] => [{ from: GUEST }, status]),
      ...[200, 200, 200].map((status): [Asked, number] => [{ from: OFFICE }, status]),
    ],
  },
  'proxy-pass': {
    server: `proxy_set_header X-Server s;
      location /files/ { proxy_pass http://BACKEND/store/; }
      location /whole { proxy_set_header Host whole.test; proxy_pass http://pool; }
      location = /one { proxy_pass http://BACKEND/only; }
      location ~ ^/user/(\\w+) { set $to BACKEND; proxy_pass http://$to/u/$1; }
      location /cut/ { rewrite ^/cut(.*) $1 break; proxy_pass http://BACKEND/unused/; }
      location /private/ { deny all; proxy_pass http://BACKEND; }`,
    steps: [
      ['/files/a%20b?c=d', { path: '/store/a%20b?c=d', saw: { host: 'BACKEND', 'x-server': 's' } }],
      ['/whole//x?y', { path: '/whole//x?y', saw: { host: 'whole.test', 'x-server': undefined } }],
      ['/one?a', { path: '/only?a' }],
      ['/user/ada/x?y', { path: '/u/ada' }],
      ['/cut/x?y', { path: '/x?y' }],
      ['/files/../private/a', 403],
      [
        { path: '/files/a', ...answering({ location: 'http://BACKEND/store/b' }, 302) },
        { headers: { location: 'http://proxy-pass.test/files/b' } },
      ],
    ],
  },
  'pass-in-if': {
    location: 'if ($http_x_beta) { proxy_pass http://pool; add_header X-Beta 1; }',
    steps: [
      [
        { path: '/a?b', headers: { 'x-beta': 'y' } },
        { path: '/a?b', saw: { host: 'pass-in-if.test' } },
      ],
    ],
  },
  'try-files': {
    server: `location /none { try_files $uri =410; }
      location /named { try_files $uri @app; }
      location /private { deny all; try_files $uri /index.html; }
      location /loop { try_files $uri /loop/again; }
      location @app { proxy_pass http://pool; }`,
    location: 'try_files $uri $uri/ /index.html;',
    steps: [
      ['/a/b?c', { path: '/index.html' }],
      ['/?c', { path: '/?c' }],
      ['/none', 410],
      ['/named/a?b', { path: '/named/a?b' }],
      ['/private', 403],
      ['/loop', 500],
    ],
  },
  'rewrite-last': {
    location: `set $go 1; if ($uri ~ "/inner") { set $go 0; } if ($go) { rewrite ^(.*)$ /inner$uri last; }
      if ($http_x_loop) { rewrite ^ /inner$uri last; }`,
    steps: [
      ['/a?b', { path: '/inner/a?b' }],
      ['/inner/a', { path: '/inner/a' }],
      [{ headers: { 'x-loop': '1' } }, 500],
    ],
  },
  'set-args': {
    location: 'set $args "from=edge&$args";',
    steps: [['/a?b=1', { path: '/a?from=edge&b=1' }]],
  },
  'input-headers': {
    location: `more_clear_input_headers "X-Auth-*"; more_set_input_headers -r "X-Role: guest";
      more_set_input_headers -t text/plain "X-Plain: 1";`,
    steps: [
      [
        { headers: { 'X-Auth-User': 'a', 'x-other': 'b' } },
        { saw: { 'x-auth-user': undefined, 'x-other': 'b', 'x-role': undefined, 'x-plain': undefined } },
      ],
      [{ headers: { 'x-role': 'root', 'content-type': 'text/plain' } }, { saw: { 'x-role': 'guest', 'x-plain': '1' } }],
    ],
  },
  'more-headers': {
    location: `more_clear_headers "X-Debug-*"; more_set_headers "X-Debug-Kept: 1";
      more_set_headers -s "404 410" "X-Missing: $uri"; more_set_headers -t text/css "X-Style: 1";`,
    steps: [
      [
        answering({ 'x-debug-sql': 'a', 'content-type': 'text/css; charset=utf-8' }),
        { headers: { 'x-debug-sql': undefined, 'x-debug-kept': '1', 'x-missing': undefined, 'x-style': '1' } },
      ],
      [{ path: '/a', ...answering({}, 404) }, { headers: { 'x-missing': '/a', 'x-style': undefined } }],
    ],
  },
  expires: {
    server: 'expires 1h;',
    location: 'if ($arg_v = max) { expires max; } if ($arg_v = off) { expires off; }',
    steps: [
      ['/', { headers: { 'cache-control': 'max-age=3600', expires: /^\w{3}, \d\d \w{3} 20\d\d [\d:]{8} GMT$/ } }],
      ['/?v=max', { headers: { expires: 'Thu, 31 Dec 2037 23:55:55 GMT' } }],
      ['/?v=off', { headers: { 'cache-control': undefined, expires: undefined } }],
      [answering({}, 404), { headers: { expires: undefined } }],
    ],
  },
  charset: {
    server: 'charset utf-8; location /own { return 200 text; }',
    steps: [
      [answering({ 'content-type': 'text/plain' }), { headers: { 'content-type': 'text/plain; charset=utf-8' } }],
      [
        answering({ 'content-type': 'text/html; charset=koi8-r' }),
        { headers: { 'content-type': 'text/html; charset=koi8-r' } },
      ],
      [answering({ 'content-type': 'image/png' }), { headers: { 'content-type': 'image/png' } }],
      ['/own', { headers: { 'content-type': 'text/html; charset=utf-8' } }],
    ],
  },
  cookies: {
    location: `proxy_cookie_flags plain nosecure; proxy_cookie_flags ~^s httponly secure samesite=lax;
      proxy_cookie_path ~^/app/(.+)$ /$1; proxy_cookie_path / "/; Partitioned"; proxy_cookie_domain inner.test $host;`,
    steps: Object.entries({
      'sid=1; SameSite=None': 'sid=1; SameSite=Lax; Secure; HttpOnly',
      'Plain=1; secure; Domain=.INNER.test': 'Plain=1; Domain=.cookies.test',
      'other=1;Path=/app/a': 'other=1; Path=/a',
      'other=1; path=/': 'other=1; path=/; Partitioned',
      'other=1;a': 'other=1;a',
    }).map(([sent, got]) => [answering({ 'set-cookie': sent }), { headers: { 'set-cookie': got } }]),
  },
  redirects: {
    location: String.raw`proxy_redirect http://$http_host/ https://$host/; proxy_redirect ~^http://[^/]+:\d+(/.*)$ /app$1;`,
    steps: Object.entries({
      'http://redirects.test/a': 'https://redirects.test/a',
      'http://pod:8080/b': 'http://redirects.test/app/b',
      'http://other.test/': 'http://other.test/',
    }).map(([sent, got]) => [answering({ location: sent }, 302), { headers: { location: got } }]),
  },
  'sub-filter': {
    location: 'sub_filter "/static/" "/$arg_app/static/"; sub_filter "%d" "100%"; sub_filter_once off;',
    steps: [
      [
        { path: '/?app=a', ...html(['<a /STATIC/x> /sta', 'ti', 'c/y %d /stat']) },
        { body: '<a /a/static/x> /a/static/y 100% /stat' },
      ],
      [html(['x/static/y'], 300_000), { body: 'x//static/y'.repeat(300_000) }],
      [
        { answer: { headers: { 'content-type': 'text/html', 'content-length': '4', etag: '"1"' }, pieces: ['%d/s'] } },
        { body: '100%/s', headers: { etag: undefined } },
      ],
      [{ answer: { headers: { 'content-type': 'text/css' }, pieces: ['%d'] } }, { body: '%d' }],
      [{ method: 'HEAD', ...html([]) }, 200],
    ],
  },
  gzip: {
    server: 'gzip on; gzip_types text/css; sub_filter a b; sub_filter_once off;',
    location: 'if ($arg_plain) { gzip off; }',
    steps: [
      [
        { ...html(['a'], 100_000), ...TAKES_GZIP },
        { headers: { 'content-encoding': 'gzip' }, body: 'b'.repeat(100_000) },
      ],
      [{ ...html(['a'], 100), ...TAKES_GZIP, path: '/?plain=1' }, { headers: { 'content-encoding': undefined } }],
      [
        { ...answering({ 'content-type': 'text/plain' }), ...TAKES_GZIP },
        { headers: { 'content-encoding': undefined } },
      ],
    ],
  },
  'sub-filter-once': {
    server: 'sub_filter a b; sub_filter c d; location /own { return 200 aacc; }',
    steps: [
      [html(['aca', 'ca']), { body: 'bdaca' }],
      ['/own', { body: 'badc' }],
    ],
  },
};
