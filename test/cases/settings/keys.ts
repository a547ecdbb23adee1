// Each of these runs alone, so each packs several keys of the ConfigMap.
import {
  ask,
  at,
  CERTIFICATE,
  configMap,
  GATE,
  GATE_URL,
  redirect,
  refused,
  SERVED,
  type ShortCases,
  serving,
  TICKET,
  users,
} from '../short.ts';

const accepting = (encodings: string, bytes = 3000) => ({
  headers: { 'accept-encoding': encodings },
  headerBytes: { 'x-pad': bytes },
});
const encoded = (encoding: string | null) => ({ ...SERVED, headers: { 'content-encoding': encoding } });

export const settings: ShortCases = {
  'redirect-defaults': serving(
    [at('/'), at('/plain'), at('/folder/', { 'force-ssl-redirect': false })],
    [
      ask('/a/', redirect(301, 'https://$HOST/a/')),
      ask('/plain', SERVED),
      ask('/folder', { ...SERVED, path: '/folder' }),
    ],
    {
      config: {
        'force-ssl-redirect': true,
        'http-redirect-code': 301,
        'preserve-trailing-slash': true,
        'no-tls-redirect-locations': '/plain',
        'trailing-slash-redirect': false,
      },
    },
  ),

  'backend-defaults': serving(
    [at('/', { 'default-backend': 'pages' })],
    [
      ask('/', { status: 502, asked: { app: { count: 2 } } }, { method: 'POST', headers: { 'x-echo-status': 502 } }),
      ask('/', { backend: 'pages', saw: { 'x-code': 404 } }, { headers: { 'x-echo-status': 404 } }),
      ask('/', { saw: { 'content-length': 500 } }, { method: 'POST', bodyBytes: 500, chunked: true }),
      ask('/', refused(504), { headers: { 'x-echo-delay-ms': 5000 } }),
    ],
    {
      backends: { app: { headerBytes: { 'x-token': 70_000 } }, pages: {} },
      config: {
        'proxy-next-upstream': 'http_502',
        'proxy-next-upstream-tries': 2,
        'retry-non-idempotent': true,
        'custom-http-errors': 404,
        'proxy-request-buffering': 'on',
        'proxy-buffer-size': '128k',
        'proxy-read-timeout': 1,
        'service-upstream': true,
      },
    },
  ),

  'real-address': serving(
    [at('/')],
    [
      ask(
        '/',
        { saw: { 'x-real-ip': '192.0.2.7', 'x-forwarded-proto': 'http' } },
        { from: '10.200.8.1', headers: { 'cf-connecting-ip': '192.0.2.7', 'x-forwarded-proto': 'https' } },
      ),
      ask('/', { saw: { 'x-real-ip': '10.200.0.1' } }, { headers: { 'cf-connecting-ip': '192.0.2.7' } }),
      ask('/', refused(403), { from: '10.200.8.1', headers: { 'cf-connecting-ip': '198.51.100.1' } }),
    ],
    {
      config: {
        'enable-real-ip': true,
        'forwarded-for-header': 'CF-Connecting-IP',
        'proxy-real-ip-cidr': '10.200.8.0/24',
        'denylist-source-range': '198.51.100.0/24',
      },
    },
  ),

  'blocks-and-policy': serving(
    [
      at('/', { 'allowlist-source-range': '10.200.0.0/16' }),
      at('/word', { 'upstream-vhost': 'forbidden.test' }),
      at('/shared', { 'auth-type': 'basic', 'auth-secret': '$NS-b/users' }),
    ],
    [
      ask('/', SERVED, { headers: { 'user-agent': 'curl', referer: 'https://friend.test/' } }),
      ask('/', refused(403), { from: '10.200.66.1' }),
      ask('/', refused(403), { headers: { 'user-agent': 'A-BadBot/1' } }),
      ask('/', refused(403), { headers: { referer: 'https://spam.test/' } }),
      ask('/word', refused(503)),
      ask('/shared', SERVED, { login: 'ada:secret' }),
    ],
    {
      objects: [users('$NS-b')],
      config: {
        'block-cidrs': '10.200.66.0/24',
        'block-user-agents': '~*badbot',
        'block-referers': 'https://spam.test/',
        'annotation-value-word-blocklist': 'forbidden',
        'allow-cross-namespace-resources': true,
      },
    },
  ),

  'global-auth-options': serving(
    [at('/'), at('/open')],
    [
      ask('/a', redirect(302, 'https://login.test/?back=http://$HOST%2Fa')),
      ask(
        '/a',
        { ...SERVED, asked: { gate: { method: 'POST', saw: { 'x-site': '$HOST' } } } },
        { headers: { cookie: 'ticket=good; first' }, once: true },
      ),
      ask('/a', { ...SERVED, asked: { gate: { count: 0 } } }, { ...TICKET, times: 10, once: true }),
      ask('/open', { ...SERVED, asked: { gate: null } }),
    ],
    {
      backends: { app: {}, gate: GATE },
      config: {
        'global-auth-url': GATE_URL,
        'global-auth-method': 'POST',
        'global-auth-signin': 'https://login.test/',
        'global-auth-signin-redirect-param': 'back',
        'global-auth-snippet': 'proxy_set_header X-Site $host;',
        'global-auth-cache-key': '$http_cookie',
        'no-auth-locations': '/open',
      },
    },
  ),

  'global-snippets': serving(
    [at('/')],
    [ask('/', { ...SERVED, saw: { 'x-location': '$NS' }, headers: { 'x-http': 1 } }), ask('/metrics', refused(403))],
    {
      config: {
        'main-snippet': 'pcre_jit on;',
        'http-snippet': 'more_set_headers "X-Http: 1";',
        'server-snippet': 'location /metrics { deny all; }',
        'location-snippet': 'proxy_set_header X-Location $namespace;',
      },
    },
  ),

  'header-handling': serving(
    [at('/')],
    [
      ask(
        '/a?b=1',
        {
          saw: { 'a.b': 1, 'x-request-id': null, 'x-original-uri': '/a?b=1' },
          headers: { server: 'steam', 'x-served': '200 by $NS' },
        },
        { headers: { 'a.b': 1 } },
      ),
      ask('/', { status: 200 }, { headerBytes: { 'x-large': 90_000 } }),
    ],
    {
      backends: { app: { headers: { server: 'steam' } } },
      objects: [configMap('added', { 'X-Served': '$status by $namespace' })],
      config: {
        'allow-backend-server-header': true,
        'ignore-invalid-headers': false,
        'generate-request-id': false,
        'proxy-add-original-uri-header': true,
        'large-client-header-buffers': '4 32k',
        'add-headers': '$NS/added',
      },
    },
  ),

  compression: serving(
    [at('/')],
    [
      ask('/', encoded('br'), accepting('gzip, br')),
      ask('/', encoded('gzip'), accepting('gzip')),
      ask('/', encoded('gzip'), accepting('gzip, br;q=0.5', 10)),
      ask('/', encoded(null), accepting('br', 10)),
      ask('/', encoded(null), { headers: { 'accept-encoding': 'gzip', 'user-agent': 'An OldBox/1' } }),
      ask('/', encoded('gzip'), { headers: { 'accept-encoding': 'gzip', 'user-agent': 'NewBox/1' } }),
      ask('/', { status: 101 }, { ...accepting('gzip, br'), websocket: true }),
    ],
    {
      backends: { app: { headers: { 'content-type': 'application/x-report' } } },
      config: {
        'use-gzip': true,
        'gzip-level': 9,
        'gzip-disable': 'oldbox/\\d',
        'gzip-types': '*',
        'enable-brotli': true,
        'brotli-level': 1,
        'brotli-min-length': 2000,
        'brotli-types': 'application/x-report',
      },
    },
  ),

  'log-format': serving(
    [at('/')],
    [
      ask(
        '/a?b=1',
        {
          log: '^\\{"host":"$HOST","uri":"/a","args":"b=1","status":200,"agent":"say \\\\"hi\\\\"","none":"","ingress":"$NS/root"\\}$',
        },
        { headers: { 'user-agent': 'say "hi"' } },
      ),
      ask('/skipped', { status: 200, noLog: '/skipped' }),
      ask('http://unknown.$HOST/', { log: '"host":"unknown.$HOST".*"status":404' }),
      { config: { 'disable-access-log': true } },
      ask('/unlogged', SERVED),
      { config: {} },
      { expect: { noLog: '/unlogged' } },
    ],
    {
      config: {
        'log-format-upstream':
          '{"host":"$host","uri":"$uri","args":"$args","status":$status,"agent":"$http_user_agent","none":"$http_x_none","ingress":"$namespace/$ingress_name"}',
        'log-format-escape-json': true,
        'skip-access-log-urls': '/skipped',
        'enable-access-log-for-default-backend': true,
      },
    },
  ),

  'unknown-names': serving(
    [at('/', {}, { tls: 'cert' })],
    [ask('https://unknown.$HOST/', { status: 'none' }), ask('https://$HOST/', { ...SERVED, cert: 'cert' })],
    { ...CERTIFICATE, config: { 'ssl-reject-handshake': true } },
  ),
};
