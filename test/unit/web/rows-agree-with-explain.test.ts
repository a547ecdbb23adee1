// Reads the table of routes from the top, as a person would, and compares what it promises with `explain`, which
// integration/explain-predicts-envoy.test.ts compares with Envoy.

import assert from 'node:assert/strict';
import { unescapeBuffer } from 'node:querystring';
import { test } from 'node:test';
import fc from 'fast-check';
import { describeConditions } from '../../../src/answers/explain/describe-conditions.ts';
import { explain } from '../../../src/answers/explain/explain.ts';
import type { Explanation } from '../../../src/answers/explain/explanation.ts';
import { entranceOf, tlsPortOf } from '../../../src/answers/explain/matching.ts';
import { parseQuestion, type Question } from '../../../src/answers/explain/question.ts';
import { TracedRequest } from '../../../src/answers/explain/traced-request.ts';
import { CATCH_ALL } from '../../../src/model/host.ts';
import { handshakeOnPort } from '../../../src/model/match.ts';
import { encodePath } from '../../../src/support/url-paths.ts';
import type { RouteRow } from '../../../src/web/route-rows.ts';
import { BACKENDS, ingressesOf, requestsFor } from '../../integration/explain/arbitraries.ts';
import { authority, selfSigned } from '../../rig/certificates.ts';
import { World } from '../ingress/fixture.ts';
import { rowsOf, sourceOf } from './fixture.ts';

const SEED = 11;
const WORLDS = 150;
const REQUESTS = 40;
const GUARDS = { addresses: 'IP list', 'basic-auth': 'basic auth' };

const SERVER_SNIPPETS = [
  'location = /a { return 204; } location /b { return 404; } location ~* b7$ { deny all; }',
  'location ^~ /a/ { return 302 /b; } location ~ ^/(ab|B) { return 410; }',
  'if ($http_x_pick = "never") { return 404; }',
  'if ($request_method = POST) { set $seen 1; }',
  'rewrite ^/ab$ /a/b last;',
  'return 404;',
];

const { cert, key } = selfSigned(['*.d.test']);

function worldOf(ingresses, snippet: string | undefined, isHostless: boolean): World {
  const world = new World()
    .service('d-empty', [])
    .secret('default/wildcard', { 'tls.crt': cert, 'tls.key': key })
    .secret('default/clients', { 'ca.crt': authority('clients').cert })
    .secret('default/users', { auth: 'ada:{PLAIN}password' });
  for (const name of [...BACKENDS.map((backend) => `d-${backend}`), 'blue']) world.service(name);
  for (const [at, ingress] of ingresses.entries()) {
    const annotations = { ...ingress.annotations, ...(at === 0 && snippet ? { 'server-snippet': snippet } : {}) };
    world.ingress({ ...ingress, annotations, ...(at === 0 && isHostless ? { host: undefined, tls: undefined } : {}) });
  }
  return world;
}

/** By nothing but what the row shows. */
function takesPath({ match, rule }: RouteRow, path: string): boolean {
  const shown = encodePath(match.path);
  if (match.kind === 'exact') return path === shown;
  if (match.kind === 'starts-with') return path.startsWith(shown);
  if (match.kind === 'prefix') return path === shown || path.startsWith(shown.replace(/\/?$/, '/'));
  // A regex meets the bytes of the decoded path.
  const [source, decoded] = [Buffer.from(match.path).toString('latin1'), unescapeBuffer(path).toString('latin1')];
  return new RegExp(rule?.service ? `^${source}` : source, match.ignoreCase ? 'i' : '').test(decoded);
}

/** The conditions that the request meets, in the words of the rows. */
function conditionsMet(world: World, question: Question, { host, request }: Explanation): Set<string> {
  const handshake = question.overTls
    ? handshakeOnPort(world.model, tlsPortOf(world.model), question.serverName)
    : undefined;
  const traced = new TracedRequest(
    question,
    request.normalisedPath,
    entranceOf(world.model, question.overTls),
    handshake?.kind === 'terminate' ? handshake : undefined,
  );
  const met = world.host(host.name).routes.filter((route) => route.when.every((one) => traced.meets(one, route)));
  return new Set(met.map(({ when }) => describeConditions(when)));
}

