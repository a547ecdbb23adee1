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
} from '../short.ts';

const GATED = { backends: { app: {}, gate: GATE } };
const gated = (more = {}) => ({ 'auth-url': GATE_URL, ...more });
const gateSaw = (saw: Record<string, string | null>) => ({ ...SERVED, asked: { gate: { saw } } });
const asked = (status: number, count: number) => ({ status, asked: { gate: { count } } });

export const auth: ShortCases = {
  'auth-subrequest': serving(
    [
      at('/method', gated({ 'auth-method': 'POST', 'auth-request-redirect': 'https://back.test/' })),
      at('/headers', gated({ 'auth-proxy-set-headers': '$NS/extra' })),
      at('/next', gated({ 'auth-signin': 'https://login.test/?app=1', 'auth-signin-redirect-param': 'next' })),
    ],
    [
      ask(
        '/method?a=1',
        {
          method: 'GET',
          asked: {
            gate: {
              method: 'POST',
              saw: { 'x-original-uri': '/method?a=1', 'x-auth-request-redirect': 'https://back.test/' },
            },
          },
        },
        TICKET,
      ),
      ask('/headers', { ...gateSaw({ 'x-verb': 'PUT 100%' }), saw: { 'x-verb': null } }, { ...TICKET, method: 'PUT' }),
      ask('/next', redirect(302, 'https://login.test/?app=1&next=http://$HOST%2Fnext')),
    ],
    { ...GATED, objects: [configMap('extra', { 'X-Verb': '$request_method 100%' })] },
  ),

  'auth-snippets': serving(
    [
      at(
        '/',
        gated({
          'auth-snippet': 'proxy_set_header X-Forwarded-Host $http_host; if ($request_uri = /health) { return 200; }',
          'auth-response-headers': 'X-User',
          'configuration-snippet':
            'auth_request_set $user $upstream_http_x_user; proxy_set_header X-WebAuth-User $user;',
        }),
      ),
    ],
    [
      ask('/', { ...gateSaw({ 'x-forwarded-host': '$HOST' }), saw: { 'x-webauth-user': 'ada' } }, TICKET),
      ask(
        '/health',
        { asked: { gate: null }, saw: { 'x-user': null, 'x-webauth-user': null } },
        { headers: { 'x-user': 'root', 'x-webauth-user': 'root' } },
      ),
      ask('/health/../private', refused(401)),
    ],
    GATED,
  ),

  'satisfy-snippet': serving(
    [at('/', gated({ 'configuration-snippet': 'satisfy any; allow 10.200.5.0/24; deny all;' }))],
    [ask('/', SERVED, { from: '10.200.5.1' }), ask('/', SERVED, TICKET), ask('/', refused(401))],
    GATED,
  ),

  // Each worker thread has a cache of its own, so a step passes once it has been repeated often enough to fill them.
  'auth-cache': serving(
    [
      at(
        '/',
        gated({
          'auth-cache-key': '$http_cookie',
          'auth-cache-duration': '200 10m',
          'auth-response-headers': 'X-User',
        }),
      ),
    ],
    [
      ask('/', { ...asked(200, 0), saw: { 'x-user': 'ada' } }, { ...TICKET, times: 10, once: true }),
      ask('/', asked(401, 10), { times: 10 }),
    ],
    GATED,
  ),

  'auth-cookies': serving(
    [at('/default', gated()), at('/always', gated({ 'auth-always-set-cookie': true }))],
    [
      ask('/default', { status: 200, headers: { 'set-cookie': 'a=1, b=2' } }),
      ask('/default', { status: 404, headers: { 'set-cookie': null } }, { headers: { 'x-echo-status': 404 } }),
      ask('/always', { status: 404, headers: { 'set-cookie': 'a=1, b=2' } }, { headers: { 'x-echo-status': 404 } }),
    ],
    { backends: { app: {}, gate: { status: 202, headers: { 'set-cookie': ['a=1', 'b=2'] } } } },
  ),

  'client-certificate-page': serving(
    [
      at('/', gated({ 'auth-tls-secret': '$NS/staff', 'auth-tls-error-page': 'https://help.test/certificate' }), {
        tls: 'cert',
      }),
    ],
    [
      ask('https://$HOST/', redirect(302, 'https://help.test/certificate')),
      ask('https://$HOST/', gateSaw({ 'ssl-client-subject-dn': 'CN=ada' }), {
        ...TICKET,
        clientCert: { issuer: 'staff', subject: '/CN=ada' },
      }),
    ],
    { ...GATED, ...CERTIFICATE, authorities: ['staff'] },
  ),

  'client-certificate-foreign': serving(
    [at('/', { 'auth-tls-secret': '$NS/staff', 'auth-tls-verify-client': 'optional_no_ca' }, { tls: 'cert' })],
    [
      ask(
        'https://$HOST/',
        { saw: { 'ssl-client-verify': '~^FAILED:' } },
        { clientCert: { issuer: 'foreign', subject: '/CN=eve' } },
      ),
    ],
    { ...CERTIFICATE, authorities: ['staff'] },
  ),
};
