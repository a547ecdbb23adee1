// The commands that answer a question, on a cluster with Gateways. The tests build on each other.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { before, test } from 'node:test';
import type { CheckReport } from '../../src/answers/check/report.ts';
import type { IngressListing } from '../../src/answers/list/list.ts';
import { KINDS } from '../../src/objects/kinds.ts';
import { ask, askJson, classObject, fileOf, withClass } from '../rig/answers.ts';
import { API_SERVER, apply, call, pathOf } from '../rig/api.ts';
import { dated } from '../rig/certificates.ts';
import { kubeconfig, startCluster, writeKubeconfig } from '../rig/cluster.ts';
import { definitionOf, installRoutePolicy } from '../rig/gateway-crds.ts';
import {
  backendRef,
  FROM_ALL,
  gateway,
  gatewayClass,
  listener,
  referenceGrant,
  routeObject,
  ruleTo,
  terminating,
} from '../rig/gateway-objects.ts';
import { ingressObject, namespaceObject, serviceObject, tlsSecretObject } from '../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject, policyTarget } from '../rig/route-policies.ts';
import { scratch } from '../rig/scratch.ts';
import { eventually, newAccount } from './kubernetes/fixture.ts';

const AS_ADMIN = ['--kubeconfig', kubeconfig];
const OURS = 'example.test/ours';

const service = (namespace: string, name: string) =>
  serviceObject({ namespace, name, portName: 'http', port: 80, targetPort: 8080 });
const route = (name: string, rule: object, parents = 'infra/edge') =>
  routeObject('HTTPRoute', `shop/${name}`, { parents, hostnames: [`${name}.test`], rules: [rule] });
const edge = gateway('infra/edge', [
  listener('tls', 'HTTPS', 443, { ...terminating('shop'), ...FROM_ALL }),
  listener('db', 'TCP', 5432, FROM_ALL),
]);
const shop = route('shop', ruleTo('web'));

function controller(...flags: string[]) {
  const labels = { app: 'portico' };
  const containers = [{ name: 'controller', image: 'portico', args: ['serve', ...flags] }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: 'infra', name: 'portico' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  };
}

async function tenantWith(resources: string[]): Promise<string[]> {
  const account = await newAccount('shop');
  await account.grant(['ingresses', 'services', 'endpointslices', ...resources]);
  const file = join(scratch, `tenant-${resources.length}`);
  writeKubeconfig(file, { server: API_SERVER.url, token: account.token });
  await eventually(() => assert.equal(ask(['list', '--kubeconfig', file]).status, 0));
  return ['--kubeconfig', file];
}

function states({ gateways = [], routes = [] }: IngressListing): Record<string, string> {
  return Object.fromEntries([...gateways, ...routes].map(({ name, state }) => [name, state]));
}

function faults({ objects }: CheckReport): string[] {
  return objects.flatMap(({ name, findings }) =>
    findings.map(({ severity, reason }) => `${name} ${severity} ${reason}`),
  );
}

before(async () => {
  await startCluster();
  for (const name of ['infra', 'shop', 'data']) await apply(namespaceObject(name));
  for (const object of [service('shop', 'web'), service('shop', 'next'), service('data', 'db')]) await apply(object);
  await apply(tlsSecretObject('infra', 'shop', await dated(['shop.test'], -1, 90)));
  await apply(controller('--gateway-api', `--gateway-controller-name=${OURS}`));
});

test('without the CRDs nothing is said of Gateways, unless the files hold some', async () => {
  assert.doesNotMatch(ask(['list', ...(await tenantWith([]))]).stdout, /gateway/i);
  const { stdout } = ask(['check', '--with-cluster', fileOf([edge]), ...AS_ADMIN]);
  assert.match(stdout, /The cluster has no CRD for Gateway, so it would refuse/);
});

