import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { AnswerFlags } from '../../src/answers/answer.ts';
import type { DiffFlags } from '../../src/answers/diff/run.ts';
import { runDiff } from '../../src/answers/diff/run.ts';
import { ask, configMapObject, fileOf, withClass, yamlOf } from '../rig/answers.ts';
import { selfSigned } from '../rig/certificates.ts';
import { NO_FLAGS } from '../rig/check.ts';
import { ingressObject, type ShortIngress, tlsSecretObject } from '../rig/objects.ts';

const shop = (more: Partial<ShortIngress> = {}) =>
  ingressObject({ name: 'shop', host: 'shop.test', service: 'web', ...more });
const annotated = (annotations: ShortIngress['annotations']) => [shop({ annotations })];
const canary = (weight: number) =>
  shop({ name: 'next', service: 'web-next', annotations: { canary: true, 'canary-weight': weight } });
const users = (line: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'users' },
  stringData: { auth: line },
});

async function compare(old: object[] | string, next: object[] | string, flags: Partial<DiffFlags> = {}) {
  const [first, second] = [old, next].map((side) => (typeof side === 'string' ? fileOf(side, 'json') : fileOf(side)));
  const { text, json, exitCode } = await runDiff(first as string, second, flags as AnswerFlags, NO_FLAGS);
  return { text: text(), all: text() + JSON.stringify(json), exitCode };
}

const listed = (weight: number) =>
  JSON.stringify({
    services: [
      { name: 'shop', path: '/shop/', servers: [{ address: '127.0.0.1:9001', weight }, { address: '127.0.0.1:9002' }] },
    ],
  });
const settings = (data: Record<string, string>) => [shop(), configMapObject('edge', 'ingress-nginx-controller', data)];

const CHANGES: [title: string, old: object[] | string, next: object[] | string, said: RegExp][] = [
  ['a new host', [], [shop()], /^\+ host shop\.test\n\+ shop\.test\/: goes to default\/web:80 {2}\[default\/shop\]$/m],
  ['a lost path', [shop({ paths: ['/', '/api'] })], [shop()], /^- shop\.test\/api: goes to default\/web:80/m],
  [
    'another Service',
    [shop()],
    [shop({ service: 'api' })],
    /outcome: goes to default\/web:80 -> goes to default\/api:80/,
  ],
  ["a canary's share", [shop(), canary(20)], [shop(), canary(50)], /web:80 \(80%\).*\(20%\).* -> .*\(50%\).*\(50%\)/],
  [
    'a lost guard',
    annotated({ 'whitelist-source-range': '10.0.0.0/8' }),
    [shop()],
    /addresses: drops allow 10\.0\.0\.0\/8, deny all/,
  ],
  ['a rewrite', [shop()], annotated({ 'upstream-vhost': 'inner.test' }), /authority: adds inner\.test/],
  ['a protocol', [shop()], annotated({ 'backend-protocol': 'GRPC' }), /backend, protocol: http1 -> http2/],
  [
    'a closed route',
    [shop()],
    annotated({ 'whitelist-source-range': 'x' }),
    /answers 503[\s\S]*New error: Ingress default\/shop/,
  ],
  [
    'a snippet',
    [shop()],
    annotated({ 'configuration-snippet': 'more_set_headers "X-A: b";' }),
    /response headers: adds set x-a: \(hidden\)/,
  ],
  [
    'a setting',
    settings({}),
    settings({ 'use-proxy-protocol': 'true' }),
    /~ settings\n {4}proxy protocol: false -> true/,
  ],
  ['a class', [shop()], [withClass(shop(), 'portico')], /~ class\n {4}name: nginx -> portico/],
  ["a server's weight", listed(1), listed(3), /~ backend services\/shop:\d+\n {4}pods: .*9001 \(weight 3\)/],
];

for (const [title, old, next, said] of CHANGES) {
  test(`diff tells of ${title}`, async () => {
    const { text, exitCode } = await compare(old, next);
    assert.match(text, said);
    assert.equal(exitCode, 1);
  });
}

test('what changes no request is no change', async () => {
  const { text, exitCode } = await compare(
    [shop({ paths: ['/a', '/b'] })],
    [shop({ paths: ['/b', '/a'], annotations: { 'example.test/team': 'x', 'proxy-read-timeout': 60 } })],
  );
  assert.match(text, /No change\.$/);
  assert.equal(exitCode, 0);
});

test('it says so when a change may be hidden', async () => {
  const guard = { 'auth-type': 'basic', 'auth-secret': 'users' };
  const { text } = await compare(annotated(guard), annotated({ ...guard, 'proxy-read-timeout': 5 }));
  assert.match(text, /Routes of Ingress default\/shop are closed .* may not show/);
});

test('a changed key or password is noticed, and never shown', async () => {
  const [first, second] = [selfSigned(['shop.test']), selfSigned(['shop.test'])];
  const guarded = shop({ tls: 'tls', annotations: { 'auth-type': 'basic', 'auth-secret': 'users' } });
  const side = (pair: typeof first, password: string) => [
    guarded,
    tlsSecretObject('default', 'tls', pair),
    users(`ada:{PLAIN}${password}`),
  ];
  const secrets = ['hunter2', 'hunter3', ...[first, second].map(({ key }) => key.split('\n')[1] ?? '')];
  for (const flags of [{}, { envoyConfig: true } as const]) {
    for (const next of [side(second, 'hunter2'), side(first, 'hunter3')]) {
      const { all, exitCode } = await compare(side(first, 'hunter2'), next, flags);
      assert.equal(exitCode, 1);
      assert.deepEqual(
        secrets.filter((secret) => all.includes(secret)),
        [],
      );
    }
  }
});

test('--envoy-config gives a unified diff of the resources that change', async () => {
  const flags = { envoyConfig: true } as const;
  const { text, exitCode } = await compare([shop()], annotated({ 'upstream-vhost': 'inner.test' }), flags);
  assert.match(text, /^--- old\/scopes\/.*shop\.test\n\+\+\+ new\/.*\n@@ [\s\S]*^\+.*inner\.test[\s\S]*^1 change\.$/m);
  assert.equal(exitCode, 1);
  assert.equal((await compare([shop()], [shop()], flags)).exitCode, 0);
});

test('the exit codes are those of diff(1)', () => {
  const file = fileOf([shop()]);
  assert.equal(ask(['diff', file, '-'], yamlOf([shop()])).status, 0);
  assert.equal(ask(['diff', '/dev/null', file]).status, 1);
  for (const args of [[file, `${file}.absent`], [fileOf('kind: [Ingress'), file], ['-', '-'], [file], []]) {
    const { status, stdout, stderr } = ask(['diff', ...args]);
    assert.deepEqual([status, stdout, stderr === ''], [2, '', false], args.join(' '));
  }
});

test('it says that pods are assumed', async () => {
  const { text } = await compare([shop()], [shop({ service: 'api' })]);
  assert.match(text, /Neither side lists pods/);
});
