import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { Judge } from '../../../src/admission/judge.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { specifiedIn } from '../../../src/objects/gateway-api/kinds.ts';
import { createObjects } from '../../../src/objects/objects.ts';
import { trimIngress } from '../../../src/objects/trim.ts';
import { buildModel } from '../../../src/translation/build-model.ts';
import { gatewayApiObject } from '../../rig/gateway-objects.ts';
import { ingressObject, type ShortIngress } from '../../rig/objects.ts';
import { policyObject } from '../../rig/route-policies.ts';
import { REFUSED } from '../limits/worst-cases.ts';

const CONTROLLER = {
  classes: { controllerClass: 'ours', ingressClass: 'nginx', byName: false, only: false, withoutClass: false },
  configMap: 'default/settings',
  annotationsPrefix: 'nginx.ingress.kubernetes.io',
  sslPassthrough: false,
  disableCatchAll: false,
  disableExternalName: false,
  httpPort: 80,
  httpsPort: 443,
  ipv6: false,
  reservedPorts: [],
  fromFiles: false,
};
const CLEAN = { refusals: [], warnings: [] };

function ingress(short: ShortIngress, more = {}) {
  return { ...trimIngress(ingressObject({ host: 'shop.test', service: 'app', ...short })), ...more };
}

/** A running controller that serves these Ingresses, the first being the oldest. */
function controllerWith(existing: ShortIngress[], settings = {}) {
  const graph = new Graph();
  const objects = createObjects(graph);
  const judge = new Judge(graph, objects, buildModel(graph, objects, CONTROLLER), CONTROLLER);
  objects.ingressClasses.set('nginx', { name: 'nginx', controller: 'ours', isDefault: false });
  objects.configMaps.set('default/settings', { data: settings });
  const ports = [{ name: '', port: 80, targetPort: 80, protocol: 'TCP' }];
  for (const name of ['app', 'next']) objects.services.set(`default/${name}`, { type: 'ClusterIP', ports });
  objects.services.set('default/local', { type: 'ExternalName', externalName: 'localhost', ports });
  const stored = existing.map((short, index) => ingress(short, { created: `${2000 + index}-01-01T00:00:00Z` }));
  for (const one of stored) objects.ingresses.set(`${one.namespace}/${one.name}`, one);
  graph.settle();
  return { judge, stored, graph, objects };
}

describe('the webhook refuses', () => {
  it('an Ingress beyond a limit, whether its size shows at once or only as it is built', async () => {
    const { judge } = controllerWith([{ name: 'first' }]);
    for (const name of ['20,000 paths', 'ranges times paths']) {
      const { refusals } = await judge.judge(ingress({ ...REFUSED[name]?.ingress, name: 'new' }));
      assert.match(refusals.join(), /^spec\.rules: .*Its routes are closed.*docs\/limits\.md/);
    }
  });

  it("a host and path that another Ingress holds, in ingress-nginx's words", async () => {
    const { judge } = controllerWith([{ name: 'first', paths: ['/a'] }]);
    const { refusals } = await judge.judge(ingress({ name: 'second', paths: ['/b', '/a'] }));
    assert.equal(refusals.length, 1);
    assert.match(
      refusals[0],
      /paths\[1\].*host "shop.test" and path "\/a" is already defined in ingress default\/first/,
    );
  });

  it("an old Ingress that would take a younger one's path", async () => {
    const { judge, stored } = controllerWith([
      { name: 'old', paths: ['/a'] },
      { name: 'young', paths: ['/b'] },
    ]);
    const edited = ingress({ name: 'old', paths: ['/a', '/b'] }, { created: stored[0].created });
    assert.match((await judge.judge(edited, stored[0])).refusals.join(), /already defined in ingress default\/young/);
  });

  it('a duplicate on a host that a guard has closed', async () => {
    const { judge } = controllerWith([{ name: 'first', annotations: { 'auth-tls-secret': 'default/absent' } }]);
    assert.match((await judge.judge(ingress({ name: 'second' }))).refusals.join(), /already defined/);
  });

  it('values that cannot work, naming the field', async () => {
    const { judge } = controllerWith([]);
    const refusalOf = async (short) => (await judge.judge(ingress({ name: 'new', ...short }))).refusals.join();
    assert.match(
      await refusalOf({ annotations: { 'whitelist-source-range': '10.0.0.0/33' } }),
      /whitelist-source-range\]: /,
    );
    assert.match(
      await refusalOf({ annotations: { 'configuration-snippet': 'deny all;' } }),
      /configuration-snippet\]: /,
    );
    const paths = [{ path: '/(a)\\1', type: 'ImplementationSpecific' }];
    assert.match(await refusalOf({ annotations: { 'use-regex': true }, paths }), /paths\[0\].path: Envoy cannot run/);
  });

  it('a value that it would ignore, if ingress-nginx refuses it too', async () => {
    const { judge } = controllerWith([]);
    for (const annotations of [
      { 'limit-rps': 'ten' },
      { 'limit-allowlist': 'office' },
      { 'load-balance': 'least_conn' },
      { 'from-to-www-redirect': 'yes' },
      { 'custom-http-errors': 'all' },
      { 'temporal-redirect-code': 'found', 'temporal-redirect': 'https://a.test' },
    ]) {
      const { refusals } = await judge.judge(ingress({ name: 'new', annotations }));
      assert.match(refusals.join(), new RegExp(`/${Object.keys(annotations)[0]}\\]: `));
    }
  });

  it('a regex in a Prefix path, unless strict-validate-path-type is off', async () => {
    const candidate = ingress({ name: 'new', paths: ['/a(/|$)'], annotations: { 'use-regex': true } });
    assert.match(
      (await controllerWith([]).judge.judge(candidate)).refusals.join(),
      /cannot be used with pathType Prefix/,
    );
    assert.deepEqual(await controllerWith([], { 'strict-validate-path-type': 'false' }).judge.judge(candidate), CLEAN);
  });

  it("a faulty Ingress that moves here from another controller's class", async () => {
    const { judge } = controllerWith([{ name: 'first' }]);
    const moved = ingress({ name: 'second' });
    assert.equal((await judge.judge(moved, { ...moved, className: 'other' })).refusals.length, 1);
  });
});

