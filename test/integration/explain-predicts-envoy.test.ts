// `SEED=7 npx tsx test/run.ts THIS_FILE` tries other manifests and requests.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { after, test } from 'node:test';
import { Command } from 'commander';
import fc from 'fast-check';
import { explain } from '../../src/answers/explain/explain.ts';
import type { Explanation } from '../../src/answers/explain/explanation.ts';
import { parseQuestion } from '../../src/answers/explain/question.ts';
import { readRouting } from '../../src/answers/survey/read-routing.ts';
import { addAnswerFlags } from '../../src/cli/flags/answer.ts';
import { authority, selfSigned } from '../rig/certificates.ts';
import { NO_FLAGS } from '../rig/check.ts';
import type { Response } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import { LOOPBACK, startEcho } from '../rig/loopback.ts';
import { endpointSliceObject, ingressObject, serviceObject, tlsSecretObject } from '../rig/objects.ts';
import { BACKENDS, ingressesOf, LOGIN, requestsFor } from './explain/arbitraries.ts';

const SEED = Number(process.env.SEED ?? 1);
const REQUESTS = 1200;
const DOMAINS = Array.from({ length: 60 }, (_, at) => `d${at}`);

const echoes = await Promise.all([...BACKENDS, 'auth'].map((name) => startEcho(name)));
after(() => echoes.map((echo) => echo.close()));
const authUrl = `http://${LOOPBACK}:${echoes.at(-1)?.port}/check`;
const wildcard = selfSigned(DOMAINS.map((domain) => `*.${domain}.test`));

function named(kind: string, name: string, contents: object): object {
  return { apiVersion: 'v1', kind, metadata: { namespace: 'default', name }, ...contents };
}

/** Each domain has its own, since a canary splits every route to its main Service. */
function servicesOf(domain: string): object[] {
  return [...BACKENDS, 'empty'].flatMap((backend, at) => {
    const targetPort = Number(echoes[at]?.port);
    const service = { namespace: 'default', name: `${domain}-${backend}`, portName: 'http', port: 80, targetPort };
    return [serviceObject(service), endpointSliceObject(service, backend === 'empty' ? [] : [LOOPBACK])];
  });
}

function manifests(seed: number, settings: Record<string, string>): object[] {
  const [user, password = ''] = LOGIN.split(':');
  const auth = `${user}:{SHA}${createHash('sha1').update(password).digest('base64')}`;
  const [drawn = []] = fc.sample(fc.tuple(...DOMAINS.map((domain) => ingressesOf(domain, authUrl))), {
    seed,
    numRuns: 1,
    unbiased: true,
  });
  const snippets = { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' };
  return [
    ...[...drawn.flat(), { name: 'any-host', paths: ['/b'], service: 'red' }].map((short) => ingressObject(short)),
    ...DOMAINS.flatMap(servicesOf),
    ...echoes.flatMap((echo) => echo.objects),
    tlsSecretObject('default', 'wildcard', wildcard),
    named('Secret', 'users', { data: { auth: btoa(auth) } }),
    named('Secret', 'clients', { data: { 'ca.crt': btoa(authority('clients').cert) } }),
    named('ConfigMap', 'settings', { data: { ...snippets, ...settings } }),
  ];
}

const echoBehind = (backend: string) => /(\w+):80$/.exec(backend)?.[1];

/** Of several backends, the prediction is the one that answered, if it is among them. */
function predicted({ outcome, tls, replaced }: Explanation, answered?: string): object {
  const ownCertificate = tls?.mode === 'terminate' && tls.certificate.source === 'secret';
  if (outcome.kind === 'forward') {
    const backends = outcome.backends.map(({ name }) => echoBehind(name));
    const backend = backends.includes(answered) ? answered : backends.join(' or ');
    const status = replaced?.statusIfSuccessful ?? 200;
    return { ownCertificate, status, location: undefined, backend, path: outcome.path, host: outcome.host };
  }
  assert.equal(outcome.kind, 'reply');
  const { status, location, errorPage } = outcome;
  if (!errorPage) return { ownCertificate, status, location };
  return { ownCertificate, status: status === 403 ? status : 200, location, backend: echoBehind(errorPage), path: '/' };
}

function observed({ status, headers, seen, fingerprint }: Response, isErrorPage: boolean): object {
  const received = seen && {
    backend: seen.backend,
    path: seen.path,
    ...(!isErrorPage && { host: seen.headers?.host }),
  };
  return { ownCertificate: fingerprint === wildcard.fingerprint, status, location: headers.location, ...received };
}

async function checkPredictions(portico: FilePortico, flags: string[], seed: number): Promise<Set<string>> {
  const ports = [`--http-port=${portico.target.http}`, `--https-port=${portico.target.https}`];
  const parsed = addAnswerFlags(new Command()).parse([...flags, ...ports], { from: 'user' });
  const { routing } = await readRouting([portico.folder], parsed.opts(), NO_FLAGS, {
    score: () => 0,
    complete: () => {},
  });
  const met = new Set<string>();

  const property = fc.asyncProperty(requestsFor(DOMAINS), async ({ url, method, from, subject, ...drawn }) => {
    const bodyBytes = method === 'POST' ? 20 : 0;
    const headers = Object.entries({ ...drawn.headers, 'content-length': bodyBytes }).filter(([, value]) => value);
    const lines = headers.map(([name, value]) => `${name}: ${value}`);
    const question = parseQuestion({ url, method, headers: lines, clientAddress: from, clientCertificate: subject });
    const explanation = explain(routing, question);
    const clientCert = subject ? { issuer: 'clients', subject: `/${subject}` } : undefined;
    const sent = { url, method, from, bodyBytes, clientCert, headers: Object.fromEntries(headers) };
    const response = await portico.send({ ...sent, sni: question.serverName });

    const { outcome, host } = explanation;
    const [actual, expected] = [
      observed(response, Boolean(outcome.errorPage)),
      predicted(explanation, response.seen?.backend),
    ];
    assert.deepEqual(actual, expected, `Envoy gave ${JSON.stringify(actual)}, against ${JSON.stringify(explanation)}`);
    met.add(String(response.status)).add(String(host?.match));
    if (explanation.replaced?.restartsAt) met.add('restart');
    if (outcome.kind === 'forward' && outcome.path !== question.rawUri) met.add('rewrite');
    if (outcome.kind === 'forward' && outcome.backends.some(({ canary }) => canary)) met.add('canary');
  });
  await fc.assert(property, { seed, numRuns: REQUESTS, unbiased: true, includeErrorInReport: true });
  return met;
}

const SETTINGS = {
  'with the defaults': {},
  'behind a trusted proxy': {
    'use-forwarded-headers': 'true',
    'proxy-real-ip-cidr': '127.0.0.1/32',
    'block-cidrs': '127.0.0.9/32',
    'use-port-in-redirects': 'true',
  },
};

for (const [at, [title, settings]] of Object.entries(SETTINGS).entries()) {
  test(`explain predicts what Envoy does ${title}`, async () => {
    const [seed, flags] = [SEED * 10 + at, ['--configmap=default/settings']];
    const portico = await FilePortico.start({ 'all.yaml': manifests(seed, settings) }, flags);
    try {
      const met = await checkPredictions(portico, flags, seed);
      const wanted = '200 301 302 308 400 401 403 404 503 exact wildcard catch-all rewrite canary restart'.split(' ');
      assert.deepEqual(
        wanted.filter((kind) => !met.has(kind)),
        [],
        'the requests should meet every kind of answer',
      );
    } finally {
      await portico.stop();
    }
  });
}
