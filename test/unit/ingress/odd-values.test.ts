import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { renderResources } from '../../../src/envoy/resources.ts';
import { ANNOTATIONS, SETTINGS } from '../../../src/ingress/catalog.ts';
import { encodeResource } from '../../../src/xds/resource.ts';
import { World } from './fixture.ts';

const words = (text: string) => fc.constantFrom(...text.trim().split(/\s+/));
const joined = (part: fc.Arbitrary<string>, separator: string, maxLength: number) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));

const word = fc.oneof(
  words(`true off on 0 1 -1 404 99999999999 1g 5m cookie basic users HTTPS GET CN=( 10.0.0.0/8 ::/0 * ~ ~* / /a /$1 /a?b
    $1 $host $uri $request_uri $http_x $cookie_c $status $v $nothing \${ $constructor __proto__ % é \ud800 ^/(.*) (?!a) [
    http://gate.test https://$host $scheme://a.test:1 http://[::1] last break redirect all always X-A: ""`),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const value = fc.oneof(word, joined(word, '', 3), joined(word, ' ', 2), joined(word, ',', 2));

const directive = fc
  .tuple(
    words('set rewrite return add_header more_set_headers proxy_set_header deny expires auth_request_set'),
    joined(word, ' ', 3),
  )
  .map(([name, args]) => `${name} ${args};`);
const opening = fc.oneof(
  fc.tuple(word, words('= != ~ !~*'), word).map((test) => `if (${test.join(' ')})`),
  joined(word, ' ', 2).map((args) => `location ${args}`),
);
const block = fc.tuple(opening, directive).map(([head, inner]) => `${head} { ${inner} }`);
const snippet = joined(fc.oneof(directive, block), '\n', 2);

function entriesOf(names: string[]) {
  const snippets = names.filter((name) => name.endsWith('-snippet'));
  const entry = fc.oneof(fc.tuple(fc.constantFrom(...names), value), fc.tuple(fc.constantFrom(...snippets), snippet));
  return fc.array(entry, { maxLength: 2 }).map(Object.fromEntries);
}

/** These switch on the features whose other annotations are otherwise never read. */
const switches = fc.constantFrom(
  { 'auth-url': 'http://gate.test/' },
  { 'use-regex': true, 'enable-cors': true, affinity: 'cookie' },
  { 'rewrite-target': '/$1', 'mirror-target': 'http://copy.test$request_uri', 'proxy-redirect-from': '/' },
  {},
);

it('no value or path crashes the translation, or touches another host', () => {
  const world = new World().service('app').ingress({ name: 'neighbour', host: 'b.test' });
  renderResources(world.graph, world.translation.model, { sidecarPort: 9902 }, encodeResource);
  const path = joined(word, '', 2).map((rest) => `/${rest}`);
  const inputs = [switches, entriesOf([...ANNOTATIONS.keys()]), entriesOf([...SETTINGS.keys()]), path] as const;
  const property = fc.property(...inputs, (base, odd, settings, path) => {
    world.settings({}).ingress({ annotations: { ...base, ...odd }, paths: [path] });
    assert.deepEqual(world.routes('b.test'), ['/* -> app']);
    const { when, path: last } = world.settings(settings).host('b.test').routes.at(-1) ?? {};
    assert.deepEqual([when, last], [[], { kind: 'startsWith', path: '/' }]);
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 400) });
});
