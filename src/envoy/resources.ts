import type { Graph } from '../incremental/graph.ts';
import type { Model } from '../model/model.ts';
import type { Resources } from '../xds/resource.ts';
import { renderClusters } from './clusters/resources.ts';
import { renderConnectionManagers } from './http/resources.ts';
import { renderListeners } from './listeners/resources.ts';
import type { Finish, Rendering, RenderOptions } from './rendering.ts';
import { renderScopes } from './routes/resources.ts';
import { renderSecrets } from './secrets/resources.ts';

/** The model as Envoy's resources, kept current. */
export function renderResources<T>(
  graph: Graph,
  model: Model,
  options: RenderOptions,
  finish: Finish<T>,
): Resources<T> {
  const place: Rendering<T>['place'] = (fleets, kind, name, draft) => ({
    fleets,
    kind,
    name,
    resource: finish(kind, draft),
  });
  const rendering = { graph, model, options, finish, place };
  return [
    ...renderListeners(rendering),
    ...renderConnectionManagers(rendering),
    ...renderClusters(rendering),
    ...renderSecrets(rendering),
    ...renderScopes(rendering),
  ];
}