describe('the webhook admits', () => {
  it('a canary, and an edit of the main Ingress beside it', async () => {
    const canary = { name: 'canary', service: 'next', annotations: { canary: true, 'canary-weight': 10 } };
    assert.deepEqual(await controllerWith([{ name: 'main' }]).judge.judge(ingress(canary)), CLEAN);
    const { judge, stored } = controllerWith([{ name: 'main' }, canary]);
    assert.deepEqual(await judge.judge(stored[0], stored[0]), CLEAN);
  });

  it("two canaries of one main backend, if their Services also serve another host's rules", async () => {
    const canary = (service: string) => ({
      name: service,
      service,
      paths: [`/${service}`],
      annotations: { canary: true },
    });
    const shop = [{ name: 'main', paths: ['/next', '/other'] }, canary('next')];
    const lab = {
      name: 'lab',
      host: 'lab.test',
      paths: ['next', 'other'].map((service) => ({ path: `/${service}`, service })),
    };
    const among = (existing: ShortIngress[]) => controllerWith(existing).judge.judge(ingress(canary('other')));
    assert.doesNotMatch(JSON.stringify(await among([...shop, lab])), /has the same main backend/);
    const { refusals, warnings } = await among(shop);
    assert.deepEqual(refusals, []);
    assert.match(warnings.join(), /has the same main backend/);
  });

  it('a duplicate path where either Ingress says `canary: false`, with a warning', async () => {
    const annotations = { canary: false };
    for (const [first, second] of [
      [{ annotations }, {}],
      [{}, { annotations }],
    ]) {
      const { judge } = controllerWith([{ name: 'first', ...first }]);
      const { refusals, warnings } = await judge.judge(ingress({ name: 'second', ...second }));
      assert.deepEqual(refusals, []);
      assert.match(warnings.join(), /already defined/);
    }
  });

  it('a value that it ignores and that ingress-nginx admits, with a warning', async () => {
    const { judge } = controllerWith([]);
    for (const [name, value] of Object.entries({
      'proxy-read-timeout': '60s',
      'proxy-send-timeout': '0',
      'proxy-body-size': '8MB',
      'ssl-redirect': 'yes',
      'session-cookie-expires': '48h',
      'cors-allow-origin': 'not an origin',
      'canary-weight': '10%',
      'limit-rps': '-1',
      'load-balance': 'chash',
      'permanent-redirect-code': '200',
      'temporal-redirect-code': 'found',
      'auth-tls-verify-client': 'Off',
      satisfy: 'ANY',
    })) {
      const { refusals, warnings } = await judge.judge(ingress({ name: 'new', annotations: { [name]: value } }));
      assert.deepEqual(refusals, []);
      assert.match(warnings.join(), new RegExp(`/${name}\\]: `));
    }
  });

  it('an Ingress whose Service may not be served, with a warning', async () => {
    const { refusals, warnings } = await controllerWith([]).judge.judge(ingress({ name: 'new', service: 'local' }));
    assert.deepEqual(refusals, []);
    assert.match(warnings.join(), /The Service default\/local .*503/);
  });

  it('anything of another class', async () => {
    const faulty = ingress({ name: 'second', annotations: { 'limit-rps': 'many' } }, { className: 'other' });
    assert.deepEqual(await controllerWith([{ name: 'first' }]).judge.judge(faulty), CLEAN);
  });

  it('an update that adds no fault, and warns of those that stay', async () => {
    const faulty = { name: 'second', annotations: { 'limit-rps': 'many' } };
    const { judge, stored } = controllerWith([{ name: 'first' }, faulty]);
    const moved = await judge.judge(ingress({ ...faulty, paths: ['/new', '/'] }), stored[1]);
    assert.deepEqual([moved.refusals, moved.warnings.length], [[], 2]);
    const worse = await judge.judge(ingress({ ...faulty, annotations: { 'limit-rps': 'more' } }), stored[1]);
    assert.equal(worse.refusals.length, 1);
  });

  it('what may be mended elsewhere or does no harm, with warnings', async () => {
    const candidate = ingress({ name: 'new', service: 'absent', annotations: { 'rewrite-targt': '/' } });
    const { refusals, warnings } = await controllerWith([]).judge.judge(candidate);
    assert.deepEqual(refusals, []);
    assert.match(warnings.join('\n'), /Did you mean .*rewrite-target/);
    assert.match(warnings.join('\n'), /default\/absent/);
  });

  it('Secrets that the controller has not loaded, without a word', async () => {
    const annotations = { 'auth-type': 'basic', 'auth-secret': 'users' };
    assert.deepEqual(
      await controllerWith([]).judge.judge(ingress({ name: 'new', tls: 'certificate', annotations })),
      CLEAN,
    );
  });

  it("an Ingress that another's fault closes, with a warning", async () => {
    const { judge } = controllerWith([{ name: 'first', annotations: { 'auth-tls-secret': 'not a name' } }]);
    const { refusals, warnings } = await judge.judge(ingress({ name: 'new', paths: ['/new'] }));
    assert.deepEqual(refusals, []);
    assert.match(warnings.join(), /a fault in auth-tls-secret of the Ingress default\/first/);
  });
});

