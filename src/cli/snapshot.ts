import { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { type Translation, translateIngresses } from '../ingress/translate.ts';
import { FileSource } from '../sources/files/file-source.ts';
import type { ApiClient } from '../sources/kubernetes/client.ts';
import { KubernetesSource } from '../sources/kubernetes/source.ts';
import { type ConfigMap, createObjects, type Objects, type Secret } from '../sources/objects.ts';
import { UserError } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';

/** Ways to get the objects that are read only when something names them. */
export interface Fetchers {
  secrets(key: string): Promise<Secret | undefined>;
  configMaps(key: string): Promise<ConfigMap | undefined>;
}

const PARALLEL_FETCHES = 16;
/** A cluster's source retries a failed fetch for ever, which a command must not. */
const STALL_SECONDS = 30;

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

  /** `tolerant` lists faulty files in the source's `faults` instead of rejecting. */
  async readFiles(paths: readonly string[], log: Logger, tolerant = false): Promise<FileSource> {
    const source = new FileSource({ paths, objects: this.objects, log, watch: false, tolerant });
    await source.start();
    await this.#settle();
    return source;
  }

  async readCluster(client: ApiClient, log: Logger): Promise<void> {
    const { watchNamespace: namespace, selectsNamespace } = this.controller;
    const watchNamespaces = selectsNamespace !== undefined;
    const source = new KubernetesSource({
      client,
      objects: this.objects,
      log,
      namespace,
      watchNamespaces,
      watch: false,
    });
    try {
      await source.start();
      await this.#settle();
    } finally {
      await source.stop();
    }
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

  async #settle(): Promise<void> {
    this.graph.settle();
    while (this.graph.isLoading) {
      await this.#nextWrite();
      this.graph.settle();
    }
  }

  #nextWrite(): Promise<void> {
    return new Promise((resolve, reject) => {
      const message = `The API server gave no Secret or ConfigMap for ${STALL_SECONDS} seconds. Check it, and try again.`;
      const timer = setTimeout(() => reject(new UserError(message)), STALL_SECONDS * 1000);
      this.graph.onWrite(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }
}
