import { Graph } from '../incremental/graph.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { type Translation, translateIngresses } from '../ingress/translate.ts';
import { FileSource } from '../sources/files/file-source.ts';
import type { ApiClient } from '../sources/kubernetes/client.ts';
import { KubernetesSource } from '../sources/kubernetes/source.ts';
import { createObjects, type Objects } from '../sources/objects.ts';
import type { Logger } from '../support/log.ts';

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

  async #settle(): Promise<void> {
    this.graph.settle();
    while (this.graph.isLoading) {
      await new Promise<void>((resolve) => this.graph.onWrite(resolve));
      this.graph.settle();
    }
  }
}
