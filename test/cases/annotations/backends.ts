import { ask, at, canary, refused, SERVED, type ShortCases, serving } from '../short.ts';

const KEEP = { cookies: 'keep' } as const;
const FAIL = { headers: { 'x-echo-status': 503 } };
const SLOW = { headers: { 'x-echo-delay-ms': 5000 } };
const OLD_BROWSER = { headers: { 'user-agent': 'Mozilla/5.0 (X11; Linux x86_64) Chrome/60.0.3112.90 Safari/537.36' } };

const attempts = (status: number, count: number) => ({ status, asked: { app: { count } } });
const cookie = (pattern: string) => ({ status: 200, headers: { 'set-cookie': `~${pattern}` } });

export const backends: ShortCases = {
  'hash-subset': serving(
    [
      at('/', {
        'upstream-hash-by': '$request_uri',
        'upstream-hash-by-subset': true,
        'upstream-hash-by-subset-size': 4,
      }),
    ],
    ['/one', '/two'].map((path) => ask(path, { status: 200, pods: 4 }, { times: 12 })),
    { backends: { app: { pods: 30 } } },
  ),

  'persistent-affinity': serving(
    [at('/', { affinity: 'cookie', 'affinity-mode': 'persistent' })],
    [
      ask('/', { ...cookie('^INGRESSCOOKIE='), pods: 1 }),
      { scale: { app: 12 } },
      ask('/', { pods: [2, 3, 4, 5, 6] }, { times: 6, headers: { cookie: 'INGRESSCOOKIE=from.ingress.nginx|abc' } }),
      ask('/', { pods: 1, headers: { 'set-cookie': null } }, { ...KEEP, times: 10 }),
      { scale: { app: 40 } },
      ask('/', { pods: 1, headers: { 'set-cookie': null } }, { ...KEEP, times: 10 }),
    ],
  ),

  'affinity-cookie': serving(
    [
      at('/', {
        affinity: 'cookie',
        'session-cookie-domain': '.example.test',
        'session-cookie-expires': 3600,
        'session-cookie-samesite': 'None',
        'session-cookie-conditional-samesite-none': true,
      }),
    ],
    [
      ask(
        '/',
        cookie('^(?=.*; Domain=\\.example\\.test)(?=.*; Expires=\\w{3}, .* GMT)(?=.*; SameSite=None)(?!.*Secure)'),
      ),
      ask('https://$HOST/', cookie('^(?!.*SameSite)(?=.*; Secure)'), OLD_BROWSER),
    ],
  ),

  'change-on-failure': serving(
    [
      at('/', {
        affinity: 'cookie',
        'session-cookie-change-on-failure': true,
        'proxy-next-upstream': 'http_503',
        'proxy-next-upstream-tries': 2,
      }),
    ],
    [
      ask('/', cookie('^INGRESSCOOKIE=')),
      ask('/', { status: 200, headers: { 'set-cookie': null } }, KEEP),
      ask('/', { status: 503, headers: { 'set-cookie': '~^INGRESSCOOKIE=' } }, { ...KEEP, ...FAIL }),
    ],
    { backends: { app: { pods: 2 } } },
  ),

  'legacy-canary-affinity': serving(
    [at('/', { affinity: 'cookie' }), canary({ 'canary-weight': 50, 'affinity-canary-behavior': 'legacy' })],
    [ask('/', { share: { next: [0.15, 0.85] } }, { ...KEEP, times: 40 })],
    { backends: { app: {}, next: {} } },
  ),

  retries: serving(
    [
      at('/default'),
      at('/status', { 'proxy-next-upstream': 'error http_503', 'proxy-next-upstream-tries': 4 }),
      at('/post', { 'proxy-next-upstream': 'http_503 non_idempotent' }),
      at('/off', { 'proxy-next-upstream': 'off http_503' }),
    ],
    [
      ask('/default', attempts(503, 1), FAIL),
      ask('/status', attempts(503, 4), FAIL),
      ask('/status', attempts(503, 1), { ...FAIL, method: 'POST', bodyBytes: 10 }),
      ask('/post', { ...attempts(503, 3), bodyBytes: 10 }, { ...FAIL, method: 'POST', bodyBytes: 10 }),
      ask('/off', attempts(503, 1), FAIL),
    ],
    { backends: { app: { pods: 2 } } },
  ),

  'retry-deadline': serving(
    [at('/', { 'proxy-read-timeout': 1, 'proxy-next-upstream-tries': 5, 'proxy-next-upstream-timeout': 2 })],
    [ask('/', SERVED), ask('/', attempts(504, 2), SLOW)],
  ),

  'request-buffering': serving(
    [
      at('/on', { 'proxy-request-buffering': 'on', 'proxy-http-version': '1.1' }),
      at('/off', { 'proxy-request-buffering': 'off' }),
    ],
    [
      ask(
        '/on',
        { bodyBytes: 90_000, saw: { 'content-length': 90_000 } },
        { method: 'POST', bodyBytes: 90_000, chunked: true },
      ),
      ask('/on', { status: 101 }, { websocket: true }),
      ask(
        '/off',
        { bodyBytes: 90_000, saw: { 'content-length': null } },
        { method: 'POST', bodyBytes: 90_000, chunked: true },
      ),
    ],
  ),

  'auto-http': serving(
    [at('/', { 'backend-protocol': 'AUTO_HTTP' })],
    [ask('https://$HOST/', SERVED), ask('/', { status: [502, 503], backend: null })],
    { backends: { app: { protocol: 'https' } } },
  ),

  'own-errors-only': serving(
    [
      at('/', {
        'custom-http-errors': '413,503,504',
        'default-backend': 'pages',
        'disable-proxy-intercept-errors': true,
        'proxy-body-size': '1k',
        'proxy-read-timeout': 1,
      }),
    ],
    [
      ask('/', { status: 503, backend: 'app' }, FAIL),
      ask('/', { backend: 'pages', saw: { 'x-code': 504 } }, { ...SLOW, method: 'POST', bodyBytes: 500 }),
      ask('/', refused(413), { method: 'POST', bodyBytes: 2000 }),
    ],
    { backends: { app: {}, pages: {} } },
  ),

  'mirror-without-body': serving(
    [at('/', { 'mirror-target': 'http://copy.$NS.svc.cluster.local$request_uri', 'mirror-request-body': 'off' })],
    // The delay gives the copy time to arrive.
    [
      ask(
        '/a?b=1',
        { bodyBytes: 300, asked: { copy: { path: '/a?b=1', method: 'POST', bodyBytes: 0 } } },
        { method: 'POST', bodyBytes: 300, headers: { 'x-echo-delay-ms': 200 } },
      ),
    ],
    { backends: { app: {}, copy: {} } },
  ),

  'access-log': serving(
    [at('/'), canary({ 'canary-by-header': 'X-Try' }), at('/quiet', { 'enable-access-log': false })],
    [
      ask('/loud/$NS', {
        log: '^10\\.200\\.0\\.1 - - \\[.+\\] "GET /loud/$NS HTTP/1\\.1" 200 \\d+ "-" "-" \\d+ \\d+\\.\\d{3} \\[$NS-app-80\\] \\[\\] [\\d.]+:8080 \\d+ \\d+\\.\\d{3} 200 \\S+$',
      }),
      ask('/', { log: '\\[$NS-app-80\\] \\[$NS-next-80\\]' }, { headers: { 'x-try': 'always' } }),
      ask('/quiet/$NS', { status: 200, noLog: '/quiet/$NS' }),
    ],
    { backends: { app: {}, next: {} } },
  ),

  'rate-burst': serving(
    [
      at('/second', { 'limit-rps': 1, 'limit-burst-multiplier': 1 }),
      at('/minute', { 'limit-rpm': 1, 'limit-burst-multiplier': 3, 'limit-allowlist': '10.200.7.0/24' }),
    ],
    [
      ask('/second', { statusShare: { 503: [0.1, 1] } }, { times: 10 }),
      ask('/minute', SERVED, { times: 10, from: '10.200.7.1' }),
      ask('/minute', SERVED, { times: 4, once: true }),
      ask('/minute', refused(503)),
    ],
  ),
};
