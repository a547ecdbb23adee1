// `SEED=7 npx tsx test/run.ts THIS_FILE` tries other manifests and requests.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Command } from 'commander';
import fc from 'fast-check';
import { explain } from '../../src/answers/explain/explain.ts';
import type { Explanation } from '../../src/answers/explain/explanation.ts';
import { parseQuestion } from '../../src/answers/explain/question.ts';
import { readRouting } from '../../src/answers/survey/read-routing.ts';
import { addAnswerFlags, commandLineOf } from '../../src/cli/flags/answer.ts';
import { DEFAULT_GATEWAY_CONTROLLER } from '../../src/gateway/options.ts';
import { configMapObject, fileOf } from '../rig/answers.ts';
import { authority, selfSigned } from '../rig/certificates.ts';
import { convert } from '../rig/conversion.ts';
import { endpointSliceObject, ingressObject, serviceObject, tlsSecretObject } from '../rig/objects.ts';
import { BACKENDS, ingressesOf, requestsFor } from './explain/arbitraries.ts';

const SEED = Number(process.env.SEED ?? 1);
const REQUESTS = 2500;
const DOMAINS = Array.from({ length: 30 }, (_, at) => `d${at}`);
const SETTINGS = ['--configmap=default/settings'];

const secret = (name: string, stringData: object) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  stringData,
});

function servicesOf(domain: string): object[] {
  return [...BACKENDS, 'empty'].flatMap((backend) => {
    const service = {
      namespace: 'default',
      name: `${domain}-${backend}`,
      portName: 'http',
      port: 80,
      targetPort: 8080,
    };
    return [serviceObject(service), endpointSliceObject(service, backend === 'empty' ? [] : ['192.0.2.9'])];
  });
}

const SURROUNDINGS = [
  ...DOMAINS.flatMap(servicesOf),
  tlsSecretObject('default', 'wildcard', selfSigned(DOMAINS.map((domain) => `*.${domain}.test`))),
  secret('users', { auth: 'ada:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=' }),
  secret('clients', { 'ca.crt': authority('clients').cert }),
];

async function routingFor(objects: object[], flags: string[]) {
  const command = addAnswerFlags(new Command()).parse([...SETTINGS, ...flags], { from: 'user' });
  const reading = { score: () => 0, complete: () => {}, gatewayController: DEFAULT_GATEWAY_CONTROLLER };
  return (await readRouting([fileOf(objects)], command.opts(), commandLineOf(command), reading)).routing;
}

/** Without the words for it, and the names of the objects that have decided. */
function outcomeOf({ outcome, tls, checks }: Explanation): object {
  const certificate = tls?.mode === 'terminate' && [tls.certificate.names, tls.asksForClientCertificate];
  const logins = checks.map(({ kind }) => kind).filter((kind) => kind.endsWith('-auth') || kind === 'rate-limit');
  const { kind, status, location, errorPage, path, host, mirror, intercepted, backends = [] } = outcome;
  const shares = {};
  for (const { name, percent } of backends) shares[name] = (shares[name] ?? 0) + percent;
  return { certificate, logins, kind, status, location, errorPage, path, host, mirror, intercepted, shares };
}

/** Calls `check` with the verdict of each request's host, and its explanation before and after. */
async function forEachRequest(seed: number, settings: object, flags: string[], check): Promise<void> {
  const drawing = fc.tuple(...DOMAINS.map((domain) => ingressesOf(domain, 'http://auth.default.svc/check')));
  const [drawn = []] = fc.sample(drawing, { seed, numRuns: 1, unbiased: true });
  const ingresses = drawn.flat().map((short) => ingressObject(short));
  const snippets = { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' };
  const others = [...SURROUNDINGS, configMapObject('default', 'settings', { ...snippets, ...settings })];
  const { objects, hosts, gateway } = await convert([...ingresses, ...others], [...SETTINGS, ...flags]);
  const old = await routingFor([...ingresses, ...others], []);
  const next = await routingFor([...objects, ...others], [`--shared-gateway=${gateway}`]);
  const verdicts = new Map(hosts.map((found) => [found.host, found]));

  const property = fc.property(requestsFor(DOMAINS), ({ url, method, from, subject, headers }) => {
    const all = Object.entries({ ...headers, 'content-length': method === 'POST' && 20 });
    const lines = all.filter(([, value]) => value).map(([name, value]) => `${name}: ${value}`);
    const question = parseQuestion({ url, method, headers: lines, clientAddress: from, clientCertificate: subject });
    const [before, after] = [explain(old, question), explain(next, question)];
    const name = before.host?.match === 'catch-all' ? '*' : before.host?.name;
    if (before.host) check(verdicts.get(name)?.verdict ?? 'identical', before, after);
  });
  fc.assert(property, { seed, numRuns: REQUESTS, unbiased: true, includeErrorInReport: true });
}

const described = (...both: Explanation[]): string => JSON.stringify(both.map(({ tls, problems, ...rest }) => rest));

const isRefusal = ({ outcome }: Explanation): boolean =>
  outcome.kind === 'reply' && [400, 401, 403].includes(outcome.status);

function assertStillRefused(before: Explanation, after: Explanation): void {
  if (isRefusal(before)) assert.notEqual(after.outcome.kind, 'forward', described(before, after));
}

const CONFIGURATIONS = {
  'with the defaults': {},
  'behind a trusted proxy': {
    'use-forwarded-headers': 'true',
    'proxy-real-ip-cidr': '127.0.0.1/32',
    'block-user-agents': 'bot',
  },
};

for (const [at, [name, settings]] of Object.entries(CONFIGURATIONS).entries()) {
  test(`a host that is called identical explains every request as before, ${name}`, async (t) => {
    const counts = { identical: 0, other: 0, forwarded: 0, refused: 0 };
    await forEachRequest(SEED + at, settings, [], (verdict, before, after) => {
      assertStillRefused(before, after);
      counts[verdict === 'identical' ? 'identical' : 'other']++;
      if (verdict !== 'identical') return;
      assert.deepEqual(outcomeOf(after), outcomeOf(before), described(before, after));
      counts.forwarded += Number(before.outcome.kind === 'forward');
      counts.refused += Number(isRefusal(before));
    });
    t.diagnostic(JSON.stringify(counts));
    assert.ok(counts.forwarded > 50 && counts.refused > 0, JSON.stringify(counts));
  });
}

test('without policies, no request that a guard has refused reaches a backend', async () => {
  let refused = 0;
  await forEachRequest(SEED + 2, {}, ['--standard-only'], (_verdict, before, after) => {
    // Without a policy a wildcard spans any number of labels, and takes names that were another host's.
    if (before.host?.name !== after.host?.name) return;
    refused += Number(isRefusal(before));
    assertStillRefused(before, after);
  });
  assert.ok(refused > 30, `only ${refused} were refused`);
});
