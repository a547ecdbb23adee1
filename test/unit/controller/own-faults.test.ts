// No input is known to make Portico's code throw, so these tests plant values that throw when they are read.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { reportOwnFaults } from '../../../src/controller/own-faults.ts';
import { renderResources } from '../../../src/envoy/resources.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { handshakeOfHost } from '../../../src/model/model.ts';
import type { Problem } from '../../../src/model/problem.ts';
import { KINDS } from '../../../src/objects/kinds.ts';
import { createObjects } from '../../../src/objects/objects.ts';
import { trimIngress, trimSecret, trimService } from '../../../src/objects/trim.ts';
import { buildModel } from '../../../src/translation/build-model.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { CONTROLLER_NAME, gateway, gatewayClass, listener, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { ingressObject, serviceObject, tlsSecretObject } from '../../rig/objects.ts';
import { CONTROLLER } from '../ingress/fixture.ts';

const bug = (): never => {
  throw new Error('a bug');
};
const throwingAt = <T extends object>(value: T, field: string): T =>
  Object.defineProperty({ ...value }, field, { get: bug, enumerable: true });

function setUp(finish = (_kind: string, draft: { message: object }) => draft) {
  const options = { ...CONTROLLER, classes: undefined, configMap: undefined, gatewayController: CONTROLLER_NAME };
  const graph = new Graph(() => {});
  const objects = createObjects(graph);
  const translation = buildModel(graph, objects, options);
  const { model } = translation;
  renderResources(graph, model, { sidecarPort: 1 }, finish);
  let reported: Problem[] = [];
  reportOwnFaults({ graph, objects, translation, options }, (problems) => {
    reported = problems;
  });
  const ingress = (name: string, annotations = {}) =>
    trimIngress(ingressObject({ name, host: `${name}.test`, service: name, tls: 'site', annotations }));
  objects.secrets.set('default/site', trimSecret(tlsSecretObject('default', 'site', selfSigned(['*.test']))));
  for (const name of ['a', 'b']) {
    const service = serviceObject({ namespace: 'default', name, portName: 'http', port: 80, targetPort: 80 });
    objects.services.set(`default/${name}`, trimService(service));
  }
  objects.ingresses.set('default/b', ingress('b'));
  const told = (): string[] => {
    graph.settle();
    const problems = reported.filter(({ reason }) => reason === 'InternalError');
    return [...new Set(problems.map(({ object }) => object.key))];
  };
  const served = (name: string) => {
    const host = model.hosts.get(name);
    const handshake = handshakeOfHost(model, host);
    const action = host.routes.findLast(({ path }) => path.kind !== 'exact').action;
    return `${handshake?.certificate} ${action.status ?? action.kind}`;
  };
  return { objects, ingress, told, served };
}

it('a host that a bug closes keeps its certificate, and its Ingress is told until it recovers', () => {
  const { objects, ingress, told, served } = setUp();
  objects.ingresses.set(
    'default/a',
    ingress('a', { 'auth-type': 'basic', 'auth-secret': 'users', 'server-alias': 'c.test' }),
  );
  objects.secrets.set('default/users', throwingAt({}, 'data'));
  assert.deepEqual(told(), ['default/a']);
  assert.deepEqual(['a.test', 'c.test', 'b.test'].map(served), [
    'default/site 503',
    'default/site 503',
    'default/site forward',
  ]);
  objects.ingresses.set('default/a', ingress('a'));
  assert.deepEqual([told(), served('a.test')], [[], 'default/site forward']);
});

it('an Ingress that a bug keeps from being parsed keeps its host, closed', () => {
  const { objects, ingress, told, served } = setUp();
  const annotations = { 'nginx.ingress.kubernetes.io/proxy-body-size': new Proxy({}, { get: bug }) };
  objects.ingresses.set('default/a', { ...ingress('a'), annotations });
  assert.deepEqual([told(), served('a.test')], [['default/a'], 'default/site 503']);
});

it('a backend that cannot be rendered is told to the Ingress that uses it', () => {
  const { objects, ingress, told } = setUp((kind, draft) =>
    kind === 'clusters' && draft.message.name === 'default/a:80' ? bug() : draft,
  );
  objects.ingresses.set('default/a', ingress('a'));
  assert.deepEqual(told(), ['default/a']);
});

it("a bug in a route is told to that route, and one in a Gateway's host to the Gateway and the host's routes", () => {
  const { objects, told } = setUp((kind, draft) =>
    kind === 'scopes' && /cursed-path/.test(JSON.stringify(draft)) ? bug() : draft,
  );
  const route = (path: string) =>
    KINDS.httpRoutes.trim(
      routeObject('HTTPRoute', 'shop', { parents: 'edge', hostnames: ['shop.test'], rules: [ruleTo('a', path)] }),
    );
  objects.gatewayClasses.set('portico', KINDS.gatewayClasses.trim(gatewayClass()));
  objects.gateways.set('default/edge', KINDS.gateways.trim(gateway('edge', [listener('http', 'HTTP', 80)])));
  objects.httpRoutes.set('default/shop', throwingAt(route('/'), 'spec'));
  assert.deepEqual(told(), ['default/shop']);
  objects.httpRoutes.set('default/shop', undefined);
  assert.deepEqual(told(), []);
  objects.httpRoutes.set('default/shop', route('/cursed-path'));
  assert.deepEqual(told(), ['default/edge', 'default/shop']);
});
