// Ingresses and requests drawn from small sets of parts, so that they often meet and often nearly do.
import fc from 'fast-check';
import type { ShortIngress } from '../../rig/objects.ts';

export const BACKENDS = ['red', 'green', 'blue'];
export const LOGIN = 'ada:password';

type Annotations = NonNullable<ShortIngress['annotations']>;

const sometimes = <T>(arbitrary: fc.Arbitrary<T>, oneIn = 4) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });

const snippet = (text: string): Annotations => ({ 'configuration-snippet': text });

function features(authUrl: string): Annotations[] {
  const basic = { 'auth-type': 'basic', 'auth-secret': 'users' };
  return [
    { 'use-regex': true },
    ...['/', '/$1', '/to/$2', '/$1/$2', 'https://away.test/$1'].map((target) => ({ 'rewrite-target': target })),
    { 'ssl-redirect': false },
    { 'force-ssl-redirect': true },
    { 'force-ssl-redirect': true, 'preserve-trailing-slash': true },
    { 'permanent-redirect': 'https://new.test$request_uri' },
    { 'temporal-redirect': '/later' },
    { 'app-root': '/a' },
    { 'from-to-www-redirect': true },
    { 'upstream-vhost': 'inner.test' },
    { 'allowlist-source-range': '127.0.0.2/32' },
    { 'denylist-source-range': '127.0.0.2/31' },
    { 'allowlist-source-range': 'nonsense' },
    basic,
    { ...basic, satisfy: 'any', 'allowlist-source-range': '127.0.0.3' },
    { 'auth-url': authUrl },
    { ...basic, 'auth-url': authUrl, 'auth-signin': 'https://login.test/start' },
    { 'auth-tls-secret': 'default/clients', 'auth-tls-match-cn': 'CN=till' },
    { 'auth-tls-secret': 'default/clients', 'auth-tls-verify-client': 'optional' },
    { 'enable-cors': true },
    { 'enable-cors': true, 'cors-allow-origin': 'https://friend.test' },
    { 'proxy-body-size': '10' },
    { 'limit-rps': 100_000 },
    { 'default-backend': 'blue' },
    { 'custom-http-errors': '403,503' },
    { affinity: 'cookie' },
    snippet('if ($http_x_pick = "never") { return 418; }'),
    snippet('if ($arg_go = "1") { return 302 /went/$arg_go$is_args$args; }'),
    snippet('if ($cookie_pick = "always") { return 307 https://$host$uri; }'),
    snippet('rewrite ^/a/(.*)$ /moved/$1 break;'),
    snippet('rewrite ^/b(.*)$ /found?from=$1 redirect;'),
    { 'server-snippet': 'location /a/b { deny all; }' },
    { 'server-snippet': 'location /ab { try_files $uri /a/b; } location ~ /(?!a)b7 { return 410; }' },
    snippet('set $both "$request_method $arg_go"; if ($both = "GET 1") { return 409; }'),
    snippet('error_page 403 503 =307 https://sorry.test/;'),
    snippet('error_page 401 403 503 = /b/;'),
    { 'server-snippet': 'error_page 404 503 @lost; location @lost { return 200 "lost"; }' },
    { 'server-snippet': 'error_page 404 = /ab; location = /ab { internal; return 202; }' },
    {
      ...snippet('set_real_ip_from 127.0.0.1; real_ip_header X-Forwarded-For;'),
      'allowlist-source-range': '127.0.0.2/32',
    },
  ];
}

const CANARIES: Annotations[] = [
  { 'canary-weight': 100 },
  { 'canary-weight': 30 },
  { 'canary-by-header': 'x-pick' },
  { 'canary-by-header': 'x-pick', 'canary-by-header-pattern': '^al', 'canary-by-cookie': 'pick' },
  { 'canary-by-cookie': 'pick', 'canary-weight': 100 },
];

const PLAIN_PATHS = ['/', '/a', '/a/', '/a/b', '/ab', '/B', '/b/', '/a.b'];
const ODD_PATHS = ['/a(/|$)(.*)', '/(a|b)/(.+)', '/b[0-9]+$', '/(?!a)(.*)', '/a b', '/é'];

const path = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ path: fc.constantFrom(...PLAIN_PATHS), type: fc.constantFrom('Prefix', 'Exact') }),
  },
  {
    weight: 1,
    arbitrary: fc.record({ path: fc.constantFrom(...ODD_PATHS), type: fc.constant('ImplementationSpecific') }),
  },
);

