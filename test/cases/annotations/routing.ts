import { ask, at, CERTIFICATE, redirect, refused, SERVED, type ShortCases, serving } from '../short.ts';

const snippet = (text: string) => ({ 'configuration-snippet': text });

export const routing: ShortCases = {
  'redirect-forms': serving(
    [
      at('/slash', { 'preserve-trailing-slash': true }, { tls: 'cert' }),
      at('/port', { 'use-port-in-redirects': true }),
      at('/relative/', { 'relative-redirects': true }),
      at('/away', { 'temporal-redirect': 'https://new.test$request_uri', 'temporal-redirect-code': 307 }),
      at('/url', { 'rewrite-target': '/url', 'ssl-redirect': false }),
    ],
    [
      ask('/slash/', redirect(308, 'https://$HOST/slash/')),
      ask('/port/', redirect(308, 'https://$HOST:18443/port')),
      ask('/relative?a=1', redirect(301, '/relative/?a=1')),
      ask('/away/x?a=1', redirect(307, 'https://new.test/away/x?a=1')),
      ask('/url/kept', { path: '/url/kept' }),
    ],
    CERTIFICATE,
  ),

  'rewrite-forms': serving(
    [
      at(
        '/',
        { 'rewrite-target': 'https://new.test/$1' },
        { name: 'url', paths: [{ path: '/moved/(.*)', type: 'ImplementationSpecific' }] },
      ),
      at(
        '/',
        { 'rewrite-target': '/$1' },
        { name: 'look', paths: [{ path: '/site/((?!api).*)', type: 'ImplementationSpecific' }] },
      ),
      at(
        '/',
        { 'rewrite-target': '$2' },
        { name: 'bare', paths: [{ path: '/bare(/x)?(.*)', type: 'ImplementationSpecific' }] },
      ),
      at(
        '/',
        { 'rewrite-target': '/$1' },
        { name: 'space', paths: [{ path: '/files/([\\w ]+)$', type: 'ImplementationSpecific' }] },
      ),
    ],
    [
      ask('/moved/a?b=1', redirect(302, 'https://new.test/a?b=1')),
      ask('/site/home?b=1', { path: '/home?b=1' }),
      ask('/site/api', refused(404)),
      ask('/bare/y?b=1', { path: '/y?b=1' }),
      ask('/files/a%20b', { path: '/a%20b' }),
    ],
  ),

  'pattern-aliases': serving(
    [at('/', { 'server-alias': '*.deep.$HOST, ~^n\\d{1,2}-pattern-aliases' })],
    [
      ask('http://a.b.deep.$HOST/', SERVED),
      ask('http://N12-$HOST:8080/', SERVED),
      ask('http://n123-$HOST/', refused(404)),
    ],
  ),

  'snippet-tests': serving(
    [
      at('/method', snippet('limit_except GET { deny all; }')),
      at('/cookie', snippet('if ($cookie_id = "") { return 401; }')),
      at('/query', snippet('if ($arg_debug ~* ^on$) { return 403 "no $arg_debug"; }')),
      at(
        '/both',
        snippet(
          'if ($http_x_a) { set $t A; } if ($remote_addr != 10.200.0.1) { set $t "$t-B"; } if ($t = A-B) { return 418; }',
        ),
      ),
      at('/uri', snippet('if ($request_uri ~ ^/uri/admin) { return 403; }')),
      at('/robots.txt', snippet('return 200 "Disallow: /";')),
      at('/drop', snippet('return 444;')),
      at('/text', snippet(`default_type text/plain; return 200 "100% ${'x'.repeat(5000)}";`)),
    ],
    [
      ask('/method', SERVED),
      ask('/method', refused(403), { method: 'DELETE' }),
      ask('/cookie', refused(401)),
      ask('/cookie', SERVED, { headers: { cookie: 'a=1; id=7' } }),
      ask('/query?a=1&debug=ON', { status: 403, body: 'no ON' }),
      ask('/query?debug=off', SERVED),
      ask('/both', SERVED, { headers: { 'x-a': 1 } }),
      ask('/both', refused(418), { headers: { 'x-a': 1 }, from: '10.200.0.2' }),
      ask('/uri/x/../%61dmin', refused(403)),
      ask('/robots.txt', { status: 200, headers: { 'content-type': 'text/plain' } }),
      ask('/drop', { status: ['none', 444] }),
      ask('/text', { status: 200, body: '~^100% x{5000}$', headers: { 'content-type': 'text/plain' } }),
    ],
  ),

  'snippet-rewrites': serving(
    [
      at('/break', snippet('rewrite ^/break/(.*) /v2/$1 break;')),
      at('/last', snippet('rewrite ^/last/(.*) /other/$1?from=last last;')),
      at('/slash', snippet('rewrite ^(/slash)$ $1/ permanent;')),
      at('/other', {}, { service: 'other' }),
    ],
    [
      ask('/break/a%20b?c=1', { backend: 'app', path: '/v2/a%20b?c=1' }),
      ask('/last/a?c=1', { backend: 'other', path: '/other/a?from=last&c=1' }),
      ask('/slash?c=1', redirect(301, 'http://$HOST/slash/?c=1')),
    ],
    { backends: { app: {}, other: {} } },
  ),
};
