import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { configMapObject } from '../../rig/answers.ts';
import { authority, selfSigned } from '../../rig/certificates.ts';
import { convert } from '../../rig/conversion.ts';
import { gateway, listener, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import {
  endpointSliceObject,
  ingressObject,
  type ShortIngress,
  serviceObject,
  tlsSecretObject,
} from '../../rig/objects.ts';
import { policyObject } from '../../rig/route-policies.ts';

const ingress = (short: Partial<ShortIngress> = {}) =>
  ingressObject({ name: 'shop', host: 'shop.test', service: 'web', ...short });
const service = (name: string, namespace = 'default') =>
  serviceObject({ name, namespace, portName: 'http', port: 80, targetPort: 8080 });
const ofKind = ({ objects }, kind: string) => objects.filter((object) => object.kind === kind);
const namesOf = (conversion, kind: string) =>
  ofKind(conversion, kind).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
const rulesOf = (conversion, name = 'shop.test') =>
  ofKind(conversion, 'HTTPRoute').find(({ metadata }) => metadata.name === name).spec.rules;
const standardFilters = ({ filters = [] }) => filters.filter(({ type }) => type !== 'ExtensionRef');
const verdictsOf = ({ hosts }) => Object.fromEntries(hosts.map(({ host, verdict }) => [host, verdict]));

async function identical(objects: object[], flags: string[] = []) {
  const conversion = await convert(objects, flags);
  assert.deepEqual(
    conversion.hosts.filter(({ verdict }) => verdict !== 'identical'),
    [],
  );
  return conversion;
}

const BASIC_AUTH = { 'auth-type': 'basic', 'auth-secret': 'users' };

describe('standard fields', () => {
  it("have a canary's header and weight", async () => {
    const annotations = {
      canary: true,
      'canary-weight': 10,
      'canary-by-header': 'x-beta',
      'canary-by-header-value': 'yes',
    };
    const rules = rulesOf(await identical([ingress(), ingress({ name: 'next', service: 'next', annotations })]));
    assert.deepEqual(
      rules.map(({ matches, backendRefs }) => [matches[0].headers, backendRefs]),
      [
        [[{ name: 'x-beta', value: 'yes' }], [{ name: 'next', port: 80 }]],
        [
          undefined,
          [
            { name: 'web', port: 80, weight: 90 },
            { name: 'next', port: 80, weight: 10 },
          ],
        ],
      ],
    );
  });

  it('have a fixed rewrite and Host, under a regex that ignores case', async () => {
    const annotations = { 'rewrite-target': '/', 'upstream-vhost': 'inner.test' };
    const [rule] = rulesOf(await identical([ingress({ paths: ['/old'], annotations })]));
    assert.deepEqual(rule.matches, [{ path: { type: 'RegularExpression', value: '(?i)/old.*' } }]);
    const urlRewrite = { hostname: 'inner.test', path: { type: 'ReplaceFullPath', replaceFullPath: '/' } };
    assert.deepEqual(standardFilters(rule), [{ type: 'URLRewrite', urlRewrite }]);
  });

  it('have CORS', async () => {
    const annotations = { 'enable-cors': true, 'cors-allow-origin': 'https://a.test' };
    const [rule] = rulesOf(await identical([ingress({ annotations })]));
    assert.deepEqual(standardFilters(rule)[0].cors.allowOrigins, ['https://a.test']);
  });

  it('have the redirect to HTTPS, once for all paths', async () => {
    const conversion = await identical([ingress({ tls: 'shop', paths: ['/', '/a', '/b'] })]);
    const redirect = { type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 308 } };
    assert.deepEqual(rulesOf(conversion, 'shop.test-http').map(standardFilters), [[redirect]]);
    assert.equal(rulesOf(conversion).length, 1);
    assert.deepEqual(namesOf(conversion, 'RoutePolicy'), ['default/ingress-defaults']);
  });

  it('have TLS to pods where the name that is sent is checked', async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'ca' },
      stringData: { 'ca.crt': authority('pods').cert },
    };
    const annotations = {
      'backend-protocol': 'HTTPS',
      'proxy-ssl-secret': 'default/ca',
      'proxy-ssl-verify': 'on',
      'proxy-ssl-name': 'web.inner',
      'proxy-ssl-server-name': 'on',
    };
    const objects = [ingress({ annotations }), service('web'), secret];
    assert.deepEqual(ofKind(await identical(objects), 'BackendTLSPolicy')[0].spec.validation.hostname, 'web.inner');
    const withPlainUser = await identical([...objects, ingress({ name: 'plain', host: 'plain.test' })]);
    assert.deepEqual(ofKind(withPlainUser, 'BackendTLSPolicy'), []);
  });
});

