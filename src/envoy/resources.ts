import type { Graph } from '../incremental/graph.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import type { Model } from '../model/model.ts';
import type { Resources } from '../xds/resource.ts';
import { renderFirewallClusters } from './clusters/firewall.ts';
import { renderClusters } from './clusters/resources.ts';
import { renderConnectionManagers } from './http/resources.ts';
import { renderListeners } from './listeners/resources.ts';
import type { Finish, Rendering, RenderOptions } from './rendering.ts';
import { renderScopes } from './routes/resources.ts';
import { renderSecrets } from './secrets/resources.ts';

const ONLY_MAIN = [MAIN_FLEET];

/** The model as Envoy's resources, kept current. */
export function renderResources<T>(
  graph: Graph,
  model: Model,
  options: RenderOptions,
  finish: Finish<T>,
): Resources<T> {
  const place: Rendering<T>['place'] = (fleets, kind, name, draft) => ({
    fleets: options.sharesProxies ? ONLY_MAIN : fleets,
    kind,
    name,
    resource: finish(kind, draft),
  });
  const proxyFleets = options.sharesProxies
    ? graph.derive('proxyFleets', model.fleets, (fleet) => (fleet.id === MAIN_FLEET ? fleet : undefined))
    : model.fleets;
  const rendering = { graph, model, proxyFleets, options, finish, place };
  return [
    ...renderListeners(rendering),
    ...renderConnectionManagers(rendering),
    ...renderClusters(rendering),
    ...renderFirewallClusters(rendering),
    ...renderSecrets(rendering),
    ...renderScopes(rendering),
  ];
}
