import { fitToPod } from '../envoy/bootstrap/pod.ts';
import { renderResources } from '../envoy/resources.ts';
import { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';
import { ONLY } from '../incremental/reader.ts';
import { Scheduler } from '../incremental/scheduler.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { type Translation, translateIngresses } from '../ingress/translate.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import { type ConnectOptions, connect } from '../kubernetes/connect.ts';
import { createObjects, type Objects } from '../objects/types.ts';
import { createSelfSigned } from '../pki/self-signed.ts';
import { KubernetesSource } from '../sources/cluster/cluster-source.ts';
import type { FileSource } from '../sources/files/file-source.ts';
import type { Source } from '../sources/source.ts';
import type { Logger } from '../support/log.ts';
import { encodeResource, type Resources } from '../xds/resource.ts';
import { AdsServer } from '../xds/server.ts';
import { operatorsOf } from './operators.ts';
import { reportOwnFaults } from './own-faults.ts';
import { logProblems, warnOfEmptyBackends } from './problem-log.ts';
import { reportRejections } from './rejections.ts';
import { tuneForColdStart, tuneForSteadyState } from './tune-v8.ts';
import { whatWaits } from './waiting.ts';

export interface ControllerSettings {
  options: ControllerOptions;
  /** The files to serve. Without any, the cluster is served. */
  paths: readonly string[];
  cluster: ConnectOptions;
  sidecarPort: number;
  inlineChains: boolean;
  log: Logger;
}

/** One of `files` and `cluster` is set. */
interface Origin {
  source: Source;
  files?: FileSource;
  cluster?: { client: ApiClient; source: KubernetesSource };
}

async function openOrigin({ options, paths, cluster, log }: ControllerSettings, objects: Objects): Promise<Origin> {
  if (paths.length > 0) {
    const { FileSource } = await import('../sources/files/file-source.ts');
    const files = new FileSource({ paths, objects, log, watch: true });
    return { source: files, files };
  }
  const client = await connect(cluster);
  const watchNamespaces = options.selectsNamespace !== undefined;
  const source = new KubernetesSource({ client, objects, log, namespace: options.watchNamespace, watchNamespaces });
  return { source, cluster: { client, source } };
}

/**
 * The way from a source to ADS. Between `create` and `start`, others may add collections to `graph` and listen to
 * them. From then on, a batch may be under way at any time: read the model through `scheduler.whenConsistent`.
 */
export class Controller {
  readonly graph: Graph;
  readonly scheduler: Scheduler;
  readonly objects: Objects;
  readonly origin: Origin;
  readonly options: ControllerOptions;
  readonly translation: Translation;
  readonly resources: Resources;
  readonly ads: AdsServer;
  readonly log: Logger;
  /** Resolves once every source has synced and the model is complete. Only a new Envoy is sent anything before that. */
  readonly ready: Promise<void>;
  readonly #holdScopes: Input<true>;
  #hasSynced = false;
  #isReady = false;

  static async create(settings: ControllerSettings): Promise<Controller> {
    tuneForColdStart();
    const graph = new Graph((error, collection, key) => {
      const message =
        'A bug in Portico: this could not be worked out. A host or Ingress is closed; all else keeps its previous value';
      settings.log.error({ err: error, collection, key }, message);
    });
    const objects = createObjects(graph);
    return new Controller(settings, graph, objects, await openOrigin(settings, objects));
  }

  private constructor(
    { options, sidecarPort, inlineChains, log }: ControllerSettings,
    graph: Graph,
    objects: Objects,
    origin: Origin,
  ) {
    this.graph = graph;
    this.objects = objects;
    this.origin = origin;
    this.options = options;
    this.log = log;
    this.scheduler = new Scheduler(graph);
    this.translation = translateIngresses(graph, objects, options);
    const { model } = this.translation;
    this.#holdScopes = graph.input('holdScopes');
    this.#holdScopes.set(ONLY, true);
    const rendering = { sidecarPort, inlineChains, selfSigned: createSelfSigned(), holdScopes: this.#holdScopes };
    this.resources = renderResources(graph, model, rendering, encodeResource);
    this.ads = new AdsServer({
      whatWaits: () => whatWaits(objects, this.translation, options),
      graph,
      resources: this.resources,
      log,
      fitFor: fitToPod,
      batchBegan: () => this.scheduler.batchBegan,
    });
    const operators = operatorsOf(this.translation, options);
    reportOwnFaults({ graph, objects, translation: this.translation, operators });
    this.ads.on('rejections', () => {
      void this.scheduler.whenConsistent(() => reportRejections(model, operators, this.ads.rejections));
    });
    this.ready = new Promise((resolve) => {
      graph.onSettled(() => {
        if (this.#isReady || !this.#hasSynced) return;
        this.#advance();
        if (this.#isReady) resolve();
      });
    });
  }

  get isReady(): boolean {
    return this.#isReady;
  }

  /** Resolves with `ready`. It rejects if the files are faulty, and waits for a cluster that cannot be reached. */
  async start(): Promise<void> {
    // A batch on no objects asks for the ConfigMaps, which then load beside the lists.
    if (this.origin.cluster) this.graph.settle();
    await this.origin.source.start();
    this.#hasSynced = true;
    this.scheduler.start();
    await this.ready;
  }

  async stop(): Promise<void> {
    this.ads.close();
    await this.origin.source.stop();
    this.origin.cluster?.client.close();
  }

  /** One step of the cold start, after a batch. */
  #advance(): void {
    // Without settings there is no model. Any other object that cannot be read is done without after a time.
    if (this.graph.isLoading || !this.translation.settings.get(ONLY)) {
      this.ads.open('clusters');
    } else if (this.#holdScopes.get(ONLY)) {
      this.ads.open('listeners');
      this.#holdScopes.set(ONLY, undefined);
    } else {
      this.#becomeReady();
    }
  }

  #becomeReady(): void {
    this.#isReady = true;
    this.ads.open();
    tuneForSteadyState();
    const { model, served } = this.translation;
    this.log.info({ ingresses: [...served.values()].length }, 'The configuration is complete');
    logProblems(model.problems, this.log, this.origin.files);
    if (this.origin.files) warnOfEmptyBackends(model, this.log);
  }
}
