import type { Collection } from '../incremental/collection.ts';
import type { Feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Model } from '../model/model.ts';
import type { Draft, ResourceKind } from '../xds/resource.ts';
import type { RenderOptions } from './options.ts';

/** Turns a resource into the form in which it is kept. */
export type Finish<T> = (kind: ResourceKind, draft: Draft) => T;

export interface Rendering<T> {
  graph: Graph;
  model: Model;
  options: RenderOptions;
  finish: Finish<T>;
}

/** The resources of several feeds as one collection, by name. */
export function gathered<T>(graph: Graph, name: string, ...feeds: Feed<T>[]): Collection<T> {
  return graph.derive(name, graph.group(`${name}ByName`, ...feeds), ([first]) => first);
}