/** Returns what kind of promise was checked. */
function checkRows(rows: RouteRow[], met: Set<string>, explained: Explanation): string {
  const { host, request, outcome, checks, rule, replaced, idleCanary } = explained;
  const path = request.normalisedPath;
  const candidates = rows.filter((row) => (row.host ?? CATCH_ALL) === host.name && takesPath(row, path));
  if (candidates.some(({ moreCases }) => moreCases > 0)) return 'abridged';
  const row = candidates.find(({ cases }) => cases.some(({ when }) => met.has(when)));
  const promised = row?.cases.find(({ when }) => met.has(when));
  const failed = checks.find(
    ({ result, detail }) => result === 'failed' && (replaced ?? outcome).cause?.includes(detail),
  );
  const first = replaced?.restartsAt ? replaced : outcome;
  const isRedirected = first.cause === 'HTTP is redirected to HTTPS';

  if (!row) {
    const isUnserved = outcome.status === 404 || path === '/healthz' || failed || isRedirected;
    assert.ok(isUnserved && !rule?.service, 'only what no rule takes may lack a row');
    return 'no row';
  }
  assert.equal(row.rule?.ingress, rule?.ingress);
  if (isRedirected) {
    assert.ok(row.features.includes('HTTPS redirect'));
    return 'redirect to HTTPS';
  }
  if (failed && !promised.cause?.includes('denied')) {
    assert.ok(row.features.includes(GUARDS[failed.kind]));
    return 'guard';
  }
  if (idleCanary) assert.deepEqual(row.idleCanary, idleCanary);
  if (replaced?.restartsAt) {
    assert.deepEqual([promised.status, promised.restartsAt], [replaced.status, replaced.restartsAt]);
    return 'restart';
  }
  assert.deepEqual([promised.status, promised.errorPage], [outcome.status, outcome.errorPage]);
  if (outcome.kind !== 'forward') return `${row.match.kind} reply`;
  const sharesOf = ({ backends }) => backends.map(({ name, percent }) => `${percent}% ${name}`);
  assert.deepEqual(sharesOf(promised), sharesOf(outcome));
  return `${row.match.kind} forward`;
}

test('the first row and case that fit a request say what explain says, and a search for its URL finds them', async () => {
  const snippet = fc.option(fc.constantFrom(...SERVER_SNIPPETS), { nil: undefined, freq: 2 });
  const isHostless = fc.constantFrom(true, false, false, false);
  const requests = fc.array(requestsFor(['d']), { minLength: REQUESTS, maxLength: REQUESTS });
  const drawn = fc.tuple(ingressesOf('d', 'http://auth.test/'), snippet, isHostless, requests);
  const kinds = new Set<string>();
  for (const [ingresses, serverSnippet, hostless, asked] of fc.sample(drawn, { seed: SEED, numRuns: WORLDS })) {
    const world = worldOf(ingresses, serverSnippet, hostless);
    const rows = await rowsOf(world, 'routes');
    for (const { url, method, from, subject, headers } of asked) {
      const lines = Object.entries(headers).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
      const question = parseQuestion({ url, method, headers: lines, clientAddress: from, clientCertificate: subject });
      const explained = explain(sourceOf(world).routing, question);
      if (!explained.host) continue;
      const met = conditionsMet(world, question, explained);
      const found = await rowsOf(world, 'routes', url);
      try {
        kinds.add(checkRows(rows, met, explained));
        assert.notEqual(checkRows(found, met, explained), 'no row');
      } catch (error) {
        const facts = { ingresses, serverSnippet, hostless, lines, explained, found };
        throw new Error(`${method} ${url}: ${JSON.stringify(facts)}`, { cause: error });
      }
    }
  }
  const expected = ['exact', 'prefix', 'regex'].flatMap((kind) => [`${kind} forward`, `${kind} reply`]);
  for (const kind of [...expected, 'starts-with reply', 'guard', 'restart', 'redirect to HTTPS', 'no row']) {
    assert.ok(kinds.has(kind), `no request came to: ${kind}`);
  }
});