it('a review leaves the running controller as it was', async () => {
  const { judge, graph } = controllerWith([{ name: 'first' }]);
  const before = graph.statistics();
  await judge.judge(ingress({ name: 'new', service: 'absent', tls: 'absent' }, { className: 'absent' }));
  await judge.judge(ingress({ name: 'new', service: 'absent', tls: 'absent' }));
  assert.deepEqual([graph.statistics(), graph.hasWrites], [before, false]);
});

describe('an Ingress that names a RoutePolicy', () => {
  const naming = (policies: string) => ingress({ name: 'web', annotations: { 'portico.dev/policy': policies } });

  it('is warned of one that is missing or broken, and admitted in silence once that is sound', async () => {
    const { judge, objects, graph } = controllerWith([]);
    async function assertWarned(warning: RegExp): Promise<void> {
      graph.settle();
      const { refusals, warnings } = await judge.judge(naming('staff'));
      assert.deepEqual(refusals, []);
      assert.match(warnings.join(), warning);
    }
    await assertWarned(/RoutePolicy default\/staff does not exist/);
    const policy = policyObject('staff', { basicAuth: { secretRef: { namespace: 'auth', name: 'users' } } });
    objects.routePolicies.set('default/staff', specifiedIn(policy));
    objects.secrets.set('auth/users', { data: { auth: 'ada:{PLAIN}secret' } });
    await assertWarned(/RoutePolicy default\/staff cannot be used/);
    const from = [{ group: 'portico.dev', kind: 'RoutePolicy', namespace: 'default' }];
    const grant = gatewayApiObject('ReferenceGrant', 'auth/users', { from, to: [{ group: '', kind: 'Secret' }] });
    objects.referenceGrants.set('auth/users', specifiedIn(grant));
    await assertWarned(/^$/);
  });

  it('is refused if the annotation is no list of names', async () => {
    const { refusals } = await controllerWith([]).judge.judge(naming('other/staff'));
    assert.match(refusals.join(), /is not a list of RoutePolicies/);
  });
});
