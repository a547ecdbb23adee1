import { renderResources } from '../envoy/resources.ts';
import { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';
import { ONLY } from '../incremental/reader.ts';
import { Scheduler } from '../incremental/scheduler.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import { type ConnectOptions, connect } from '../kubernetes/connect.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import type { Model } from '../model/model.ts';
import type { Problem } from '../model/problem.ts';
import { gatherProblems } from '../model/problems-by-owner.ts';
import { GATEWAY_KINDS } from '../objects/gateway-api/kinds.ts';
import type { CollectionName } from '../objects/kinds.ts';
import type { Objects } from '../objects/objects.ts';
import { createObjects } from '../objects/objects.ts';
import { createSelfSigned } from '../pki/self-signed.ts';
import { ClusterSource } from '../sources/cluster/cluster-source.ts';
import { NodeZones } from '../sources/cluster/node-zones.ts';
import { Discoverer } from '../sources/discovery/discoverer.ts';
import type { FileSource } from '../sources/files/file-source.ts';
import type { Logger } from '../support/log.ts';
import type { Translation } from '../translation/build-model.ts';
import { buildModel } from '../translation/build-model.ts';
import { logProblems, warnOfEmptyBackends } from '../translation/problem-log.ts';
import { encodeResource, type Resources } from '../xds/resource.ts';
import { AdsServer } from '../xds/server.ts';
import { fittingToZones } from './envoy-zones.ts';
import { reportOwnFaults } from './own-faults.ts';
import { problemsOfRejection } from './rejections.ts';
import { servedFleets } from './served-fleets.ts';
import { shrinkWhenIdle, tuneForColdStart } from './tune-v8.ts';
import { whatWaits } from './waiting.ts';

export interface ControllerSettings {
  options: ControllerOptions;
  /** The files to serve. Without any, the cluster is served. */
  paths: readonly string[];
  cluster: ConnectOptions;
  sidecarPort: number;
  firewallSocket?: string;
  inlineChains: boolean;
  /** Its Envoys may run on the cluster's Nodes, whose zones it then reads. */
  readsNodes?: boolean;
  log: Logger;
}

/** Where the objects come from. */
type ObjectSource =
  { kind: 'files'; source: FileSource } | { kind: 'cluster'; source: ClusterSource; client: ApiClient };

async function openSource(
  { options, paths, cluster, log }: ControllerSettings,
  objects: Objects,
): Promise<ObjectSource> {
  if (paths.length > 0) {
    const { FileSource } = await import('../sources/files/file-source.ts');
    return { kind: 'files', source: new FileSource({ paths, objects, log, watch: true }) };
  }
  const client = await connect(cluster);
  const gatewayKinds = options.gatewayController
    ? ([...Object.keys(GATEWAY_KINDS), 'routePolicies'] as CollectionName[])
    : [];
  const needsNamespaces = options.selectsNamespace || options.gatewayController;
  const asked: CollectionName[] = needsNamespaces ? ['namespaces', ...gatewayKinds] : [];
  const source = new ClusterSource({ client, objects, log, namespace: options.watchNamespace, asked });
  return { kind: 'cluster', source, client };
}

/**
 * The way from a source to ADS. Between `create` and `start`, others may add collections to `graph` and listen to
 * them. From then on, a batch may be under way at any time: read the model through `scheduler.whenConsistent`.
 */
export class Controller {
  readonly graph: Graph;
  readonly scheduler: Scheduler;
  readonly objects: Objects;
  readonly #input: ObjectSource;
  readonly options: ControllerOptions;
  readonly translation: Translation;
  /** The translation's, with the problems that only this replica knows of: Envoy's rejections, and its own bugs. */
  readonly model: Model;
  readonly resources: Resources;
  readonly ads: AdsServer;
  readonly log: Logger;
  /** Resolves once every source has synced and the model is complete. Only a new Envoy is sent anything before that. */
  readonly ready: Promise<void>;
  readonly #nodes: NodeZones | undefined;
  readonly #holdScopes: Input<true>;
  readonly #ownProblems: Input<readonly Problem[]>;
  readonly #discoverer: Discoverer;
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
    return new Controller(settings, graph, objects, await openSource(settings, objects));
  }

  private constructor(
    { options, sidecarPort, firewallSocket, inlineChains, readsNodes, log }: ControllerSettings,
    graph: Graph,
    objects: Objects,
    input: ObjectSource,
  ) {
    this.graph = graph;
    this.objects = objects;
    this.#input = input;
    this.options = options;
    this.log = log;
    this.scheduler = new Scheduler(graph, shrinkWhenIdle());
    this.#discoverer = new Discoverer({ objects, fromFiles: options.fromFiles, isStarting: () => !this.#isReady, log });
    this.translation = buildModel(graph, objects, options);
    const { model } = this.translation;
    this.#holdScopes = graph.input('holdScopes');
    this.#holdScopes.set(ONLY, true);
    const rendering = {
      sidecarPort,
      firewallSocket,
      inlineChains,
      selfSigned: createSelfSigned(),
      holdScopes: this.#holdScopes,
      sharesProxies: options.fromFiles,
    };
    this.resources = renderResources(graph, model, rendering, encodeResource);
    if (readsNodes && input.kind === 'cluster') {
      this.#nodes = new NodeZones(input.client, log, (nodeName) => this.ads.refit(nodeName));
    }
    this.ads = new AdsServer({
      fleets: servedFleets(graph, objects, model.fleets),
      whatWaits: () => whatWaits(objects, this.translation, options),
      graph,
      resources: this.resources,
      log,
      fitFor: fittingToZones(this.#nodes, log),
      batchBegan: () => this.scheduler.batchBegan,
    });

    this.#ownProblems = graph.input('ownProblems');
    this.model = { ...model, problems: gatherProblems(graph, 'allProblems', [model.problems, this.#ownProblems]) };
    reportOwnFaults({ graph, objects, translation: this.translation, options }, (all) => this.tell('bugs', all));
    const tellRejections = (): void => {
      this.tell(
        'rejections',
        this.ads.rejections.flatMap((rejection) => problemsOfRejection(model, rejection, options.fromFiles)),
      );
    };
    this.ads.on('rejections', () => void this.scheduler.whenConsistent(tellRejections));

    this.ready = new Promise((resolve) => {
      graph.onSettled(() => {
        if (this.#hasSynced) this.#advance();
        if (this.#isReady) resolve();
      });
    });
  }

  get files(): FileSource | undefined {
    return this.#input.kind === 'files' ? this.#input.source : undefined;
  }

  get cluster(): { source: ClusterSource; client: ApiClient } | undefined {
    return this.#input.kind === 'cluster' ? this.#input : undefined;
  }

  get isReady(): boolean {
    return this.#isReady;
  }

  /** For problems that only this replica knows of. They replace the earlier ones on that topic. */
  tell(topic: string, problems: readonly Problem[]): void {
    this.#ownProblems.set(topic, problems);
  }

  /** Resolves with `ready`. It rejects if the files are faulty, and waits for a cluster that cannot be reached. */
  async start(): Promise<void> {
    // A batch on no objects asks for the ConfigMaps, which then load beside the lists.
    if (this.cluster) this.graph.settle();
    await Promise.all([this.#input.source.start(), this.#nodes?.start()]);
    this.#hasSynced = true;
    this.scheduler.start();
    await this.ready;
  }

  async stop(): Promise<void> {
    this.ads.close();
    this.#discoverer.stop();
    this.#nodes?.stop();
    await this.#input.source.stop();
    this.cluster?.client.close();
  }

  /** After a batch, takes the fleets that are starting one step further: all at a cold start, and later a new one. */
  #advance(): void {
    // This does not last: an object that cannot be read is done without after a time.
    if (this.graph.isLoading) {
      this.ads.open('clusters');
    } else if (this.#holdScopes.get(ONLY)) {
      this.ads.open('listeners');
      this.#holdScopes.set(ONLY, undefined);
    } else {
      this.ads.open();
      // The main fleet is absent for as long as its settings cannot be read.
      if (!this.#isReady && this.model.fleets.get(MAIN_FLEET)) this.#becomeReady();
    }
  }

  #becomeReady(): void {
    this.#isReady = true;
    const { model } = this;
    const { served } = this.translation;
    this.log.info({ ingresses: [...served.values()].length }, 'The configuration is complete');
    logProblems(model.problems, this.log, this.files);
    if (this.files) warnOfEmptyBackends(model, this.log);
  }
}
