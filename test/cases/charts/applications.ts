// Ingresses in the shapes that well-known charts and operators give them.
import { ask, at, CERTIFICATE, canary, redirect, refused, SERVED, type ShortCases, serving } from '../short.ts';

const TLS = { tls: 'cert' };
const upload = (bodyBytes: number) => ({ method: 'PUT', bodyBytes });
const MIB = 1024 * 1024;
const specific = (path: string) => ({ paths: [{ path, type: 'ImplementationSpecific' }] });
const CHALLENGE = '/.well-known/acme-challenge/Tok-en_1';

export const applications: ShortCases = {
  'argo-cd': serving(
    [
      at('/', { 'force-ssl-redirect': true, 'backend-protocol': 'HTTPS' }, TLS),
      at('/', { 'backend-protocol': 'GRPCS' }, { name: 'grpc', host: 'grpc.$HOST', ...TLS }),
      at(
        '/',
        { 'force-ssl-redirect': true, 'ssl-passthrough': true, 'backend-protocol': 'HTTPS' },
        { name: 'pass', host: 'pass.$HOST' },
      ),
    ],
    [
      ask('/applications', redirect(308, 'https://$HOST/applications')),
      ask('https://$HOST/api/v1/stream', { ...SERVED, cert: 'cert' }, { http2: true }),
      ask(
        'https://grpc.$HOST/version.VersionService/Version',
        { ...SERVED, trailers: { 'grpc-status': 0 } },
        { http2: true, method: 'POST', bodyBytes: 5, headers: { 'content-type': 'application/grpc', te: 'trailers' } },
      ),
      ask('https://pass.$HOST/', { ...SERVED, cert: 'pod' }),
      ask('http://pass.$HOST/', redirect(308, 'https://pass.$HOST')),
    ],
    {
      backends: { app: { protocol: 'https', port: 443, trailers: { 'grpc-status': 0 } } },
      certs: { cert: ['$HOST', 'grpc.$HOST'] },
    },
  ),

  grafana: serving(
    [
      at(
        '/',
        {
          'rewrite-target': '/$1',
          'use-regex': true,
          'configuration-snippet': 'proxy_set_header Upgrade $http_upgrade;\nproxy_set_header Connection "upgrade";',
        },
        specific('/grafana/?(.*)'),
      ),
    ],
    [
      ask('/grafana', { path: '/' }),
      ask('/grafana/d/abc?from=now-6h&var=a%2Fb', { path: '/d/abc?from=now-6h&var=a%2Fb' }),
      ask('/grafana/api/live/ws', { status: 101, path: '/api/live/ws' }, { websocket: true }),
    ],
  ),

  harbor: serving(
    [
      at(
        '/',
        {
          'ingress.kubernetes.io/ssl-redirect': true,
          'ingress.kubernetes.io/proxy-body-size': 0,
          'ssl-redirect': true,
          'proxy-body-size': 0,
        },
        {
          ...TLS,
          paths: ['/api/', '/service/', '/v2/', '/c/', { path: '/', service: 'portal' }],
        },
      ),
    ],
    [
      ask('https://$HOST/v2/', SERVED),
      ask('https://$HOST/v2', redirect(301, 'https://$HOST/v2/')),
      ask(
        'https://$HOST/v2/shop/blobs/uploads/1?digest=sha256%3Aab',
        { bodyBytes: 3 * MIB },
        { ...upload(3 * MIB), chunked: true },
      ),
      ask('https://$HOST/api/v2.0/projects/shop/repositories/a%252Fb', {
        path: '/api/v2.0/projects/shop/repositories/a%252Fb',
      }),
      ask('https://$HOST/harbor/projects', { backend: 'portal' }),
    ],
    { backends: { app: {}, portal: {} }, ...CERTIFICATE },
  ),

  gitlab: serving(
    [
      at(
        '/',
        { 'service-upstream': true, 'proxy-body-size': '512m', 'proxy-read-timeout': 600, 'proxy-connect-timeout': 15 },
        TLS,
      ),
      at(
        '/-/kubernetes-agent/',
        { 'proxy-buffering': 'off', 'custom-http-errors': '', 'proxy-request-buffering': 'off' },
        { ...TLS, service: 'kas' },
      ),
    ],
    [
      ask('https://$HOST/api/v4/projects/group%2Fshop', { ...SERVED, path: '/api/v4/projects/group%2Fshop' }),
      ask(
        'https://$HOST/group/shop.git/git-receive-pack',
        { bodyBytes: 2 * MIB },
        { ...upload(2 * MIB), method: 'POST', chunked: true },
      ),
      ask('https://$HOST/-/kubernetes-agent/', { status: 101, backend: 'kas' }, { websocket: true }),
    ],
    { backends: { app: { port: 8181 }, kas: {} }, ...CERTIFICATE },
  ),

  keycloak: serving(
    [
      at(
        '/',
        {
          'proxy-buffer-size': '128k',
          affinity: 'cookie',
          'session-cookie-name': 'route',
          'server-snippet': 'location ~* /auth/realms/[^/]+/metrics {\n  return 403;\n}',
        },
        TLS,
      ),
    ],
    [
      ask('https://$HOST/auth/realms/shop/account', {
        ...SERVED,
        saw: { 'x-forwarded-proto': 'https', 'x-forwarded-port': 443 },
        headers: { 'set-cookie': '~^route=' },
      }),
      ask('https://$HOST/auth/realms/shop/account', { pods: 1 }, { cookies: 'keep', times: 8 }),
      ask('https://$HOST/auth//realms/shop/%4detrics', refused(403)),
    ],
    { backends: { app: { pods: 3, headerBytes: { 'x-token': 70_000 } } }, ...CERTIFICATE },
  ),

  nextcloud: serving(
    [
      at('/', {
        'proxy-body-size': '4G',
        'enable-cors': true,
        'cors-allow-headers': 'X-Forwarded-For',
        'server-snippet': `server_tokens off;
          proxy_hide_header X-Powered-By;
          rewrite ^/.well-known/webfinger /index.php/.well-known/webfinger last;
          rewrite ^/.well-known/host-meta /public.php?service=host-meta last;
          rewrite ^/.well-known/host-meta.json /public.php?service=host-meta-json;
          location = /.well-known/carddav { return 301 $scheme://$host/remote.php/dav; }
          location = /robots.txt { allow all; log_not_found off; access_log off; }
          location ~ ^/(?:build|tests|config|lib|3rdparty|templates|data)/ { deny all; }
          location ~ ^/(?:autotest|occ|issue|indie|db_|console) { deny all; }`,
      }),
    ],
    [
      ask(
        '/remote.php/dav/files/ada/a%20b',
        { method: 'PROPFIND', headers: { 'x-powered-by': null, 'access-control-allow-origin': '*' } },
        { method: 'PROPFIND' },
      ),
      ask('/.well-known/webfinger?resource=ada', { path: '/index.php/.well-known/webfinger?resource=ada' }),
      ask('/.well-known/host-meta?a=1', { path: '/public.php?service=host-meta&a=1' }),
      ask('/.well-known/carddav', redirect(301, 'http://$HOST/remote.php/dav')),
      ask('/config/config.php', refused(403)),
    ],
    { backends: { app: { headers: { 'x-powered-by': 'PHP' } } } },
  ),

  // A signed request holds only if its Host, path and headers arrive as they were sent.
  minio: serving(
    [
      at(
        '/',
        { 'proxy-body-size': 0, 'server-snippet': 'client_max_body_size 0;\nignore_invalid_headers off;' },
        { hosts: ['$HOST', '*.$HOST'] },
      ),
    ],
    [
      ask(
        'http://bucket.$HOST:9000/a//b%2Bc/../d%20e?uploads=',
        {
          bodyBytes: 2 * MIB,
          path: '/a//b%2Bc/../d%20e?uploads=',
          saw: { host: 'bucket.$HOST:9000', 'content-length': 2 * MIB, authorization: 'AWS4 x' },
        },
        { ...upload(2 * MIB), headers: { authorization: 'AWS4 x' } },
      ),
    ],
  ),

  'cert-manager': serving(
    [
      at(
        '/',
        {
          'cert-manager.io/cluster-issuer': 'acme',
          'force-ssl-redirect': true,
          'whitelist-source-range': '192.0.2.0/24',
        },
        TLS,
      ),
      at(
        '/',
        { 'whitelist-source-range': '0.0.0.0/0,::/0' },
        { name: 'solver', service: 'solver', paths: [{ path: CHALLENGE, type: 'Exact' }] },
      ),
    ],
    [
      ask(CHALLENGE, { status: 200, backend: 'solver' }),
      CERTIFICATE,
      { delete: ['Ingress/solver'] },
      ask('https://$HOST/', { ...refused(403), cert: 'cert' }),
      ask(CHALLENGE, { status: 308 }),
    ],
    { backends: { app: {}, solver: { port: 8089 } } },
  ),

  'argo-rollouts': serving(
    [
      at(
        '/',
        { 'denylist-source-range': '10.200.66.0/24' },
        { ...TLS, paths: ['/', { path: '/docs', service: 'docs' }] },
      ),
    ],
    [0, 100].flatMap((weight) => [
      {
        ingresses: [
          canary(
            { 'canary-weight': weight, 'canary-by-header': 'X-Canary' },
            { ...TLS, paths: ['/', { path: '/docs', service: 'docs' }] },
          ),
        ],
      },
      ask('https://$HOST/', { backend: weight === 0 ? 'app' : 'next' }, { times: 5 }),
      ask('https://$HOST/', { backend: 'next' }, { headers: { 'x-canary': 'always' } }),
      ask('https://$HOST/', refused(403), { from: '10.200.66.1', headers: { 'x-canary': 'always' } }),
      ask('https://$HOST/docs', { backend: 'docs' }),
    ]),
    { backends: { app: {}, next: {}, docs: {} }, ...CERTIFICATE },
  ),
};