test("list reads the kinds that are installed, at old versions too, and goes by the controller's own name", async () => {
  const { gatewayClasses, gateways, httpRoutes, referenceGrants, tcpRoutes } = KINDS;
  for (const kind of [gatewayClasses, gateways, httpRoutes, referenceGrants]) await apply(definitionOf(kind));
  await apply(definitionOf(tcpRoutes, { v1alpha2: true }));
  const db = routeObject('TCPRoute', 'shop/db', {
    parents: 'infra/edge',
    rules: [{ backendRefs: [backendRef('data/db')] }],
  });
  for (const object of [
    gatewayClass('portico', OURS),
    gatewayClass('other', 'example.test/other'),
    edge,
    gateway('infra/theirs', [listener('web', 'HTTP', 80)], { gatewayClassName: 'other' }),
    gateway('infra/typo', [listener('web', 'HTTP', 80)], { gatewayClassName: 'portco' }),
    shop,
    route('lacking', ruleTo('absent')),
    route('lost', ruleTo('web'), 'edge'),
    { ...db, apiVersion: 'gateway.networking.k8s.io/v1alpha2' },
    referenceGrant('data/shop', 'TCPRoute', 'shop', { kind: 'Service' }),
  ]) {
    await eventually(() => apply(object));
  }
  const status = { addresses: [{ type: 'IPAddress', value: '192.0.2.7' }] };
  await call('PATCH', `${pathOf(edge)}/status`, { status }, 'application/merge-patch+json');

  const { json } = await eventually(() => {
    const answer = askJson<IngressListing>(['list', ...AS_ADMIN]);
    assert.equal(answer.json.routes?.length, 4);
    return answer;
  });
  assert.deepEqual(states(json), {
    'infra/edge': 'served',
    'infra/theirs': 'foreign',
    'infra/typo': 'unserved',
    'shop/db': 'served',
    'shop/lacking': 'served',
    'shop/lost': 'unserved',
    'shop/shop': 'served',
  });
  assert.deepEqual(json.gateways?.[0].controller, { id: OURS, workload: 'Deployment infra/portico' });
  assert.deepEqual(json.gateways?.[0].addresses, ['192.0.2.7']);
  const other = askJson<IngressListing>(['list', '--gateway-controller-name=example.test/other', ...AS_ADMIN]);
  assert.deepEqual([states(other.json)['infra/edge'], states(other.json)['infra/theirs']], ['foreign', 'served']);
});

test('check finds what is missing in the cluster, also for one namespace whose routes lead out of it', () => {
  const inShop = ['shop/lacking error MissingService', 'shop/lost error NotAttached'];
  const { status, json } = askJson<CheckReport>(['check', ...AS_ADMIN]);
  assert.deepEqual([status, faults(json)], [1, ['infra/typo error UnknownClass', ...inShop]]);
  assert.deepEqual(faults(askJson<CheckReport>(['check', '--watch-namespace=shop', ...AS_ADMIN]).json), inShop);
});

test("files are judged by the cluster's Gateways, and a route keeps its age", () => {
  const changed = route('shop', ruleTo('next'));
  const { json } = askJson<CheckReport>(['check', '--with-cluster', fileOf([changed]), ...AS_ADMIN]);
  const [parent] = json.objects.flatMap(({ status }) => status?.parents ?? []);
  assert.deepEqual([json.objects.length, parent.controllerName, faults(json)], [1, OURS, []]);
  const { stdout } = ask(['diff', fileOf([changed]), ...AS_ADMIN]);
  assert.match(
    stdout,
    /^Gateway infra\/edge, port 443\n~ shop\.test\/ .*\n.*shop\/web:80 -> goes to shop\/next:80\n\n1 change/,
  );

  const rival = { ...changed, metadata: { namespace: 'shop', name: 'a-newcomer' } };
  assert.equal(ask(['diff', fileOf([shop, rival]), ...AS_ADMIN]).stdout, 'No change.\n');
});