describe('the output', () => {
  it('is the same in whatever order the input comes', async () => {
    const objects = ['a', 'b', 'c'].map((name) =>
      ingress({ name, host: `${name}.test`, tls: name, annotations: BASIC_AUTH }),
    );
    assert.deepEqual((await identical(objects)).objects, (await identical(objects.toReversed())).objects);
  });

  it('keeps within 16 rules for a route and 64 listeners for an object', async () => {
    const paths = Array.from({ length: 40 }, (_, at) => ({ path: `/p${at}`, service: `s${at}` }));
    const hosts = Array.from({ length: 70 }, (_, at) => `h${at}.test`);
    const conversion = await identical([ingress({ paths }), ingress({ name: 'many', hosts, tls: 'many' })]);
    assert.deepEqual(
      ['shop.test', 'shop.test-2', 'shop.test-3'].map((name) => rulesOf(conversion, name).length),
      [16, 16, 8],
    );
    assert.deepEqual(
      ofKind(conversion, 'ListenerSet').map(({ spec }) => spec.listeners.length),
      [64, 6],
    );
  });

  it("carries cert-manager's and external-dns's annotations to where those read them", async () => {
    const annotations = {
      'cert-manager.io/cluster-issuer': 'acme',
      'external-dns.alpha.kubernetes.io/ttl': '60',
      'external-dns.alpha.kubernetes.io/target': 'edge.test',
    };
    const conversion = await identical(
      [ingress({ namespace: 'retail', tls: 'shop', annotations })],
      ['--gateway=portico/shared'],
    );
    const keysOn = (kind: string) => Object.keys(ofKind(conversion, kind)[0].metadata.annotations);
    assert.deepEqual(['ListenerSet', 'HTTPRoute', 'Gateway'].flatMap(keysOn), Object.keys(annotations));
    assert.deepEqual(namesOf(conversion, 'ListenerSet'), ['retail/shop']);
  });

  it('grants one object of another namespace, and no more', async () => {
    const conversion = await identical([ingress({ annotations: { 'auth-url': 'http://gate.sso.svc/check' } })]);
    assert.deepEqual(
      ofKind(conversion, 'ReferenceGrant').map(({ metadata, spec }) => [metadata.namespace, spec]),
      [
        [
          'sso',
          {
            from: [{ group: 'portico.dev', kind: 'RoutePolicy', namespace: 'default' }],
            to: [{ group: '', kind: 'Service', name: 'gate' }],
          },
        ],
      ],
    );
  });

  it('leaves out a Gateway that exists and has all that is needed', async () => {
    const flags = ['--gateway=default/edge'];
    const [written] = ofKind(await identical([ingress()], flags), 'Gateway');
    assert.deepEqual(ofKind(await identical([ingress({ tls: 'shop' }), written], flags), 'Gateway'), []);
    const [mended] = ofKind(
      await identical([ingress(), gateway('edge', [listener('web', 'HTTP', 80)])], flags),
      'Gateway',
    );
    assert.deepEqual(
      mended.spec.listeners.map(({ name }) => name),
      ['web', 'https'],
    );
  });

  it("has the ConfigMap's guards, which routes do not get by themselves", async () => {
    const settings = configMapObject('default', 'settings', { 'whitelist-source-range': '10.0.0.0/8' });
    const conversion = await identical([ingress(), settings], ['--configmap=default/settings']);
    assert.deepEqual(ofKind(conversion, 'RoutePolicy').at(-1).spec, { addresses: { allow: ['10.0.0.0/8'] } });
  });
});

describe('a part', () => {
  const objects = [
    ingress({ annotations: { 'from-to-www-redirect': true } }),
    ingress({ name: 'pair', namespace: 'blog', hosts: ['a.test', 'b.test'] }),
  ];

  it('by host takes its www redirect along', async () => {
    assert.deepEqual(Object.keys(verdictsOf(await identical(objects, ['--host=shop.test']))), [
      'shop.test',
      'www.shop.test',
    ]);
  });

  it('by namespace, or of an Ingress with other hosts', async () => {
    assert.deepEqual(Object.keys(verdictsOf(await identical(objects, ['--namespace=blog']))), ['a.test', 'b.test']);
    assert.match((await identical(objects, ['--host=a.test'])).notes.join(), /blog\/pair has other hosts too/);
  });

  it('names a host that it would change without converting it', async () => {
    const wildcard = ingress({ name: 'wild', host: '*.shop.test', tls: 'wild' });
    const below = ingress({ name: 'below', host: 'a.shop.test' });
    const secret = tlsSecretObject('default', 'wild', selfSigned(['*.shop.test']));
    const { hosts } = await convert([wildcard, below, secret], ['--host=*.shop.test']);
    assert.deepEqual(
      hosts.map(({ host, verdict, ingresses }) => [host, verdict, ingresses.length]),
      [
        ['*.shop.test', 'identical', 1],
        ['a.shop.test', 'different', 0],
      ],
    );
  });
});

