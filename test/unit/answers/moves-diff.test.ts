// `portico diff`, where a host passes between an Ingress and a route.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Difference } from '../../../src/answers/diff/change.ts';
import { type DiffFlags, runDiff } from '../../../src/answers/diff/run.ts';
import { configMapObject, fileOf } from '../../rig/answers.ts';
import { NO_FLAGS } from '../../rig/check.ts';
import { filter, gateway, listener, orDefaultCertificate, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { ingressObject, serviceObject } from '../../rig/objects.ts';

async function compare(old: object[], next: object[], given = {}) {
  const { text, json, exitCode } = await runDiff(fileOf(old), fileOf(next), {} as DiffFlags, { ...NO_FLAGS, given });
  return { text: text(), json: json as Difference, exitCode };
}

const SHARED = { sharedGateway: 'default/edge' };
const LISTENERS = [listener('http', 'HTTP', 80), listener('https', 'HTTPS', 443, orDefaultCertificate())];
const edge = gateway('edge', LISTENERS);
const route = (rule: object, parents = 'edge', host = 'shop.test') =>
  routeObject('HTTPRoute', host.replace('.test', ''), { parents, hostnames: [host], rules: [rule] });

const settings = configMapObject('default', 'portico-controller', { hsts: 'false', 'proxy-body-size': '0' });
const redirected = (...hosts: string[]) => {
  const annotations = { 'permanent-redirect': 'https://new.test$request_uri' };
  return ingressObject({ name: 'shop', hosts, service: 'web', annotations });
};
const ingress = redirected('shop.test');
const redirecting = (statusCode: number) => ({
  filters: [filter('RequestRedirect', { scheme: 'https', hostname: 'new.test', statusCode })],
});
const same = route(redirecting(301));

test('a host that moves and is identical is no change, in either direction and with or without the flag', async () => {
  for (const given of [SHARED, {}]) {
    const { text, exitCode } = await compare([settings, ingress], [edge, same], given);
    assert.match(
      text,
      /^= host shop.test: moves from Ingress default\/shop to HTTPRoute default\/shop, and is identical/,
    );
    assert.match(text, /has no ConfigMap[\s\S]*No change/);
    assert.deepEqual([exitCode, text.includes('taken to be the --shared-gateway')], [0, given !== SHARED]);
  }
  const back = await compare([edge, same], [settings, ingress]);
  assert.match(back.text, /moves from HTTPRoute default\/shop to Ingress default\/shop, and is identical/);
  assert.equal(back.exitCode, 0);
});

test('a host that differs is told with a request, and not as removed and added', async () => {
  const { text, json, exitCode } = await compare([settings, ingress], [edge, route(redirecting(302))]);
  assert.match(text, /and is different\n +outcome: .* 301 .* -> .* 302 .*\n +portico explain https:\/\/shop.test\/\n/);
  const [{ changes, moves = [] }] = json.classes;
  assert.deepEqual([exitCode, changes, moves.map(({ identical }) => identical)], [1, [], [false]]);
});

test('a guard that is lost comes first', async () => {
  const annotations = { 'whitelist-source-range': '10.0.0.0/8' };
  const guarded = ingressObject({ name: 'shop', host: 'shop.test', service: 'web', annotations });
  const web = serviceObject({ namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 8080 });
  const { text } = await compare([guarded, web], [edge, route(ruleTo('web'))]);
  assert.match(text, /different\n +admitted addresses: only 10.0.0.0\/8 -> all\n/);
});

test('routes that wait are told what happens once the Ingress is deleted', async () => {
  const old = [settings, redirected('shop.test', 'other.test')];
  const { text, exitCode } = await compare(old, [...old, edge, same], SHARED);
  assert.match(text, /^= host shop.test: moves to HTTPRoute .* once you delete Ingress .*, and will be identical/);
  assert.match(text, /also ends other.test/);
  assert.equal(exitCode, 0);
  assert.equal((await compare(old, [...old, edge, route(redirecting(302))], SHARED)).exitCode, 1);
  assert.match((await compare(old, [...old, edge, same])).text, /To compare those hosts, give --shared-gateway/);
});

test('no Gateway is taken as shared if hosts move to two, or if it has other ports', async () => {
  const two = [edge, same, gateway('far', LISTENERS), route(redirecting(301), 'far', 'other.test')];
  const withTcp = [gateway('edge', [...LISTENERS, listener('db', 'TCP', 5432)]), same];
  for (const next of [two, withTcp]) {
    const { text } = await compare([redirected('shop.test', 'other.test')], next);
    assert.match(text, /- host shop.test[\s\S]*give --shared-gateway/);
  }
});
