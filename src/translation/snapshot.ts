import { Graph } from '../incremental/graph.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import type { Kind } from '../objects/kinds.ts';
import { ALL_KINDS } from '../objects/kinds.ts';
import type { Objects } from '../objects/objects.ts';
import { copyObjects, createObjects, inputOf } from '../objects/objects.ts';
import { FileSource } from '../sources/files/file-source.ts';
import type { Logger } from '../support/log.ts';
import type { Translation } from './build-model.ts';
import { buildModel } from './build-model.ts';

/** Gets an object of a kind that is read only when something refers to it. */
export type FetchObject = (kind: Kind, key: string) => Promise<unknown>;

const PARALLEL_FETCHES = 16;

/** The model that a controller would serve now, for commands that answer once and end. */
export class Snapshot {
  readonly graph = new Graph();
  readonly objects: Objects = createObjects(this.graph);
  readonly translation: Translation;
  readonly controller: ControllerOptions;

  constructor(controller: ControllerOptions) {
    this.controller = controller;
    this.translation = buildModel(this.graph, this.objects, controller);
  }

  async readFiles(paths: readonly string[], log: Logger): Promise<FileSource> {
    const source = new FileSource({ paths, objects: this.objects, log, watch: false });
    await source.start();
    this.graph.settle();
    return source;
  }

  /**
   * Copies objects that have been read already, and fetches the Secrets and ConfigMaps that the translation asks for.
   */
  async readObjects(from: Objects, fetch?: FetchObject): Promise<void> {
    const jobs: (() => Promise<void>)[] = [];
    for (const kind of ALL_KINDS) {
      if (!fetch || kind.loading !== 'referred to') continue;
      const [input, held] = [inputOf(this.objects, kind), inputOf(from, kind)];
      const load = async (key: string): Promise<void> => input.set(key, held.get(key) ?? (await fetch(kind, key)));
      input.loadOnDemand({ want: (key) => jobs.push(() => load(key)), release: () => {} });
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
