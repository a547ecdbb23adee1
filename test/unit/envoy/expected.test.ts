// Small parts of the model, and what Envoy is sent for each, in expected/. `UPDATE=1` writes those files anew.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { it } from 'node:test';
import { dump, load } from 'js-yaml';
import { renderResources } from '../../../src/envoy/resources.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { assembleModel } from '../../../src/model/assemble.ts';
import { removeHeader, setHeader } from '../../../src/model/headers.ts';
import type { Route } from '../../../src/model/route.ts';
import { makeBackend, PLAIN_SETTINGS } from '../../../src/references/targets.ts';
import type { ResourceKind } from '../../../src/xds/resource.ts';
import { placedIn } from '../../../src/xds/resource.ts';
import {
  answer,
  backendAt,
  forwardTo,
  httpPort,
  plainFleet,
  route,
  type Supply,
  testProducer,
  tlsPort,
} from '../../rig/producer.ts';

const FLEET = 'team/web';
const app = backendAt('app', 3000);

/** The messages of one kind that the fleet gets, by name. */
function rendered(kind: ResourceKind, supply: Supply) {
  const graph = new Graph();
  const { input, producer } = testProducer(graph, { shop: { cert: 'CHAIN', key: 'KEY' } });
  const model = assembleModel(graph, () => [{ address: '10.0.0.1', port: 8080 }], producer);
  const resources = renderResources(graph, model, { sidecarPort: 1 }, (_, draft) => draft.message);
  input.set('', { fleets: [plainFleet(FLEET)], ...supply });
  graph.settle();
  const ofKind = [...placedIn(resources)].filter((placed) => placed.kind === kind);
  return Object.fromEntries(ofKind.map(({ name, resource }) => [name, resource]));
}

const hostWith = (...routes: Route[]): Supply => ({ hosts: [{ fleet: FLEET, table: '', name: 'a.test', routes }] });
const virtualHost = (...routes: Route[]) =>
  rendered('scopes', hostWith(...routes))['a.test'].route_configuration.virtual_hosts[0];
const envoyRoutes = (...routes: Route[]) => virtualHost(...routes).routes;
const manager = () => rendered('extensions', { ports: [httpPort(FLEET, 'web', 8080)] }).web.typed_config;

const secure: Supply = {
  ports: [tlsPort(FLEET, 'secure', 8443)],
  serverNames: [
    { fleet: FLEET, port: 'secure', name: 'a.test', handshake: { kind: 'terminate', certificate: 'shop' } },
    {
      fleet: FLEET,
      port: 'secure',
      name: '*.b.test',
      handshake: { kind: 'passthrough', shares: [{ backend: app, weight: 1 }] },
    },
  ],
};
const tcp: Supply = {
  ports: [
    {
      ...httpPort(FLEET, 'db', 5432),
      kind: 'tcp',
      shares: [{ backend: app, weight: 1 }],
      proxyProtocol: false,
      idleSeconds: 600,
      attempts: 3,
    },
  ],
};
const pods = makeBackend('default/web:80', 'web', { kind: 'pods', key: 'web' }, PLAIN_SETTINGS);

const CASES: Record<string, () => unknown> = {
  scope: () => rendered('scopes', hostWith(route(forwardTo(app))))['a.test'],
  'route-redirect': () =>
    envoyRoutes(route({ ...answer(308), location: ['https://', { fact: 'host' }, { fact: 'rawUri' }] })),
  'route-conditions-and-weights': () => {
    const shares = [
      { backend: app, weight: 9 },
      { backend: backendAt('next', 3001), weight: 1 },
    ];
    const when = [
      { subject: { fact: 'header', name: 'x-beta' }, test: { equals: 'yes' } },
      { subject: { fact: 'cookie', name: 'seen' }, test: { present: true } },
    ];
    return envoyRoutes(route(forwardTo(app, { shares }), { path: { kind: 'segments', path: '/api' }, when }));
  },
  'route-rewrite-and-headers': () => {
    const pattern = { source: '^/api/(.*)' };
    const rewrite = { path: ['/v2/', { fact: 'capture', of: { fact: 'path' }, pattern, group: 1 }] };
    const requestHeaders = [setHeader('X-Share', '100%'), removeHeader('Cookie')];
    return envoyRoutes(route(forwardTo(app, { rewrite, requestHeaders }), { path: { kind: 'pattern', pattern } }));
  },
  'route-retries': () => {
    const retries = { count: 2, onError: true, onTimeout: true, onStatuses: [], nonIdempotent: false };
    return envoyRoutes(route(forwardTo(app, { retries })));
  },
  'route-guards': () => {
    const addresses = [
      { allow: true, ranges: [{ address: '10.0.0.0', prefixLength: 8 }] },
      { allow: false, ranges: 'all' },
    ];
    return envoyRoutes(route(answer(204), { access: { addresses }, maxBodyBytes: 1024 }))[0].typed_per_filter_config;
  },
  cluster: () => rendered('clusters', hostWith(route(forwardTo(pods))))[pods.id],
  endpoints: () => rendered('endpoints', hostWith(route(forwardTo(pods)))),
  'listener-tls': () => rendered('listeners', secure).secure.filter_chain_matcher,
  'filter-chains': () => Object.values(rendered('chains', secure)),
  secret: () => rendered('secrets', secure),
  'listener-tcp': () => [rendered('listeners', tcp).db.filter_chains, rendered('extensions', tcp).db],
  'filter-order': () =>
    manager().http_filters.map(({ name, typed_config }) => {
      const members = typed_config?.default_filter_chain?.filters;
      return members ? { [name]: members.map((member) => member.name) } : name;
    }),
  'arrival-headers': () =>
    manager().early_header_mutation_extensions[0].typed_config.mutations.map(({ append, remove_on_match }) =>
      append ? `${append.header.key}: ${append.header.value}` : { remove: remove_on_match.key_matcher },
    ),
};

/** Type URLs are cut to the message's own name, which is all that a reader needs. */
const shorten = (field: string, value: unknown): unknown =>
  field === '@type' ? String(value).split('.').at(-1) : value;

for (const [name, render] of Object.entries(CASES)) {
  it(name, () => {
    const file = new URL(`expected/${name}.yaml`, import.meta.url);
    const actual = JSON.parse(JSON.stringify(render(), shorten));
    if (process.env.UPDATE) writeFileSync(file, dump(actual, { lineWidth: -1 }));
    assert.deepEqual(actual, load(readFileSync(file, 'utf8')));
  });
}
