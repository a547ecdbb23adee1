// Routes that the API server would let in, with odd values in every field that allows them.
import fc from 'fast-check';
import { kindNamed } from '../../../src/objects/kinds.ts';
import { backendRef, filter, prefix, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { pick, plain, sometimes } from '../../rig/route-arbitraries.ts';
import { oddPath, oddRegex, oddText } from './values.ts';

const ROUTES = 400;

const text = fc.oneof(
  { weight: 9, arbitrary: oddText.map((value) => value.slice(0, 1024)) },
  pick('漢'.repeat(1024), '😀'.repeat(512), '😀'.repeat(340), '% '.repeat(512)),
);
const longText = oddText.map((value) => value.slice(0, 4096));
const name = pick(
  ...['X-Odd', 'Host', 'Cookie', 'Set-Cookie', 'Location', 'Content-Length', 'TE', 'X-Forwarded-For', 'X-Request-Id'],
  ...['x-portico-scope', 'grpc-status', 'Expect', 'Keep-Alive', "a%b'c", '*', '$&|~', 'a'.repeat(256)],
);
const number = pick(0, 1, 2, 100, 65_535, 1_000_000, 2 ** 31 - 1, 2 ** 32, Number.MAX_SAFE_INTEGER);
const duration = pick('0s', '9999ms', '10s', '1h1h1h1h', '99999h', '99999h99999h99999h99999h');

const valueMatches = fc.tuple(
  fc.oneof(
    fc.record({ type: pick('Exact'), name, value: text }),
    fc.record({ type: pick('RegularExpression'), name, value: oddRegex }),
  ),
);

const httpMatch = fc.oneof(
  fc.record({
    path: fc.record({ type: pick('PathPrefix', 'Exact'), value: pick('/%00', '/%ff', '/%25', "/$&'()*", '/%2e') }),
  }),
  fc.record({ path: fc.record({ type: pick('RegularExpression'), value: fc.oneof(oddPath, oddRegex) }) }),
  fc.record({ headers: valueMatches }),
  fc.record({ queryParams: valueMatches }),
  fc.record({ method: pick('CONNECT', 'TRACE') }),
);

const grpcMatch = fc.oneof(
  fc.record({
    method: fc.record({ type: pick('RegularExpression'), service: oddRegex, method: sometimes(oddRegex, 2) }),
  }),
  fc.record({ headers: valueMatches }),
);

const entries = fc.tuple(fc.record({ name, value: longText }));
const modifier = fc.oneof(
  fc.record({ set: entries }),
  fc.record({ add: entries }),
  fc.record({ remove: fc.tuple(fc.oneof(name, text, pick(':path', ''))) }),
);
const newPath = fc.oneof(
  fc.record({ type: pick('ReplaceFullPath'), replaceFullPath: fc.oneof(text, pick('')) }),
  fc.record({ type: pick('ReplacePrefixMatch'), replacePrefixMatch: text }),
);
const filterOf = (type: string, settings: fc.Arbitrary<object>) => settings.map((drawn) => [filter(type, drawn)]);

const headerFilters = fc.oneof(
  filterOf('RequestHeaderModifier', modifier),
  filterOf('ResponseHeaderModifier', modifier),
);
const longOrigins = Array.from({ length: 64 }, (_, at) => `https://*.${'a'.repeat(230)}${at}.test`);
const filters = fc.oneof(
  { weight: 3, arbitrary: headerFilters },
  { weight: 2, arbitrary: filterOf('URLRewrite', fc.record({ path: newPath })) },
  filterOf(
    'RequestMirror',
    fc.record({
      backendRef: pick({ name: 'app', port: 80 }),
      fraction: fc.record({ numerator: pick(0, 1), denominator: number }),
    }),
  ),
  filterOf(
    'CORS',
    fc.record({
      allowOrigins: pick(['*'], ['http://*'], ['http://odd.test:99999'], longOrigins, []),
      allowHeaders: fc.oneof(fc.tuple(name), pick(Array.from({ length: 64 }, (_, at) => `${at}`.padEnd(256, '%')))),
      exposeHeaders: fc.tuple(name),
      allowCredentials: fc.boolean(),
      maxAge: number,
    }),
  ),
);

const backendRefs = fc.array(
  fc.tuple(pick('app', 'main'), pick(1, 1, 1_000_000)).map(([service, weight]) => backendRef(service, { weight })),
  { minLength: 1, maxLength: 16 },
);
const matches = pick(
  [prefix('/')],
  [prefix('/odd')],
  [prefix(`/${'%25'.repeat(340)}`)],
  [prefix('/a'.repeat(32))],
  [prefix('/a'.repeat(512))],
);

const httpRule = fc.oneof(
  { weight: 3, arbitrary: fc.record({ matches: fc.tuple(httpMatch), backendRefs }) },
  { weight: 5, arbitrary: fc.record({ matches, filters, backendRefs }) },
  fc.record({
    matches,
    backendRefs: fc.array(
      filters.map((own) => backendRef('app', { filters: own })),
      { maxLength: 3 },
    ),
  }),
  fc.record({ matches, filters: filterOf('RequestRedirect', fc.record({ path: newPath, port: pick(1, 65_535) })) }),
  fc.record({
    backendRefs,
    timeouts: sometimes(fc.record({ request: sometimes(duration, 2), backendRequest: sometimes(duration, 2) }), 2),
    retry: fc.record({ attempts: number, codes: pick([], [400, 599]), backoff: sometimes(duration, 2) }),
  }),
);
const grpcRule = fc.record({ matches: fc.tuple(grpcMatch), filters: sometimes(headerFilters), backendRefs });

function routeAt(at: number): fc.Arbitrary<object> {
  const kind = at % 8 === 0 ? 'GRPCRoute' : 'HTTPRoute';
  const hostname = pick(`odd-${at}.test`, `*.odd-${at}.test`, `${'a'.repeat(230)}.odd-${at}.test`);
  return fc.tuple(hostname, kind === 'GRPCRoute' ? grpcRule : httpRule).map(([host, rule]) => {
    const rules = kind === 'GRPCRoute' ? [rule] : [rule, ruleTo('app')];
    return plain(routeObject(kind, `odd-${at}`, { parents: 'edge', hostnames: [host], rules }));
  });
}

export function oddRoutes(seed: number) {
  const all = fc.tuple(...Array.from({ length: ROUTES }, (_, at) => routeAt(at)));
  const [drawn] = fc.sample(all, { seed, numRuns: 1, unbiased: true });
  return drawn.filter((route) => kindNamed(route.kind).schema.safeParse(route).success);
}
