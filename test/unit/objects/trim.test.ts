import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KINDS } from '../../../src/objects/kinds.ts';
import { trimObject } from '../../../src/objects/objects.ts';
import {
  trimConfigMap,
  trimEndpointSlice,
  trimIngress,
  trimIngressClass,
  trimNamespace,
  trimSecret,
  trimService,
} from '../../../src/objects/trim.ts';

/** As the API sends it: times are text, and an absent list may be null. */
const raw = (object: object) => JSON.parse(JSON.stringify(object));

test('an Ingress keeps what routing needs', () => {
  const paths = [
    { path: '/a', pathType: 'Exact', backend: { service: { name: 'web', port: { name: 'http' } } } },
    { backend: { resource: { kind: 'Bucket', name: 'files' } } },
  ];
  const ingress = raw({
    metadata: {
      namespace: 'shop',
      name: 'a',
      creationTimestamp: new Date(0).toISOString(),
      annotations: { kept: 'yes', 'kubectl.kubernetes.io/last-applied-configuration': '{}' },
    },
    spec: {
      ingressClassName: 'portico',
      defaultBackend: { service: { name: 'web', port: { number: 80 } } },
      tls: [{ secretName: 'cert' }, { hosts: ['a.example'] }],
      rules: [{ http: { paths } }, { host: 'a.example' }],
    },
  });
  assert.deepEqual(trimIngress(ingress), {
    namespace: 'shop',
    name: 'a',
    created: '1970-01-01T00:00:00.000Z',
    annotations: { kept: 'yes' },
    className: 'portico',
    defaultBackend: { service: 'web', port: 80 },
    tls: [{ hosts: [], secretName: 'cert' }, { hosts: ['a.example'] }],
    rules: [
      {
        host: '',
        paths: [
          { path: '/a', pathType: 'Exact', backend: { service: 'web', port: 'http' } },
          { path: '', pathType: 'ImplementationSpecific', backend: 'resource' },
        ],
      },
      { host: 'a.example', paths: [] },
    ],
  });
});

test('absent fields are left out, and empty ones are shared', () => {
  const [a, b] = [trimIngress(raw({ metadata: { name: 'a', creationTimestamp: null } })), trimIngress({})];
  assert.deepEqual(a, { namespace: 'default', name: 'a', created: '', annotations: {}, tls: [], rules: [] });
  assert.equal(a.annotations, b.annotations);
  assert.equal(a.rules, b.tls);
});

test('a status has its addresses and its own managers', () => {
  const managedFields = [{ manager: 'kubectl' }, { manager: 'portico', subresource: 'status' }];
  const status = { loadBalancer: { ingress: [{ ip: '192.0.2.1' }, { hostname: 'lb.example' }] } };
  assert.deepEqual(
    trimObject(KINDS.ingresses, { metadata: { uid: 'u', resourceVersion: '7', managedFields }, status })?.status,
    {
      uid: 'u',
      resourceVersion: '7',
      status,
      managers: ['portico'],
    },
  );
});

test("an IngressClass's parameters count only if they name a ConfigMap", () => {
  const metadata = { name: 'a', annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } };
  const parameters = { kind: 'ConfigMap', namespace: 'ns', name: 'settings' };
  assert.deepEqual(trimIngressClass({ metadata, spec: { controller: 'c', parameters } }), {
    name: 'a',
    controller: 'c',
    isDefault: true,
    parametersConfigMap: 'ns/settings',
  });
  const foreign = trimIngressClass({ spec: { parameters: { ...parameters, apiGroup: 'example.com' } } });
  assert.deepEqual(foreign, { name: '', controller: '', isDefault: false });
});

test("a Service gets the API server's defaults", () => {
  assert.deepEqual(trimService({ spec: { clusterIP: 'None', ports: [{ port: 80 }] } }), {
    type: 'ClusterIP',
    ports: [{ name: '', port: 80, targetPort: 80, protocol: 'TCP' }],
  });
  const spec = { type: 'LoadBalancer', clusterIP: '10.96.0.5', externalIPs: ['192.0.2.2'] };
  assert.deepEqual(trimService({ spec, status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } }), {
    ...spec,
    ports: [],
    loadBalancerAddresses: ['192.0.2.1'],
  });
});

test('a slice keeps the addresses of each endpoint that is not unready', () => {
  const metadata = { namespace: 'ns', labels: { 'kubernetes.io/service-name': 'web' } };
  const endpoints = [
    { addresses: ['a.example', 'b.example'] },
    { addresses: ['c.example'], conditions: { ready: false } },
    { addresses: ['d.example'], conditions: { ready: true } },
  ];
  const slice = { addressType: 'FQDN', ports: [{ port: 8080 }, { name: 'any' }], endpoints };
  assert.deepEqual(trimEndpointSlice({ ...slice, metadata }), {
    service: 'ns/web',
    ports: [{ name: '', port: 8080, protocol: 'TCP' }],
    endpoints: [{ address: 'a.example' }, { address: 'b.example' }, { address: 'd.example' }],
  });
  assert.equal(trimEndpointSlice(slice), undefined);
  assert.deepEqual(trimEndpointSlice(raw({ metadata, ports: null, endpoints: null }))?.endpoints, []);
});

test('a Secret is decoded, and stringData wins', () => {
  const data = { a: Buffer.from('é').toString('base64'), b: btoa('old') };
  assert.deepEqual(trimSecret({ data, stringData: { b: 'new' } }), { data: { a: 'é', b: 'new' } });
});

test('a ConfigMap keeps its data and a Namespace its labels', () => {
  assert.deepEqual(trimConfigMap({ data: { a: 'b' }, binaryData: { c: 'ZA==' } }), { data: { a: 'b' } });
  assert.deepEqual(trimConfigMap({}), { data: {} });
  assert.deepEqual(trimNamespace({ metadata: { name: 'ns', labels: { a: 'b' } } }), { labels: { a: 'b' } });
});