/** The Ingresses of one domain, whose Services are named `DOMAIN-BACKEND`. */
export function ingressesOf(domain: string, authUrl: string): fc.Arbitrary<ShortIngress[]> {
  const service = fc.constantFrom(...BACKENDS, ...BACKENDS, 'empty', 'missing').map((name) => `${domain}-${name}`);
  const alias = fc.constantFrom(`y.${domain}.test`, `*.x.${domain}.test`).map((name) => ({ 'server-alias': name }));
  const annotations = fc
    .tuple(fc.array(fc.constantFrom(...features(authUrl)), { maxLength: 2 }), sometimes(alias, 8))
    .map(([chosen, aliased]) => Object.assign({}, ...chosen, aliased));
  const ingress = fc.record({
    host: fc.constantFrom(`x.${domain}.test`, `x.${domain}.test`, `*.${domain}.test`),
    paths: fc.uniqueArray(path, { minLength: 1, maxLength: 4, selector: (entry) => entry.path }),
    service,
    annotations,
    tls: sometimes(fc.constantFrom('wildcard', 'missing'), 5),
    defaultBackend: sometimes(service, 6),
    canary: sometimes(fc.tuple(fc.constantFrom(...CANARIES), service)),
  });
  return fc.array(ingress, { minLength: 1, maxLength: 3 }).map((list) =>
    list.flatMap(({ canary, ...main }, at): ShortIngress[] => {
      const name = `${domain}-${at}`;
      if (!canary) return [{ ...main, name }];
      const [rules, next] = canary;
      const { host, paths } = main;
      return [
        { ...main, name },
        { name: `${name}-canary`, host, paths, service: next, annotations: { canary: true, ...rules } },
      ];
    }),
  );
}

const PLAIN_SEGMENTS = ['a', 'a', 'a', 'b', 'b', 'ab', 'B', 'A', 'b7', 'a.b', 'healthz', ''];
const ODD_SEGMENTS = [
  '.',
  '..',
  '%2e%2E',
  '%61',
  'a%2Fb',
  'a%20b',
  '%C3%a9',
  '%ff',
  '%3F',
  '%25',
  'a;b',
  'a|b',
  "(')",
  '%zz',
];

export function requestsFor(domains: string[]) {
  const segment = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...PLAIN_SEGMENTS) },
    { weight: 1, arbitrary: fc.constantFrom(...ODD_SEGMENTS) },
  );
  const label = fc.constantFrom('x', 'x', 'x', 'x', 'x', 'X', 'y', 'z_1', 'www.x', 'deep.er.x');
  const host = fc.tuple(label, fc.constantFrom(...domains), fc.constantFrom('', '', '', ':8080', '.'));
  const url = fc
    .tuple(
      fc.constantFrom('http', 'https'),
      host.map(([first, domain, end]) => `${first}.${domain}.test${end}`),
      fc.array(segment, { maxLength: 3 }),
      fc.constantFrom('', '', '', '?go=1', '?q=a%20b&go=2', '?to=/a/../'),
    )
    .map(([scheme, authority, segments, query]) => `${scheme}://${authority}/${segments.join('/')}${query}`);
  return fc.record({
    url,
    method: fc.constantFrom('GET', 'GET', 'GET', 'GET', 'GET', 'POST', 'POST', 'OPTIONS', 'OPTIONS', 'TRACE'),
    from: fc.constantFrom('127.0.0.1', '127.0.0.2', '127.0.0.3'),
    subject: sometimes(fc.constantFrom('CN=till', 'CN=other'), 2),
    headers: fc.record({
      'x-pick': sometimes(fc.constantFrom('always', 'never', 'also')),
      cookie: sometimes(fc.constantFrom('pick=always', 'id=1; pick=never', 'unpick=always')),
      origin: sometimes(fc.constantFrom('https://friend.test', 'https://foe.test')),
      authorization: sometimes(fc.constant(`Basic ${btoa(LOGIN)}`), 2),
      'x-forwarded-proto': sometimes(fc.constant('https')),
      'x-forwarded-host': sometimes(fc.constant('public.test:444'), 8),
      'x-forwarded-for': sometimes(
        fc.constantFrom('127.0.0.2', '127.0.0.2, 127.0.0.1', '127.0.0.3, 127.0.0.9', '127.0.0.2:99'),
      ),
    }),
  });
}
