// `SEED=7 npx tsx test/run.ts THIS_FILE` tries other manifests and requests.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Command } from 'commander';
import fc from 'fast-check';
import { explain } from '../../src/answers/explain/explain.ts';
import type { Explanation } from '../../src/answers/explain/explanation.ts';
import { parseQuestion } from '../../src/answers/explain/question.ts';
import { readRouting } from '../../src/answers/survey/read-routing.ts';
import { addAnswerFlags } from '../../src/cli/flags/answer.ts';
import { selfSigned } from '../rig/certificates.ts';
import { NO_FLAGS } from '../rig/check.ts';
import { FilePortico } from '../rig/files.ts';
import {
  CONTROLLER_NAME,
  gateway,
  listener,
  listenerSet,
  parentRef,
  routeObject,
  terminating,
} from '../rig/gateway-objects.ts';
import { startEcho } from '../rig/loopback.ts';
import { tlsSecretObject } from '../rig/objects.ts';
import { pick, plain, ruleOf, sometimes } from '../rig/route-arbitraries.ts';
import { BACKENDS, requestsFor } from './explain/arbitraries.ts';

const SEED = Number(process.env.SEED ?? 1);
const REQUESTS = 1200;
const DOMAINS = Array.from({ length: 30 }, (_, at) => `d${at}`);

const echoes = await Promise.all(BACKENDS.map((name) => startEcho(name)));
after(() => echoes.map((echo) => echo.close()));
const certificates = { any: selfSigned(['any.test']), own: selfSigned(['own.test']) };

const rule = ruleOf(pick(...BACKENDS, ...BACKENDS, 'missing'));

/** Some domains have listeners of their own, which keep the Gateway's wider ones away. */
function objectsOf(domain: string): fc.Arbitrary<object[]> {
  const hostname = pick(`x.${domain}.test`, `x.${domain}.test`, `*.${domain}.test`, `*.x.${domain}.test`);
  const own = parentRef(domain, { kind: 'ListenerSet' });
  const route = fc.record({
    parents: pick([parentRef('edge')], [own], [parentRef('edge'), own]),
    hostnames: fc.uniqueArray(hostname, { minLength: 1, maxLength: 2 }),
    rules: fc.array(rule, { minLength: 1, maxLength: 3 }),
  });
  return fc.tuple(sometimes(hostname, 2), fc.array(route, { minLength: 2, maxLength: 4 })).map(([hostname, routes]) => {
    const listeners = [
      listener('http', 'HTTP', 80, { hostname }),
      listener('https', 'HTTPS', 443, { hostname, ...terminating('own') }),
    ];
    return [
      ...(hostname ? [listenerSet(domain, 'edge', listeners)] : []),
      ...routes.map((short, at) => routeObject('HTTPRoute', `${domain}-${at}`, short)),
    ];
  });
}

function manifests(): object[] {
  const [drawn] = fc.sample(fc.tuple(rule, ...DOMAINS.map(objectsOf)), { seed: SEED, numRuns: 1, unbiased: true });
  const [forAnyHost, ...ofDomains] = drawn;
  const listeners = [listener('http', 'HTTP', 80), listener('https', 'HTTPS', 443, terminating('any'))];
  return plain([
    gateway('edge', listeners, { allowedListeners: { namespaces: { from: 'Same' } } }),
    routeObject('HTTPRoute', 'any-host', { parents: 'edge', rules: [forAnyHost] }),
    ...ofDomains.flat(),
    ...echoes.flatMap((echo) => echo.objects),
    ...Object.entries(certificates).map(([name, pair]) => tlsSecretObject('default', name, pair)),
  ]);
}

/** Of several backends, the prediction is the one that answered, if it is among them. */
function predicted({ outcome }: Explanation, answered?: string): object {
  if (outcome.kind !== 'forward') return { status: outcome.status, location: outcome.location };
  const backends = outcome.backends.map(({ name }) => /(\w+):80$/.exec(name)?.[1]);
  const backend = backends.includes(answered) ? answered : backends.join(' or ');
  return { status: 200, location: undefined, backend, path: outcome.path, host: outcome.host };
}

test('explain predicts what Envoy does for a Gateway', async (t) => {
  const portico = await FilePortico.start({ 'all.yaml': manifests() });
  t.after(() => portico.stop());
  const flags = addAnswerFlags(new Command()).parse([], { from: 'user' }).opts();
  const { routing } = await readRouting([portico.folder], flags, NO_FLAGS, {
    score: () => 0,
    complete: () => {},
    gatewayController: CONTROLLER_NAME,
  });
  const met = new Set<string>();

  const sni = sometimes(pick('elsewhere.test'), 10);
  const property = fc.asyncProperty(requestsFor(DOMAINS), sni, async ({ url, method, headers: drawn }, otherName) => {
    const [, scheme, authority, uri] = /^(\w+):\/\/([^/]+)(.*)$/.exec(url);
    const preflight = method === 'OPTIONS' && { 'access-control-request-method': 'PUT' };
    const headers = plain({ ...drawn, ...preflight, host: authority });
    const dialled = `${scheme}://${otherName ?? authority.replace(/:\d+$/, '')}${uri}`;
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    const question = parseQuestion({ url: dialled, method, headers: lines });
    const explanation = explain(routing, question);
    // Where a draw chooses among routes, no one answer can be foretold.
    fc.pre(explanation.checks.every(({ result }) => result !== 'assumed'));
    const { status, seen, fingerprint, ...response } = await portico.send({
      url,
      method,
      headers,
      sni: question.serverName,
    });

    const received = seen && { backend: seen.backend, path: seen.path, host: seen.headers?.host };
    const actual = { status, location: response.headers.location, ...received };
    const message = `Envoy gave ${JSON.stringify(actual)}, against ${JSON.stringify(explanation)}`;
    assert.deepEqual(actual, predicted(explanation, seen?.backend), message);
    assert.equal(fingerprint, certificates[explanation.tls?.certificate.secret.split('/')[1]]?.fingerprint, message);
    met.add(String(status)).add(String(explanation.host?.match));
    if (seen && seen.path !== question.rawUri) met.add('rewrite');
  });
  await fc.assert(property, { seed: SEED, numRuns: REQUESTS, unbiased: true, includeErrorInReport: true });
  const wanted = '200 301 302 400 404 421 500 exact wildcard catch-all rewrite'.split(' ');
  const missed = wanted.filter((kind) => !met.has(kind));
  assert.deepEqual(missed, [], 'the requests should meet every kind of answer');
});
