import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { CheckReport } from '../../../src/answers/check/report.ts';
import type { Explanation } from '../../../src/answers/explain/explanation.ts';
import { ask, askJson, fileOf } from '../../rig/answers.ts';
import {
  backendRef,
  coreRef,
  gateway,
  listener,
  PASSING_THROUGH,
  routeObject,
  ruleTo,
  terminating,
} from '../../rig/gateway-objects.ts';
import { serviceObject } from '../../rig/objects.ts';

const service = (name: string, namespace = 'default') =>
  serviceObject({ namespace, name, portName: 'http', port: 80, targetPort: 8080 });
const edge = (name: string) => gateway(name, [listener('web', 'HTTP', 80)]);
const route = (name: string, parents: string, rule: object) =>
  routeObject('HTTPRoute', name, { parents, hostnames: ['shop.test'], rules: [rule] });

test('check predicts the status of a route that lacks a grant, and says where it is written', () => {
  const foreign = ruleTo('web', '/', { backendRefs: [backendRef('other/web')] });
  const file = fileOf([edge('edge'), service('web', 'other'), route('shop', 'edge', foreign)]);
  const { status, json } = askJson<CheckReport>(['check', file]);
  const report = json.objects.find(({ kind }) => kind === 'HTTPRoute');
  const resolved = report?.status?.parents?.[0]?.conditions.find(({ type }) => type === 'ResolvedRefs');
  assert.equal(status, 1);
  assert.deepEqual([resolved?.status, resolved?.reason], ['False', 'RefNotPermitted']);
  assert.equal(report?.findings[0]?.file, file);
  assert.ok((report?.findings[0]?.line ?? 0) > (report?.line ?? Number.POSITIVE_INFINITY));
  assert.match(report?.findings[0]?.message ?? '', /ReferenceGrant/);
});

test('check finds no fault in two Gateways on one port, since each has its own pods in a cluster', () => {
  const { status, json } = askJson<CheckReport>(['check', fileOf([edge('one'), edge('two')])]);
  assert.equal(status, 0);
  assert.deepEqual(
    json.objects.map(({ name, findings }) => [name, findings.length]),
    [
      ['default/one', 0],
      ['default/two', 0],
    ],
  );
});

test('explain names the rule that wins, and the one that it outranks', () => {
  const routes = [route('all', 'edge', ruleTo('web')), route('api', 'edge', ruleTo('web', '/api'))];
  const file = fileOf([edge('edge'), service('web'), ...routes]);
  const { json } = askJson<Explanation>(['explain', 'http://shop.test/api/cart', file]);
  assert.equal(json.rule?.object, 'HTTPRoute default/api');
  assert.deepEqual(
    json.losers.map(({ object }) => object),
    ['HTTPRoute default/all'],
  );
});

test('explain asks for --gateway where two Gateways could take the request', () => {
  const routes = [route('first', 'one', ruleTo('web')), route('second', 'two', ruleTo('web'))];
  const question = ['explain', 'http://shop.test/', fileOf([edge('one'), edge('two'), service('web'), ...routes])];
  assert.match(ask(question).stderr, /default\/one, default\/two could all take this request.*--gateway/);
  assert.equal(
    askJson<Explanation>([...question, '--gateway', 'default/two']).json.rule?.object,
    'HTTPRoute default/second',
  );
});

test("render prints a Gateway's routes", () => {
  const file = fileOf([edge('edge'), service('web'), route('shop', 'edge', ruleTo('web', '/only-here'))]);
  const { status, stdout } = ask(['render', file]);
  assert.equal(status, 0);
  assert.match(stdout, /\/only-here/);
});

test('check says nothing of Ingresses where the files hold only Gateways', () => {
  const { stdout } = ask(['check', fileOf([edge('edge')])]);
  assert.match(stdout, /^Gateway default\/edge .*\n {2}status +Accepted=True/);
  assert.doesNotMatch(stdout, /Ingress/);
});

test('a certificate that the files lack is a warning for check, and is assumed by explain', () => {
  const validation = { caCertificateRefs: [coreRef('ConfigMap', 'clients')] };
  const listeners = [listener('tls', 'HTTPS', 443, terminating('shop'))];
  const secure = gateway('edge', listeners, { tls: { frontend: { default: { validation } } } });
  const file = fileOf([secure, service('web'), route('shop', 'edge', ruleTo('web'))]);
  const { status, json } = askJson<CheckReport>(['check', file]);
  assert.equal(status, 0);
  assert.deepEqual(json.objects[0].findings.map(({ absent }) => absent).sort(), [
    'ConfigMap default/clients',
    'Secret default/shop',
  ]);
  const { stdout } = ask(['explain', 'https://shop.test/', file, '--client-certificate=CN=till']);
  assert.match(
    stdout,
    /TLS +the certificate in the Secret default\/shop\n[\s\S]*100% default\/web:80[\s\S]*Note: .*assumed/,
  );
});

test('explain says so when no Gateway has the port', () => {
  const { stdout } = ask(['explain', 'https://shop.test/', fileOf([edge('edge')])]);
  assert.match(stdout, /No Gateway listens for https on port 443.*http on 80/);
});

test('explain names a TLSRoute, and the condition that a rule with the path lacks', () => {
  const file = fileOf([
    gateway('edge', [listener('web', 'HTTP', 80), listener('sni', 'TLS', 443, PASSING_THROUGH)]),
    service('web'),
    route('posts', 'edge', { matches: [{ method: 'POST' }], backendRefs: [backendRef('web')] }),
    routeObject('TLSRoute', 'vault', {
      parents: 'edge',
      hostnames: ['*.shop.test'],
      rules: [{ backendRefs: [backendRef('web')] }],
    }),
  ]);
  assert.match(ask(['explain', 'https://a.shop.test/', file]).stdout, /Rule +the TLSRoute default\/vault/);
  assert.match(ask(['explain', 'http://shop.test/', file]).stdout, /posts: it applies only when the method is "POST"/);
});
