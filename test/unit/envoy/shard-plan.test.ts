import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { planShards } from '../../../src/envoy/routes/shard-plan.ts';
import { isSharded } from '../../../src/envoy/routes/shards.ts';
import { closedRoutes } from '../../../src/model/host.ts';
import { matchesPath } from '../../../src/model/match.ts';
import type { Route } from '../../../src/model/route.ts';

const [everything] = closedRoutes();
const routeFor = (kind: string, path: string, more = {}): Route => ({ ...everything, path: { kind, path }, ...more });
const numbered = (count: number, more = (_at: number) => ({})): Route[] => [
  ...Array.from({ length: count }, (_, at) => routeFor('segments', `/api/v1/p${at}`, more(at))),
  everything,
];

function shardFor(shards, uri: string): Route[] {
  const entries = shards.flatMap(({ prefixes, routes }) => prefixes.map((prefix) => ({ prefix, routes })));
  const fitting = entries.filter(({ prefix }) => uri.startsWith(prefix));
  return fitting.sort((left, right) => right.prefix.length - left.prefix.length)[0].routes;
}

it("a path's shard has all the routes that match it, in their order", () => {
  const textOf = (minLength: number) => fc.string({ unit: fc.constantFrom(...'ab/z'), minLength, maxLength: 7 });
  const kinds = fc.constantFrom('exact', 'segments', 'startsWith');
  const routes = fc.tuple(kinds, textOf(2)).map(([kind, text]) => {
    return routeFor(kind, kind === 'segments' ? `/${text}`.replace(/\/$/, 'a') : `/${text}`);
  });
  let divided = 0;
  const property = fc.property(
    fc.array(routes, { minLength: 100, maxLength: 300 }),
    fc.array(textOf(0), { minLength: 50, maxLength: 50 }),
    (some, texts) => {
      const all = [...some, everything];
      const shards = planShards(all);
      if (!shards) return;
      divided++;
      for (const path of [...texts.map((text) => `/${text}`), ...some.map((route) => route.path.path)]) {
        const matching = (among: Route[]) => among.filter((route) => matchesPath(route.path, path));
        assert.deepEqual(matching(shardFor(shards, `${path}?a/b`)), matching(all), path);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
  assert.ok(divided > 30, `only ${divided} hosts were divided`);
});

it('shards are small, and one more path changes one of them', () => {
  const routes = numbered(2000);
  const before = planShards(routes);
  assert.ok(before.every((shard) => shard.routes.length <= 26));
  const known = new Set(before.map((shard) => JSON.stringify(shard)));
  const after = planShards([routeFor('exact', '/api/v1/p77/new'), ...routes]);
  assert.equal(after.filter((shard) => !known.has(JSON.stringify(shard))).length, 1);
});

it('a host stays whole if a rate limit would count in two shards', () => {
  const limited = (key: string) => ({ rateLimit: { key, buckets: [{ requests: 1, perSeconds: 1, burst: 1 }] } });
  assert.ok(planShards(numbered(200, (at) => limited(`own-${at}`))));
  assert.equal(planShards(numbered(200, (at) => (at % 100 === 7 ? limited('shared') : {}))), undefined);
});

it('a host stays whole if its routes are regexes, or a path has a question mark', () => {
  const regexes = numbered(200, (at) => ({ path: { kind: 'pattern', pattern: { source: `^/${at}` } } }));
  assert.equal(planShards(regexes), undefined);
  assert.equal(planShards([routeFor('startsWith', '/api/v1/p7?'), ...numbered(200)]), undefined);
});

it('a host stays whole if a route finds the client in a header of its own', () => {
  const hostWith = (routes: Route[]) => ({ fleet: 'main', table: '', name: 'a.test', routes });
  const clientSource = { header: 'x-client', proxies: [] };
  assert.equal(isSharded(hostWith(numbered(200))), true);
  assert.equal(isSharded(hostWith(numbered(200, (at) => (at === 7 ? { clientSource } : {})))), false);
});
