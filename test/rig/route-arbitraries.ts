// HTTPRoutes' rules drawn from small sets of parts, so that they often meet and often nearly do.
import fc from 'fast-check';
import { backendRef, filter } from './gateway-objects.ts';

export const pick = <T>(...values: T[]) => fc.constantFrom(...values);
export const sometimes = <T>(arbitrary: fc.Arbitrary<T>, oneIn = 4) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });

/** As JSON would leave it: plain objects, without the fields that are undefined. */
export const plain = (value) => JSON.parse(JSON.stringify(value));

const prefixPath = pick('/', '/a', '/a/', '/a/b', '/ab', '/B', '/a.b', '/a%20b').map((value) => ({
  type: 'PathPrefix',
  value,
}));

const path = fc.oneof(
  { weight: 4, arbitrary: prefixPath },
  pick('/', '/a', '/a/', '/b/a').map((value) => ({ type: 'Exact', value })),
  pick('/b[0-9]+', '/(a|b)/.+', '/(?!a).*').map((value) => ({ type: 'RegularExpression', value })),
);

const valueMatch = (name: string, exact: string, regex: string) =>
  pick([{ type: 'Exact', name, value: exact }], [{ type: 'RegularExpression', name, value: regex }]);

const matchOf = (paths: typeof path) =>
  fc.record({
    path: paths,
    method: sometimes(pick('GET', 'POST'), 6),
    headers: sometimes(valueMatch('X-Pick', 'always', 'al.*'), 6),
    queryParams: sometimes(valueMatch('go', '1', '\\d*'), 6),
  });

const replacingPrefix = pick('/', '', '/new', '/new/').map((replacePrefixMatch) => ({
  type: 'ReplacePrefixMatch',
  replacePrefixMatch,
}));
const newPath = fc.oneof(replacingPrefix, pick({ type: 'ReplaceFullPath', replaceFullPath: '/whole' }));

const rewrite = fc
  .record({ hostname: sometimes(pick('inner.test'), 2), path: newPath })
  .map((settings) => filter('URLRewrite', settings));

const redirect = fc
  .record({
    scheme: sometimes(pick('http', 'https'), 2),
    hostname: sometimes(pick('away.test'), 2),
    port: sometimes(pick(80, 443, 8443)),
    path: sometimes(newPath, 2),
    statusCode: pick(301, 302, 308),
  })
  .map((settings) => filter('RequestRedirect', settings));

const otherFilter = (service: fc.Arbitrary<string>) =>
  fc.oneof(
    pick(
      filter('RequestHeaderModifier', { set: [{ name: 'Host', value: 'set.test' }] }),
      filter('ResponseHeaderModifier', { add: [{ name: 'X-Added', value: '1' }] }),
      filter('CORS', { allowOrigins: ['https://friend.test'], maxAge: 5 }),
      filter('ExtensionRef', { group: 'other.test', kind: 'Guard', name: 'guard' }),
    ),
    service.map((key) => filter('RequestMirror', { backendRef: backendRef(key, { weight: undefined }) })),
  );

/** `service` gives the keys of Services. */
export function ruleOf(service: fc.Arbitrary<string>): fc.Arbitrary<object> {
  const backendRefs = fc.array(
    fc.tuple(service, pick(1, 1, 3, 0)).map(([key, weight]) => backendRef(key, { weight })),
    { minLength: 1, maxLength: 2 },
  );
  const onePrefix = fc.tuple(matchOf(prefixPath));
  return fc
    .oneof(
      {
        weight: 4,
        arbitrary: fc.record({
          matches: fc.array(matchOf(path), { minLength: 1, maxLength: 2 }),
          filters: sometimes(fc.tuple(otherFilter(service)), 3),
          timeouts: sometimes(pick({ request: '30s' })),
          retry: sometimes(pick({ attempts: 2, codes: [502] })),
          backendRefs,
        }),
      },
      fc.record({ matches: onePrefix, filters: fc.tuple(rewrite), backendRefs }),
      fc.record({ matches: onePrefix, filters: fc.tuple(redirect) }),
    )
    .map(plain);
}
