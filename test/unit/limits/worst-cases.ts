// The largest and most awkward objects that the API server accepts, and the largest that must still be served.
// limits.test.ts checks what becomes of them, and bench/suites/tenants.ts how long they hold the event loop.
import type { ShortIngress } from '../../rig/objects.ts';
import type { World } from '../ingress/fixture.ts';

export interface Tenant {
  ingress: Partial<ShortIngress>;
  /** Adds what the Ingress refers to. */
  prepare?(world: World): void;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

const paths = (count: number): string[] => times(count, (index) => `/p${index}`);
const hosts = (count: number): string[] => ['a.test', ...times(count - 1, (index) => `h${index}.test`)];
const ranges = (count: number): string => times(count, (index) => `10.${index >> 8}.${index & 255}.0/24`).join();
const lines = (count: number, line: (index: number) => string): string => times(count, line).join('\n');
const headers = (count: number, value: string): Record<string, string> =>
  Object.fromEntries(times(count, (index) => [`x-${index}`, value]));

const REGEX = { 'use-regex': true };
const AUTH = { 'auth-url': 'http://auth.default.svc.cluster.local/check' };
const USUAL = { ...AUTH, 'enable-cors': true, 'force-ssl-redirect': true, 'whitelist-source-range': ranges(10) };
const SIX_TESTS = lines(6, (index) => `if ($http_x${index} = a) { set $v${index} b; }`);

function snippet(name: string, text: string, pathCount: number): Tenant {
  return { ingress: { paths: paths(pathCount), annotations: { [name]: text } } };
}

function regexes(count: number, path: (index: number) => string): Tenant {
  return { ingress: { paths: times(count, path), annotations: REGEX } };
}

function authHeaders(data: Record<string, string>): Tenant {
  return {
    ingress: { paths: paths(2000), annotations: { ...AUTH, 'auth-proxy-set-headers': 'headers' } },
    prepare: (world) => world.configMap('default/headers', data),
  };
}

function firewallRules(count: number, line: (index: number) => string): Tenant {
  const annotations = { 'enable-modsecurity': true, 'modsecurity-snippet': lines(count, line) };
  return { ingress: { paths: paths(2000), annotations } };
}

/** Large, but real. */
export const SERVED: Record<string, Tenant> = {
  "2,000 paths behind 2,500 of a firewall's rules": firewallRules(
    2500,
    (at) => `SecRule ARGS ^a${at}[bc]+$ id:${at + 1},deny`,
  ),
  "a firewall's largest regexes": firewallRules(
    11,
    (at) => `SecRule ARGS "(?i)${at}${'[^a]{900}'.repeat(10)}" id:${at + 1}`,
  ),
  "a firewall's longest regexes": firewallRules(
    12,
    (at) => `SecRule ARGS "(?i)${times(1500, (n) => `w${n}`).join('|')}" id:${at + 1}`,
  ),
  "a firewall's regexes with wide classes": firewallRules(
    2500,
    (at) => `SecRule ARGS (?i)[\\pL\\x{100}-\\x{ffff}] id:${at + 1}`,
  ),
  '2,000 paths': { ingress: { paths: paths(2000), annotations: { 'force-ssl-redirect': true } } },
  '2,000 rewritten regexes': {
    ingress: {
      paths: times(2000, (index) => `/service-${index}(/|$)(.*)`),
      annotations: { 'rewrite-target': '/$2', 'force-ssl-redirect': true },
    },
  },
  '2,000 regexes with no prefix': regexes(2000, (index) => `/(en|de)/[^/]+/p${index}`),
  '300 paths with the usual guards': { ingress: { paths: paths(300), annotations: USUAL } },
  'long paths': { ingress: { paths: times(300, (index) => `/p${index}/${'é'.repeat(2000)}`), annotations: USUAL } },
  '2,000 hosts': { ingress: { hosts: hosts(2000), paths: paths(5) } },
  '500 hosts with the usual guards': { ingress: { hosts: hosts(500), paths: paths(2), annotations: USUAL } },
  '10,000 address ranges': { ingress: { paths: paths(3), annotations: { 'whitelist-source-range': ranges(10_000) } } },
  '500 ranges on 100 paths': { ingress: { paths: paths(100), annotations: { 'whitelist-source-range': ranges(500) } } },
  '300 aliases of 5 paths': {
    ingress: { paths: paths(5), annotations: { 'server-alias': hosts(301).slice(1).join() } },
  },
  'a snippet of 30 headers on 200 paths': snippet(
    'configuration-snippet',
    lines(30, (index) => `more_set_headers "X-${index}: value";`),
    200,
  ),
};

/** Each closes all the routes of its Ingress. */
export const REFUSED: Record<string, Tenant> = {
  '20,000 paths': { ingress: { paths: paths(20_000) } },
  '20,000 regexes': regexes(20_000, (index) => `/p${index}(/|$)`),
  '15,000 hosts': { ingress: { hosts: hosts(15_000), paths: paths(1) } },
  '2,000 hosts times 2,000 aliases': {
    ingress: {
      hosts: hosts(2000),
      paths: paths(1),
      annotations: { 'server-alias': times(2000, (index) => `alias${index}.test`).join() },
    },
  },
  'long regexes': regexes(350, (index) => `/p${index}${'(a|b)'.repeat(800)}`),
  'many character classes': regexes(1500, (path) => `/p${path}${times(90, (at) => `[${path}_${at}]`).join('')}`),
  'unclosed classes': regexes(350, (index) => `/p${index}/(|${'['.repeat(4000)}`),
  'counted repeats': regexes(3000, (index) => `/p${index}[a-z]{1,450}`),
  'look-arounds': regexes(1000, (index) => `/p${index}${'/a'.repeat(500)}${'(?!b)'.repeat(16)}`),
  'ranges times paths': { ingress: { paths: paths(2000), annotations: { 'whitelist-source-range': ranges(10_000) } } },
  'ranges times hosts': {
    ingress: { hosts: hosts(2000), paths: paths(1), annotations: { 'whitelist-source-range': ranges(10_000) } },
  },
  'origins times paths': {
    ingress: {
      paths: paths(2000),
      annotations: {
        'enable-cors': true,
        'cors-allow-origin': times(500, (index) => `https://*.${'a'.repeat(200)}${index}.test`).join(),
      },
    },
  },
  'long values times paths': {
    ingress: { paths: paths(3000), annotations: { 'proxy-cookie-path': `/ /${'a'.repeat(200_000)}` } },
  },
  'variables times paths': { ingress: { paths: paths(3000), annotations: { 'upstream-vhost': '$uri'.repeat(200) } } },
  'error codes times paths': {
    ingress: { paths: paths(3000), annotations: { 'custom-http-errors': times(200, (index) => 400 + index).join() } },
  },
  'every feature on every path': { ingress: { paths: paths(3000), annotations: USUAL } },
  'branches times paths': snippet('configuration-snippet', SIX_TESTS, 2000),
  'branches times variables': snippet(
    'configuration-snippet',
    SIX_TESTS + lines(980, (index) => `set $w${index} a;`),
    1,
  ),
  'branches times headers': snippet(
    'configuration-snippet',
    SIX_TESTS + lines(980, (index) => `add_header X-${index} $uri$uri$uri$uri$uri$uri$uri$uri;`),
    1,
  ),
  'branches times lookups': snippet(
    'configuration-snippet',
    SIX_TESTS + lines(90, (index) => `add_header X-${index} ${times(90, (at) => `$arg_${at}`).join('')};`),
    1,
  ),
  'branches times auth branches': {
    ingress: {
      paths: paths(2000),
      annotations: { ...USUAL, 'configuration-snippet': SIX_TESTS, 'auth-snippet': SIX_TESTS.replaceAll('_x', '_y') },
    },
  },
  'tests of known text': snippet(
    'configuration-snippet',
    `set $a ${'a'.repeat(7000)};${lines(400, (index) => `if ($a ~ "(a|aa){1,100}b${index}") { return 403; }`)}`,
    1,
  ),
  'ignored directives times paths': snippet('configuration-snippet', 'sub_filter a b;'.repeat(1000), 2000),
  'rewrites times paths': {
    ingress: {
      paths: times(1000, (index) => `/(a|b)p${index}`),
      annotations: { ...REGEX, 'configuration-snippet': 'rewrite ^ /elsewhere last;' },
    },
  },
  'a ConfigMap of long headers': authHeaders(headers(100, 'a'.repeat(8000))),
  'a ConfigMap of faulty headers': authHeaders(headers(100, '$unknown_here')),
  'a ConfigMap of 100,000 headers': authHeaders(headers(100_000, 'a')),
};

/** Each is beyond a limit that closes something else than its Ingress: a path, its aliases, or the host that it guards. */
export const REFUSED_IN_PART = {
  'a regex that repeats': regexes(4, (index) => `/p${index}/${'[a-z]{1,1000}'.repeat(300)}`),
  'a path of a megabyte': regexes(1, () => `/p0/${'(a|b)'.repeat(250_000)}`),
  'aliases times paths': {
    ingress: { paths: paths(100), annotations: { 'server-alias': hosts(301).slice(1).join() } },
  },
  'wildcard aliases times paths': {
    ingress: { paths: paths(2000), annotations: { 'server-alias': times(1000, (index) => `*.w${index}.test`).join() } },
  },
  'host headers times hosts': {
    ingress: {
      hosts: hosts(2000),
      paths: paths(1),
      annotations: { 'server-snippet': lines(1000, (index) => `more_set_headers "X-${index}: a";`) },
    },
  },
  'host branches times paths': snippet('server-snippet', SIX_TESTS, 2000),
  'host headers times paths': snippet(
    'server-snippet',
    lines(1000, (index) => `more_set_headers "X-${index}: a";`),
    2000,
  ),
} satisfies Record<string, Tenant>;
