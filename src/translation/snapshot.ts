import { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { type Translation, translateIngresses } from '../ingress/translate.ts';
import { type ConfigMap, createObjects, type Objects, type Secret } from '../objects/types.ts';
import { FileSource } from '../sources/files/file-source.ts';
import type { Logger } from '../support/log.ts';

/** Ways to get the objects that are read only when something names them. */
export interface Fetchers {
  secrets(key: string): Promise<Secret | undefined>;
  configMaps(key: string): Promise<ConfigMap | undefined>;
}

const PARALLEL_FETCHES = 16;

export function copyObjects(from: Objects, to: Objects): void {
  for (const name of Object.keys(from) as (keyof Objects)[]) {
    for (const [key, value] of (from[name] as Input<unknown>).entries()) (to[name] as Input<unknown>).set(key, value);
  }
}

/** The model that a controller would serve now, for commands that answer once and end. */
export class Snapshot {
  readonly graph = new Graph();
  readonly objects: Objects = createObjects(this.graph);
  readonly translation: Translation;
  readonly controller: ControllerOptions;

  /** More collections may be added to `graph` until something is read. */
  constructor(controller: ControllerOptions) {
    this.controller = controller;
    this.translation = translateIngresses(this.graph, this.objects, controller);
  }

  async readFiles(paths: readonly string[], log: Logger): Promise<FileSource> {
    const source = new FileSource({ paths, objects: this.objects, log, watch: false });
    await source.start();
    this.graph.settle();
    return source;
  }

  /** Takes objects that have been read already. Secrets and ConfigMaps that are not among them are fetched. */
  async readObjects(from: Objects, fetchers?: Fetchers): Promise<void> {
    const jobs: (() => Promise<void>)[] = [];
    const supply = <T>(input: Input<T>, held: Input<T>, fetch: (key: string) => Promise<T | undefined>): void => {
      const want = (key: string): unknown => jobs.push(async () => input.set(key, held.get(key) ?? (await fetch(key))));
      input.loadOnDemand({ want, release: () => {} });
    };
    if (fetchers) {
      supply(this.objects.secrets, from.secrets, fetchers.secrets);
      supply(this.objects.configMaps, from.configMaps, fetchers.configMaps);
    }
    const work = async (): Promise<void> => {
      for (let job = jobs.pop(); job; job = jobs.pop()) await job();
    };
    copyObjects(from, this.objects);
    this.graph.settle();
    while (jobs.length > 0) {
      // After a failure, the other fetches are of no use.
      await Promise.all(Array.from({ length: PARALLEL_FETCHES }, work)).finally(() => jobs.splice(0));
      this.graph.settle();
    }
  }
}