describe('what cannot be said', () => {
  it('with --standard-only, a guarded rule has no backend, and the rest is listed as lost', async () => {
    const admin = ingress({ name: 'admin', paths: ['/admin'], annotations: BASIC_AUTH });
    const conversion = await convert([ingress(), admin], ['--standard-only']);
    assert.deepEqual(ofKind(conversion, 'RoutePolicy'), []);
    assert.deepEqual(
      rulesOf(conversion).map(({ matches, backendRefs }) => [matches[0].path.value, backendRefs?.length]),
      [
        ['/admin', undefined],
        ['/', 1],
      ],
    );
    const [{ verdict, reasons, lost }] = conversion.hosts;
    assert.equal(verdict, 'not convertible');
    assert.match(reasons[0], /\/admin of the Ingress default\/admin is left answering an error.*basicAuth/);
    assert.ok(lost.includes('requestBody'));
  });

  it('a named port needs its Service', async () => {
    const named = ingress({ port: 'http' });
    assert.match((await convert([named])).hosts[0].reasons[0], /port http of the Service default\/web/);
    assert.equal(rulesOf(await identical([named, service('web')]))[0].backendRefs[0].port, 80);
  });

  it('a difference comes with a request that shows it', async () => {
    const annotations = { 'enable-cors': true, 'cors-allow-origin': 'https://a.test, capacitor://localhost' };
    const [{ verdict, differences }] = (await convert([ingress({ annotations })])).hosts;
    assert.equal(verdict, 'different');
    assert.ok(
      differences.some(({ request }) => request?.url.includes('shop.test')),
      JSON.stringify(differences),
    );
  });

  it('an Ingress of another class, or of none, is named and left alone', async () => {
    const classless = ingress({ name: 'old', host: 'old.test' });
    classless.spec.ingressClassName = undefined;
    const conversion = await identical([ingress(), classless]);
    assert.deepEqual(verdictsOf(conversion), { 'shop.test': 'identical' });
    assert.match(conversion.notes.join(), /its class is not nginx: default\/old/);
  });
});

describe('beside what exists', () => {
  const flags = ['--gateway=default/edge'];

  it("it replaces its own earlier output, and nobody else's object", async () => {
    const guarded = ingress({ annotations: BASIC_AUTH });
    const first = await identical([guarded], flags);
    const again = await identical([guarded, ...first.objects], flags);
    assert.deepEqual(again.objects, first.objects.slice(1));
    const foreign = routeObject('HTTPRoute', 'shop.test', {
      parents: 'other',
      hostnames: ['shop.test'],
      rules: [ruleTo('web')],
    });
    const beside = await identical([guarded, foreign, policyObject('shop.test', { responseRate: '1Mi' })], flags);
    assert.deepEqual(namesOf(beside, 'HTTPRoute'), ['default/shop.test-2']);
    assert.deepEqual(namesOf(beside, 'RoutePolicy'), ['default/ingress-defaults', 'default/shop.test-2']);
  });

  it('a ListenerSet is not printed again, which would strip its annotations', async () => {
    const { objects } = await identical([ingress({ tls: 'both' })], flags);
    const second = await identical(
      [ingress({ name: 'blog', host: 'blog.test', tls: 'both' }), ...objects],
      [...flags, '--shared-gateway=default/edge'],
    );
    assert.deepEqual(namesOf(second, 'ListenerSet'), ['default/both-2']);
  });
});

describe('guards', () => {
  it('a missing Secret is assumed, unless the files list pods and so are whole', async () => {
    const objects = [ingress({ annotations: BASIC_AUTH }), service('web')];
    assert.match((await identical(objects)).notes.join(), /default\/users could not be seen/);
    const pods = endpointSliceObject(
      { name: 'web', namespace: 'default', portName: 'http', port: 80, targetPort: 8080 },
      ['192.0.2.9'],
    );
    assert.equal((await convert([...objects, pods])).hosts[0].verdict, 'different');
  });

  it('a path that a guarded and an open Ingress both have is not converted from files without ages', async () => {
    const { hosts } = await convert([ingress({ name: 'a', annotations: BASIC_AUTH }), ingress({ name: 'z' })]);
    assert.match(hosts[0].reasons.join(), /do not tell which is older/);
  });

  it('one for the whole host must be copied to its other Ingresses', async () => {
    const root = ingress({ annotations: { 'auth-tls-secret': 'default/clients' } });
    const { notes } = await identical([root, ingress({ name: 'api', paths: ['/api'] })]);
    assert.match(notes.join(), /Only some Ingresses of shop.test have its auth-tls/);
  });

  it('with --standard-only, a request header that cannot be set is removed', async () => {
    const annotations = {
      'configuration-snippet': 'proxy_set_header X-Admin ""; proxy_set_header X-Client $remote_addr;',
    };
    const [rule] = rulesOf(await convert([ingress({ annotations })], ['--standard-only']));
    assert.deepEqual(rule.filters[0].requestHeaderModifier, { remove: ['x-admin', 'x-client'] });
  });
});

it("a canary's weights are scaled to what the API allows", async () => {
  const annotations = { canary: true, 'canary-weight': 2_000_000, 'canary-weight-total': 10_000_000 };
  const [rule] = rulesOf(await identical([ingress(), ingress({ name: 'next', service: 'next', annotations })]));
  assert.deepEqual(
    rule.backendRefs.map(({ weight }) => weight),
    [800_000, 200_000],
  );
});
