import assert from 'node:assert/strict';
import { it } from 'node:test';
import { summariseShares } from '../../../src/answers/explain/summaries.ts';
import { MAX_CHECKED_PODS } from '../../../src/model/health-check-quota.ts';
import { configMapObject } from '../../rig/answers.ts';
import { convert } from '../../rig/conversion.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../../rig/objects.ts';
import { annotatedWith, policyObject } from '../../rig/route-policies.ts';
import { annotated, type World } from '../ingress/fixture.ts';

const UNDER_POLICY = { 'portico.dev/policy': 'health' };
const APP = { namespace: 'default', name: 'app', portName: 'http', port: 80, targetPort: 8080 };
const EVERYTHING = {
  ejection: { consecutiveFailures: 5, onServerErrors: true, duration: '1m' },
  healthCheck: { type: 'HTTP', path: '/healthz', host: 'app.test' },
  circuitLimits: { maxRequests: 100 },
};

const under = (spec: object): World => annotated(UNDER_POLICY).apply(policyObject('health', spec));
const notesOf = (world: World, host?: string) => summariseShares(world.model, world.forward(host).shares)[0].notes;

it('a value beyond its bounds is told with its field', () => {
  const faults = {
    'spec.healthCheck.interval': { healthCheck: { type: 'TCP', interval: '1ms' } },
    'spec.healthCheck.timeout': { healthCheck: { type: 'TCP', timeout: '1h' } },
    'spec.healthCheck.path': { healthCheck: { type: 'GRPC', path: '/' } },
    'spec.ejection.duration': { ejection: { duration: '0s' } },
    'spec.ejection.maxPercent': { ejection: { maxPercent: 100 } },
    'spec.circuitLimits': { circuitLimits: { maxConnections: 1 } },
  };
  for (const [field, spec] of Object.entries(faults)) {
    assert.equal(under(spec).problems('RoutePolicy default/health')[0]?.field, field);
  }
});

it('explain tells what is not as usual', () => {
  assert.equal(notesOf(under({ ejection: {} })), undefined);
  assert.deepEqual(notesOf(under(EVERYTHING)), [
    'up to 50% of the pods are ejected for 60 s when 5 in a row fail or get a 5xx',
    'each pod is checked every 10 s, by GET /healthz',
    'each Envoy allows 100 requests at once',
  ]);
  assert.deepEqual(notesOf(under({ healthCheck: { type: 'GRPC' } })), ['each pod is checked every 10 s, by TCP']);
});

it('a Service whose pods are all terminating keeps its routes from the default backend', () => {
  const endpoints = [{ addresses: ['10.0.0.1'], conditions: { ready: false, terminating: true } }];
  const world = annotated({ 'default-backend': 'spare' }).service('spare');
  world.apply({ ...endpointSliceObject(APP, []), endpoints });
  assert.equal(world.forward().shares[0].backend.id, 'default/app:80');
  assert.deepEqual(notesOf(world), ['no pod is ready, so these terminating ones serve']);
});

it("beyond a namespace's quota a Service is served unchecked, and the policy is told", () => {
  const pods = (length: number) => Array.from({ length }, (_, at) => `10.0.${at >> 8}.${at % 256}`);
  const world = under({ healthCheck: { type: 'TCP' } }).service('app', pods(MAX_CHECKED_PODS));
  world.service('web').ingress({ name: 'b', host: 'b.test', service: 'web', annotations: UNDER_POLICY });
  assert.deepEqual([notesOf(world)?.length, notesOf(world, 'b.test')], [1, undefined]);
  assert.match(world.messages('RoutePolicy default/health').join(), /The Service default\/web is served without it/);
  world.service('app');
  assert.deepEqual([notesOf(world, 'b.test')?.length, world.problems()], [1, []]);
});

it('an ExternalName is not checked, since its name may stand for any number of addresses', () => {
  const spec = { type: 'ExternalName', externalName: 'app.example.test' };
  const world = under({ healthCheck: { type: 'TCP' } }).apply({ ...serviceObject(APP), spec });
  assert.equal(world.forward().shares[0].backend.settings.healthCheck, undefined);
});

it('convert keeps them', async () => {
  const ingress = ingressObject({ name: 'shop', host: 'shop.test', service: 'app' });
  const settings = configMapObject('default', 'settings', { 'eject-failing-pods': 'false' });
  const cases = [
    { objects: [settings, ingress], written: /"ejection":\{"enabled":false\}/ },
    {
      objects: [policyObject('health', EVERYTHING), annotatedWith(ingress, 'health')],
      written: /"onServerErrors":true.*"path":"\/healthz".*"maxRequests":100/,
    },
  ];
  for (const { objects, written } of cases) {
    const conversion = await convert([serviceObject(APP), ...objects], ['--configmap=default/settings']);
    assert.equal(conversion.hosts.find(({ host }) => host === 'shop.test').verdict, 'identical');
    assert.match(JSON.stringify(conversion.objects), written);
  }
});
