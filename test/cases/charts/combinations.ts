import {
  ask,
  at,
  CERTIFICATE,
  canary,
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

const UNDER_APP = { paths: [{ path: '/app(/|$)(.*)', type: 'ImplementationSpecific' }] };
const ORIGIN = { origin: 'https://shop.example.test' };
const ALLOWED = { 'access-control-allow-origin': ORIGIN.origin };

function oauth2Proxy(host: string, asked: string) {
  const guard = {
    'auth-url': 'https://$host/oauth2/auth',
    'auth-signin': 'https://$host/oauth2/start?rd=$escaped_request_uri',
    'auth-response-headers': 'X-User,Authorization',
  };
  return serving(
    [at('/', guard, { host, tls: 'cert' }), at('/oauth2', {}, { host, tls: 'cert', service: 'gate' })],
    [
      ask(`https://${asked}/a?b=1`, redirect(302, `https://${asked}/oauth2/start?rd=%2Fa%3Fb%3D1`)),
      ask(
        `https://${asked}/a`,
        {
          ...SERVED,
          saw: { 'x-user': 'ada', authorization: null },
          headers: { 'set-cookie': 'part0=a, part1=b' },
          asked: { gate: { path: '/oauth2/auth' } },
        },
        { ...TICKET, login: 'forged:login' },
      ),
      ask(`https://${asked}/ws`, { status: 101, saw: { 'x-user': 'ada' } }, { ...TICKET, websocket: true }),
    ],
    {
      backends: {
        app: {},
        gate: { ...GATE, status: 202, headers: { ...GATE.headers, 'set-cookie': ['part0=a', 'part1=b'] } },
      },
      certs: { cert: [host] },
      publicNames: [asked],
    },
  );
}

export const combinations: ShortCases = {
  'oauth2-proxy': oauth2Proxy('$HOST', '$HOST'),
  'oauth2-proxy-wildcard': oauth2Proxy('*.$HOST', 'team.$HOST'),

  'auth-rewrite-vhost': serving(
    [
      at(
        '/',
        {
          'auth-url': GATE_URL,
          'auth-signin': '/login',
          'rewrite-target': '/$2',
          'x-forwarded-prefix': '/app',
          'upstream-vhost': '$service_name.$namespace.svc',
        },
        UNDER_APP,
      ),
    ],
    [
      ask('/app/a?b=1', redirect(302, 'http://$HOST/login?rd=http://$HOST%2Fapp%2Fa%3Fb%3D1')),
      ask(
        '/APP/a%20b?b=1',
        {
          path: '/a%20b?b=1',
          saw: { host: 'app.$NS.svc', 'x-forwarded-host': '$HOST', 'x-forwarded-prefix': '/app' },
          asked: {
            gate: {
              path: '/check',
              saw: { host: 'gate.$NS.svc.cluster.local', 'x-original-url': 'http://$HOST/APP/a%20b?b=1' },
            },
          },
        },
        TICKET,
      ),
    ],
    { backends: { app: {}, gate: GATE } },
  ),

  'canary-affinity-auth': serving(
    [at('/', { affinity: 'cookie', 'auth-type': 'basic', 'auth-secret': 'users' }), canary({ 'canary-weight': 100 })],
    [
      ask('/', { backend: 'next', saw: { authorization: null } }, { login: 'ada:secret' }),
      { ingresses: [canary({ 'canary-weight': 0 })] },
      ask('/', { backend: 'next', pods: 1 }, { login: 'ada:secret', cookies: 'keep', times: 10 }),
      ask('/', refused(401), { cookies: 'keep' }),
      { scale: { next: 0 } },
      ask('/', SERVED, { login: 'ada:secret', cookies: 'keep' }),
      ask('/', { ...SERVED, pods: 1 }, { login: 'ada:secret', cookies: 'keep', times: 10 }),
    ],
    { backends: { app: { pods: 3 }, next: { pods: 3 } }, objects: [users()] },
  ),

  'cors-auth': serving(
    [
      at(
        '/',
        { 'enable-cors': true, 'cors-allow-origin': 'https://*.example.test', 'auth-url': GATE_URL },
        { tls: 'cert' },
      ),
    ],
    [
      ask(
        'https://$HOST/',
        { status: 204, headers: ALLOWED, asked: { gate: null } },
        { method: 'OPTIONS', headers: ORIGIN },
      ),
      ask('https://$HOST/', { status: 401, headers: ALLOWED }, { headers: ORIGIN }),
      ask('https://$HOST/', { ...SERVED, headers: ALLOWED }, { headers: { ...ORIGIN, ...TICKET.headers } }),
      ask('https://$HOST/', refused(401), { method: 'OPTIONS', headers: { origin: 'https://elsewhere.test' } }),
    ],
    { backends: { app: {}, gate: GATE }, ...CERTIFICATE },
  ),

  'snippet-rewrite': serving(
    [
      at(
        '/',
        {
          'rewrite-target': '/$2',
          'configuration-snippet': `rewrite ^(/app)$ $1/ redirect;
          if ($uri ~* /actuator) { return 403; }
          proxy_set_header X-Script-Name /app;
          proxy_set_header X-Asked $request_uri;
          more_set_headers "Content-Security-Policy: default-src 'self'";`,
        },
        UNDER_APP,
      ),
    ],
    [
      ask('/app', redirect(302, 'http://$HOST/app/')),
      ask('/app/a?b=1', {
        path: '/a?b=1',
        saw: { 'x-script-name': '/app', 'x-asked': '/app/a?b=1' },
        headers: { 'content-security-policy': "default-src 'self'" },
      }),
      ask('/app/%41ctuator/env', refused(403)),
    ],
  ),

  'error-pages-auth': serving(
    [
      at(
        '/',
        { 'auth-url': GATE_URL, 'custom-http-errors': '401,404', 'default-backend': 'pages', 'rewrite-target': '/$2' },
        UNDER_APP,
      ),
    ],
    [
      ask('/app/a', {
        status: 401,
        backend: 'pages',
        saw: { 'x-code': 401, 'x-original-uri': '/app/a' },
        asked: { app: null },
      }),
      ask('/app/a', SERVED, TICKET),
    ],
    { backends: { app: {}, gate: GATE, pages: {} } },
  ),
};
