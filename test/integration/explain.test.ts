import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Explanation } from '../../src/answers/explain/explanation.ts';
import { ask, askJson, fileOf, yamlOf } from '../rig/answers.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../rig/objects.ts';

const CART = ['explain', 'http://shop.example.com/api/cart'];
const service = (name: string) => ({ namespace: 'default', name, portName: 'http', port: 80, targetPort: 8080 });
const rule = { host: 'shop.example.com', paths: ['/api'] };
const shop = [
  ingressObject({ ...rule, name: 'shop', service: 'api' }),
  ingressObject({
    ...rule,
    name: 'shop-next',
    service: 'api-next',
    annotations: { canary: true, 'canary-weight': 20 },
  }),
  serviceObject(service('api')),
  serviceObject(service('api-next')),
];

test('manifests without pods are explained as if they had some', () => {
  const { status, stdout } = ask([...CART, fileOf(shop)]);
  assert.equal(status, 0);
  assert.equal(
    stdout,
    `Request   GET http://shop.example.com/api/cart from 192.0.2.1
Host      shop.example.com
Rule      /api (prefix) of the Ingress default/shop, to api:80
Result    forwarded as /api/cart with Host: shop.example.com
          the canary default/shop-next has a weight of 20 in 100
Backends  80% default/api:80
          20% default/api-next:80 (canary)

Note: The files list no pods, so each Service is assumed to have a ready one. With none, it gives 503.
`,
  );
});

test('files that list pods are taken at their word, and a 503 is still an answer', () => {
  const input = yamlOf([...shop, endpointSliceObject(service('api-next'), ['10.0.0.1'])]);
  const { status, json } = askJson<Explanation>([...CART, '-'], input);
  assert.equal(status, 0);
  assert.deepEqual(json.outcome, { kind: 'reply', status: 503, cause: 'the Service default/api:80 has no ready pod' });
});

test('the method, the headers and the client address reach the guards', () => {
  const annotations = { 'allowlist-source-range': '10.0.0.0/8', 'enable-cors': true };
  const file = fileOf([ingressObject({ ...rule, name: 'shop', service: 'api', annotations }), ...shop.slice(2)]);
  const outcomeOf = (...flags: string[]) => {
    const { outcome } = askJson<Explanation>([...CART, file, ...flags]).json;
    return outcome.kind === 'reply' ? outcome.status : outcome.kind;
  };
  assert.equal(outcomeOf(), 403);
  assert.equal(outcomeOf('--client-address', '10.1.2.3'), 'forward');
  assert.equal(outcomeOf('-X', 'OPTIONS'), 204);
  assert.equal(outcomeOf('-H', 'Content-Length: 2000000', '-H', 'Accept: */*'), 413);
});

test('no text of a manifest reaches the terminal as a control sequence', () => {
  const path = { path: '/\u001b]0;title\u0007\u009b2J\u202e', type: 'ImplementationSpecific' };
  const file = fileOf([ingressObject({ name: 'odd', host: 'a.test', paths: [path], service: 'api' })]);
  for (const output of ['text', 'json']) {
    const { stdout } = ask(['explain', `a.test${encodeURI(path.path)}`, file, '--output', output]);
    assert.match(stdout, /\\u001b]0;title\\u0007\\u009b2J\\u202e/);
    assert.doesNotMatch(stdout.replaceAll('\n', ''), /[\p{Cc}\p{Bidi_Control}]/u);
  }
});

test('it exits with 2 when it cannot tell', () => {
  const faults = [
    [['explain', 'ftp://a.test', fileOf(shop)], /Write http:\/\/ or https:\/\//],
    [[...CART, 'absent.yaml'], /absent\.yaml/],
    [CART, /KUBECONFIG/],
  ] as const;
  for (const [args, message] of faults) {
    const { status, stdout, stderr } = ask([...args]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});