test('explain takes the Gateway that has the host, unless an Ingress has it too', async () => {
  const question = ['explain', 'https://shop.test/', ...AS_ADMIN];
  assert.match(ask(question).stdout, /Gateway +infra\/edge\n.*for shop\.test[\s\S]*HTTPRoute shop\/shop/);
  await apply(classObject('portico', 'portico.dev/controller'));
  const ingress = ingressObject({ namespace: 'shop', name: 'shop', host: 'shop.test', service: 'web' });
  await apply({ ...ingress, spec: { ...(ingress.spec as object), ingressClassName: 'portico' } });
  assert.match(ask(question).stdout, /of the Ingress shop\/shop[\s\S]*also on infra\/edge: give --gateway/);
  assert.match(ask([...question, '--gateway=infra/edge']).stdout, /HTTPRoute shop\/shop/);
});

test('diff tells what becomes of a host on the shared Gateway once its Ingress is deleted', () => {
  const { status, stdout } = ask(['diff', fileOf([shop]), '--shared-gateway=infra/edge', ...AS_ADMIN]);
  assert.match(stdout, /^~ host shop\.test: moves to HTTPRoute shop\/shop once you delete Ingress shop\/shop/m);
  assert.match(stdout, /goes to shop\/web:80 -> answers 404 .*\n +portico explain http:\/\/shop\.test\//);
  assert.equal(status, 1);
});

test('a tenant who may read neither classes, Secrets nor all kinds gets an answer, and is told what it lacks', async () => {
  const asTenant = await tenantWith(['gateways', 'httproutes']);
  const { stdout } = ask(['diff', fileOf([route('shop', ruleTo('next'))]), ...asTenant]);
  assert.match(stdout, /shop\/web:80 -> goes to shop\/next:80/);
  assert.match(stdout, /You may not list TCPRoutes, ReferenceGrants/);
  assert.match(stdout, /You may not list GatewayClasses/);
  assert.match(stdout, /Secret infra\/shop could not be seen/);
  const { json } = askJson<CheckReport>(['check', ...asTenant]);
  assert.deepEqual(
    faults(json).filter((fault) => fault.startsWith('infra/edge')),
    ['infra/edge notice NotChecked'],
  );
});

test("the cluster's RoutePolicies are read, and files are laid over them", async () => {
  const office = policyObject('shop/office', { addresses: { allow: ['10.0.0.0/8'] } });
  const guarded = route('guarded', ruleTo('web', '/', namingPolicies('office')));
  const checkWith = (...objects: object[]) =>
    askJson<CheckReport>(['check', '--with-cluster', fileOf(objects), ...AS_ADMIN]).json;
  assert.match(checkWith(office).notes.join(), /no CRD for RoutePolicy.*gatewayAPI\.enabled=true/);
  await installRoutePolicy();
  for (const object of [office, guarded]) await apply(object);
  const { stdout } = ask(['explain', 'https://guarded.test/', ...AS_ADMIN]);
  assert.match(stdout, /Policies +shop\/office sets addresses/);

  const report = checkWith({ ...office, spec: { targetRefs: [policyTarget('edge')] } });
  assert.deepEqual(faults(report), ['shop/office error MissingTarget']);
  assert.match(report.objects[0].findings[0].fix, /Move it to infra/);
  const [{ ancestorRef, conditions }] = report.objects[0].status.ancestors;
  assert.deepEqual([ancestorRef.name, conditions[0].observedGeneration], ['guarded', 2]);
});

test('a Portico without --gateway-api serves no Gateway', async () => {
  await apply(controller());
  const { json } = askJson<IngressListing>(['list', `--gateway-controller-name=${OURS}`, ...AS_ADMIN]);
  assert.deepEqual([states(json)['infra/edge'], states(json)['shop/shop']], ['unserved', 'unserved']);
  assert.match(json.notes.join(), /runs without --gateway-api/);
  assert.equal(json.policies?.[0].state, 'unused');
});

test('and no Ingress that names a RoutePolicy', () => {
  const ingress = ingressObject({ namespace: 'shop', name: 'inner', host: 'inner.test', service: 'web' });
  const file = fileOf([annotatedWith(withClass(ingress, 'portico'), 'office')]);
  const { json } = askJson<CheckReport>(['check', '--with-cluster', file, ...AS_ADMIN]);
  assert.deepEqual(faults(json), ['shop/inner error MissingPolicy']);
  assert.match(json.objects[0].findings[0].message, /runs without --gateway-api/);
});
