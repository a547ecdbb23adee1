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
  geo $http_x_peer $family { default other; 0.0.0.0/0 four; 10.0.0.0/8 ten; ::/96 low; 1::/16 one; }
  map $http_x_site $site { hostnames; default none; shop.test shop; *.shop.test part; www.* web; ~^(?<first>\w+)\.org$ $first; }
  map $uri $page { default none; /exact exact; ~\.php$ php; }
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

/** What `$family` is for each. A value that is no address counts as 255.255.255.255. */
const ODD_ADDRESSES = {
  '': 'four',
  junk: 'four',
  '10.0.0.1, 10.0.0.2': 'four',
  '10.0.0.1:80': 'four',
  '10.0.0.256': 'four',
  '[1::1]': 'four',
  '1::2::3': 'four',
  '1:2:3:4:5:6:7::': 'four',
  '1:2:3:4:5:6:7:': 'four',
  '0010.0..1': 'ten',
  '::FFFF:10.0.0.1': 'ten',
  '0:0:0:0:0:ffff:a00:1': 'ten',
  '::10.0.0.1': 'low',
  '::': 'low',
  '1::10.0.0.1': 'one',
  ':1::2:': 'one',
  '2::': 'other',
};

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
  'map-final-dot': {
    location: 'proxy_set_header X-Site $site;',
    steps: Object.entries({
      'shop.test.': 'shop',
      'a.shop.test.': 'part',
      'www.a.': 'web',
      'www.': 'none',
      'docs.org.': 'docs',
      'shop.test..': 'none',
    }).map(([name, site]) => [{ headers: { 'x-site': name } }, { saw: { 'x-site': site } }]),
  },
  'geo-odd-values': {
    location: 'proxy_set_header X-Peer $family;',
    steps: Object.entries(ODD_ADDRESSES).map(([address, family]) => [
      { headers: { 'x-peer': address } },
      { saw: { 'x-peer': family } },
    ]),
  },
  'line-breaks': {
    server: String.raw`location ~ \.cgi$ { deny all; } location ~ (?m)^secret$ { deny all; }`,
    location: String.raw`
      if ($uri ~ \.bak$) { return 403; }
      if ($uri !~ "^[^<>]*$") { return 400; }
      rewrite ^/cut/(.*) /$1 break;
      rewrite ^/whole/(.*)$ /$1 break;`,
    steps: [
      ['/a.cgi%0a', 403],
      ['/a.cgi%0a%0a', 200],
      ['/a%0Asecret%0Ab', 403],
      ['/a.bak%0A?b', 403],
      ['/a%3cb', 400],
      ['/cut/a%20b%0Ac', { path: '/a%20b' }],
      ['/whole/a%0A', { path: '/a' }],
      ['/whole/a%0Ab', { path: '/whole/a%0Ab' }],
    ],
  },
  'map-line-breaks': {
    location: 'proxy_set_header X-Page $page;',
    steps: [
      ['/a.php%0a', { saw: { 'x-page': 'php' } }],
      ['/exact%0a', { saw: { 'x-page': 'none' } }],
    ],
  },
  underscores: {
    server: 'underscores_in_headers on; if ($http_x_bad_bot = 1) { return 403; }',
    location: 'if ($http_api_key = "") { return 401; } proxy_set_header X-Key $http_api_key;',
    steps: [
      ['/', 401],
      [{ headers: { api_key: 'a' } }, { saw: { 'x-key': 'a' } }],
      [{ headers: { 'api-key': 'b' } }, { saw: { 'x-key': 'b' } }],
      [{ headers: { 'api-key': 'b', 'X_Bad-Bot': '1' } }, 403],
    ],
  },
  'any-case': {
    location: 'if ($arg_debug) { return 403; } if ($cookie_role = guest) { return 401; } proxy_set_header X-A $arg_a;',
    steps: [
      ['/?DeBug=1', 403],
      ['/?debug&debug=1', 403],
      ['/?debug=0&debug=1', 200],
      ['/?nodebug=1&A=b', { saw: { 'x-a': 'b' } }],
      [{ headers: { cookie: 'a=b; ROLE = guest' } }, 401],
      [{ headers: { cookie: 'role=staff; role=guest' } }, 200],
    ],
  },
  'odd-bytes': {
    location: 'if ($http_user_agent ~ ^bad.*bot$) { return 403; } if ($http_x_id ~ [^a-z]) { return 400; }',
    steps: [
      [agent('bad\xffbot'), 403],
      [{ headers: { 'x-id': 'a\xff' } }, 400],
      [{ headers: { 'x-id': 'a', 'user-agent': 'good\xffbot' } }, 200],
    ],
  },
  'uri-as-sent': {
    location: 'if ($request_uri ~ [<>]|/admin) { return 403; } if ($request_uri !~ ^/open) { return 401; }',
    steps: [
      ['/open/a<b', 403],
      ['/open/admin/../a', 403],
      ['/closed/../open', 401],
      ['/open/a%20b', 200],
    ],
  },
  'no-underscores': {
    location: 'if ($http_api_key = "") { return 401; }',
    steps: [[{ headers: { api_key: 'a' } }, 401]],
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
