import assert from 'node:assert/strict';
import { it } from 'node:test';
import { renderResources } from '../../../src/envoy/resources.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { createObjects } from '../../../src/objects/objects.ts';
import { buildModel } from '../../../src/translation/build-model.ts';
import { placedIn } from '../../../src/xds/resource.ts';
import { CONTROLLER } from '../ingress/fixture.ts';

it('a host that a bug keeps from being rendered answers 503, and not with its earlier routes', () => {
  const failures: string[] = [];
  const graph = new Graph((_, collection, key) => failures.push(`${collection} ${key}`));
  const objects = createObjects(graph);
  const { model } = buildModel(graph, objects, { ...CONTROLLER, classes: undefined, configMap: undefined });
  const resources = renderResources(graph, model, { sidecarPort: 9902 }, (_, { message }) => {
    if (JSON.stringify(message).includes('/poison')) throw new Error('a bug');
    return message;
  });
  const statusesWith = (path: string) => {
    const rules = [{ host: 'a.test', paths: [{ path, pathType: 'Exact', backend: { service: 'app', port: 80 } }] }];
    objects.ingresses.set('default/web', {
      namespace: 'default',
      name: 'web',
      created: '',
      annotations: {},
      tls: [],
      rules,
    });
    graph.settle();
    const { resource } = [...placedIn(resources)].find(({ name }) => name === 'a.test');
    return resource.route_configuration.virtual_hosts[0].routes.map((route) => route.direct_response.status);
  };
  assert.deepEqual(statusesWith('/fine'), [503, 404]);
  assert.deepEqual(statusesWith('/poison'), [503]);
  assert.deepEqual(failures, ['hostScopes a.test']);
});
