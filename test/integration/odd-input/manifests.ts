// Ingresses and settings that give each option of the catalog an odd value.
import fc from 'fast-check';
import { TOPICS } from '../../../src/ingress/catalog.ts';
import type { Option } from '../../../src/ingress/options/option.ts';
import { serviceUrl } from '../../../src/ingress/routes/urls.ts';
import type { ShortIngress } from '../../rig/objects.ts';
import { oddPath, oddSnippet, oddText, oddValue, REGEX_FORMS } from './values.ts';

type Place = 'annotation' | 'setting';
type Entries = Record<string, string>;

/** The only places that Envoy is ever told to connect to, both on loopback. */
export interface Ports {
  echo: number;
  collector: number;
}

/** Without these, most options of a topic have no effect. */
function switches(place: Place, { echo }: Ports): Record<string, Entries[]> {
  const url = `http://127.0.0.1:${echo}/`;
  if (place === 'setting') {
    return {
      Authentication: [{ 'global-auth-url': url }],
      Bodies: [{ 'use-gzip': 'true', 'enable-brotli': 'true' }],
      'Client address': [{ 'use-forwarded-headers': 'true' }],
      'Logs and traces': [{ 'enable-opentelemetry': 'true' }, { 'log-format-escape-json': 'true' }],
    };
  }
  return {
    'Paths and hosts': [{ 'use-regex': 'true' }, { 'rewrite-target': '/$2' }],
    Canaries: [{ canary: 'true', 'canary-by-header': 'x-odd', 'canary-weight': '5' }],
    'Balancing and affinity': [{ affinity: 'cookie' }, { 'upstream-hash-by': '$uri' }],
    Backends: [{}, { 'backend-protocol': 'HTTPS', 'proxy-ssl-secret': 'default/staff', 'proxy-ssl-verify': 'on' }],
    'Address lists and rate limits': [{ 'limit-rps': '5' }],
    Authentication: [
      { 'auth-url': url, 'auth-cache-key': '$uri' },
      { 'auth-url': url, 'auth-signin': '/in', 'auth-type': 'basic', 'auth-secret': 'users' },
    ],
    'Client certificates': [{ 'auth-tls-secret': 'default/staff', 'auth-tls-verify-client': 'optional' }],
    CORS: [{ 'enable-cors': 'true' }],
    Headers: [{ 'proxy-redirect-from': '/', 'proxy-redirect-to': '/odd' }],
    'Error pages and mirrors': [{ 'custom-http-errors': '404,503', 'default-backend': 'app', 'mirror-target': url }],
  };
}

function accepts(option: Option<unknown>, text: string): boolean {
  try {
    option.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Mostly a value that gets past the option's parser, since only those reach Envoy. */
function valueFor(option: Option<unknown>, name: string, { echo }: Ports): fc.Arbitrary<string> {
  if (option.parse === serviceUrl) return oddText.map((text) => `http://127.0.0.1:${echo}/${text}`);
  if (name.endsWith('-snippet')) return oddSnippet;
  const candidates = fc.infiniteStream(oddValue).map((stream) => {
    const some = [...stream.take(60)];
    return some.find((text) => text !== '' && accepts(option, text)) ?? '';
  });
  return fc.oneof({ arbitrary: candidates, weight: 6 }, oddValue);
}

/** For each option: an odd value for it, and for a few others of its topic. */
function entriesFor(place: Place, ports: Ports): fc.Arbitrary<Entries>[] {
  return [...TOPICS].flatMap(([title, all]) => {
    const options = all.filter((option) => option[place] !== undefined);
    const entries = options.map((option) => {
      const name = option[place] ?? '';
      return valueFor(option, name, ports).map((value) => ({ [name]: value }));
    });
    const base = fc.constantFrom(...(switches(place, ports)[title] ?? [{}]));
    return entries.map((own) =>
      fc
        .tuple(base, fc.array(fc.oneof(...entries), { maxLength: 2 }), own)
        .map((parts): Entries => Object.assign({}, ...parts.flat())),
    );
  });
}

const SNIPPETS = ['configuration-snippet', 'server-snippet', 'auth-snippet'];
const SNIPPET_COUNT = 60;

function hostFor(at: number): fc.Arbitrary<string> {
  const names = [`odd-${at}.test`, `*.odd-${at}.test`, `${'a'.repeat(63)}.odd-${at}.test`];
  // A canary needs a main Ingress, and features meet on a shared host.
  return fc.constantFrom(...names, names[0] ?? '', `shared-${at % 7}.test`);
}

export function oddIngresses(seed: number, ports: Ports): ShortIngress[] {
  const snippet = fc.tuple(fc.constantFrom(...SNIPPETS), oddSnippet).map(([name, text]) => ({
    [name]: text,
    ...(name === 'auth-snippet' && { 'auth-url': `http://127.0.0.1:${ports.echo}/` }),
  }));
  const all = [...entriesFor('annotation', ports), ...Array<typeof snippet>(SNIPPET_COUNT).fill(snippet)];
  const ingresses = all.map((annotations, at) =>
    fc.record({
      name: fc.constant(`odd-${at}`),
      service: fc.constant('app'),
      host: hostFor(at),
      paths: oddPath.map((path) => ['/', { path, type: 'ImplementationSpecific' }]),
      annotations: fc.tuple(fc.option(fc.oneof(...all), { freq: 2 }), annotations).map(([a, b]) => ({ ...a, ...b })),
    }),
  );
  return fc.sample(fc.tuple(...ingresses), { seed, numRuns: 1, unbiased: true })[0] ?? [];
}

/** Each form by itself, since a fault in another would keep it from reaching Envoy. */
export function regexIngresses(): ShortIngress[] {
  return REGEX_FORMS.flatMap((form, at) => {
    const site = (place: string) => ({ name: `${place}-${at}`, host: `${place}-${at}.test`, service: 'app' });
    const snippet = `if ($http_x_odd ~* "a${form.replaceAll('\\', '\\\\')}") { return 403; }`;
    const paths = [{ path: `/(a${form})`, type: 'ImplementationSpecific' }];
    return [
      { ...site('header'), annotations: { 'configuration-snippet': snippet } },
      { ...site('path'), annotations: { 'rewrite-target': '/$1' }, paths },
    ];
  });
}

/** `count` ConfigMaps, which between them have every key. */
export function oddSettings(seed: number, count: number, ports: Ports): Entries[] {
  const [all = []] = fc.sample(fc.tuple(...entriesFor('setting', ports)), { seed, numRuns: 1, unbiased: true });
  const collector = { 'otlp-collector-host': '127.0.0.1', 'otlp-collector-port': String(ports.collector) };
  return Array.from({ length: count }, (_, round) =>
    Object.assign({}, ...all.filter((_, at) => at % count === round), collector),
  );
}

/** A ConfigMap of headers. */
export function oddHeaders(seed: number): Entries {
  const [first = '', second = ''] = fc.sample(oddText, { seed, numRuns: 2, unbiased: true });
  return { 'X-Odd': first, Location: second };
}
