// `SEED=7 npx tsx test/run.ts THIS_FILE` tries other routes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { compareHostsOf } from '../../../src/answers/equivalence/hosts.ts';
import { entranceOf, hostsFor, routeFor } from '../../../src/answers/explain/matching.ts';
import { parseQuestion, type WrittenRequest } from '../../../src/answers/explain/question.ts';
import { TracedRequest } from '../../../src/answers/explain/traced-request.ts';
import type { Model } from '../../../src/model/model.ts';
import type { Condition, PathMatch, Route, Test } from '../../../src/model/route.ts';
import type { Termination } from '../../../src/model/server-name.ts';
import { mainFleetModel } from '../../rig/main-fleet.ts';
import { answer, route } from '../../rig/producer.ts';

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 150);

const PATHS = ['/', '/a', '/a/', '/a/b', '/ab', '/b'];
const HANDSHAKE: Termination = {
  kind: 'terminate',
  certificate: 'a',
  clientCa: { id: 'ca', certificates: 'PEM', fingerprints: ['00'], depth: 1 },
};

const paths = fc.oneof(
  fc.record({ kind: fc.constantFrom('exact', 'startsWith'), path: fc.constantFrom(...PATHS) }),
  fc.record({ kind: fc.constant('segments'), path: fc.constantFrom('/a', '/a/b', '/b') }),
  fc.record({
    kind: fc.constant('pattern'),
    pattern: fc.record({
      source: fc.constantFrom('^/', '^/a', '^/a/.+', '^/ab?$', '^/b|b$', 'b'),
      ignoreCase: fc.boolean(),
    }),
  }),
) as fc.Arbitrary<PathMatch>;

// These values are harmless enough to be shown in an example.
const tests = fc.constantFrom<Test>(
  { equals: 'always' },
  { equals: 'never' },
  { equals: '' },
  { present: true },
  { matches: { source: '^always$' } },
  { matches: { source: '^(never)?$' } },
);
const negation = fc.constantFrom(undefined, true);
const conditions = fc.oneof(
  fc.record({ subject: fc.constant({ fact: 'header', name: 'h' }), test: tests, negate: negation }),
  fc.record({ subject: fc.constant({ fact: 'cookie', name: 'c' }), test: tests }),
  fc.record({ subject: fc.constant({ fact: 'scheme' }), test: fc.constant({ equals: 'http' }), negate: negation }),
  fc.record({ connection: fc.constantFrom('plain', 'certified', 'verified') }),
) as fc.Arbitrary<Condition>;

const routes = fc
  .tuple(fc.constantFrom(200, 204, 404), paths, fc.array(conditions, { maxLength: 2 }))
  .map(([status, path, when]) => route(answer(status), { path, when }));

/** A list, and a copy that is shuffled, or has one route more or less. */
const pairs = fc.array(routes, { minLength: 1, maxLength: 6 }).chain((old) => {
  const { length } = old;
  const shuffled = fc.shuffledSubarray(old, { minLength: length });
  const edited = fc
    .tuple(fc.nat(length), fc.nat(1), fc.array(routes, { maxLength: 1 }))
    .map(([at, removed, added]) => old.toSpliced(at, removed, ...added));
  return fc.tuple(fc.constant(old), fc.oneof(shuffled, edited));
});

const sent = (name: string) => [[], ...['', 'always', 'never', 'other'].map((value) => [name + value])];
const requests = fc
  .tuple(
    fc.constantFrom('http', 'https'),
    fc.constantFrom(...PATHS, '/A', '/A/x', '/AB', '/a/x', '/a/b/x', '/abx', '/ax', '/b/', '/B', '/x', '/xb', '/xbx'),
    fc.constantFrom(...sent('h: ')),
    fc.constantFrom(...sent('cookie: c=')),
    fc.constantFrom(undefined, 'CN=ada'),
  )
  .map(([scheme, path, header, cookie, clientCertificate]) => ({
    url: `${scheme}://shop.test${path}`,
    headers: [...header, ...cookie],
    clientCertificate,
  }));

function statusOf(model: Model, request: WrittenRequest): number | false {
  const question = parseQuestion(request);
  const entrance = entranceOf(model, question.overTls);
  const handshake = question.overTls && question.serverName === 'shop.test' ? HANDSHAKE : undefined;
  const traced = new TracedRequest(question, question.rawUri, entrance, handshake);
  const { action } = routeFor(hostsFor(model, entrance, 'shop.test')[0], traced);
  return action.kind === 'reply' && action.status;
}

const modelOf = (list: Route[]) =>
  mainFleetModel({ hosts: { 'shop.test': list }, handshakes: { 'shop.test': HANDSHAKE } });

test('routes that are called identical answer alike, and each example is answered differently', () => {
  const many = fc.sample(requests, { seed: SEED, numRuns: 100 });
  const counts = { identical: 0, shown: 0, unshown: 0 };
  const property = fc.property(pairs, (pair) => {
    const [old, next] = pair.map(modelOf);
    const [{ differences }] = compareHostsOf(old, next, (name) => name === 'shop.test');
    const examples = differences.flatMap(({ request }) => request ?? []);
    for (const request of examples) assert.notEqual(statusOf(old, request), statusOf(next, request));
    if (differences.length > 0) {
      counts[examples.length > 0 ? 'shown' : 'unshown']++;
      return;
    }
    counts.identical++;
    for (const request of many) assert.equal(statusOf(old, request), statusOf(next, request), JSON.stringify(request));
  });
  fc.assert(property, { seed: SEED, numRuns: RUNS, includeErrorInReport: true });
  const { identical, shown, unshown } = counts;
  assert.ok(identical > RUNS / 5 && shown > RUNS / 10 && unshown < RUNS / 10, JSON.stringify(counts));
});
