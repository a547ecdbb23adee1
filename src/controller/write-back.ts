import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { sharedStateOf } from '../gateway/shared/state.ts';
import { wantedStatuses } from '../gateway/status/wanted.ts';
import type { Single } from '../incremental/computed.ts';
import { DEFAULT_INGRESS_CLASS } from '../ingress/controller-options.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import { gatherProblems } from '../model/problems-by-owner.ts';
import type { Provisioner } from '../provision/provisioner.ts';
import { EventWriter } from '../write-back/events.ts';
import { gatewayStatusKinds, routePolicyStatusKind } from '../write-back/gateway-statuses.ts';
import { ingressStatusKind } from '../write-back/ingress-status.ts';
import { LeaderElection } from '../write-back/lease.ts';
import { LeaseTakeover } from '../write-back/lease-takeover.ts';
import { publishedAddresses } from '../write-back/publish.ts';
import { StatusWriter } from '../write-back/status.ts';
import type { AdsServer } from '../xds/server.ts';
import type { Controller } from './controller.ts';
import type { WriteBackFlags } from './flags.ts';
import { statesWithoutProvisioner } from './provisioning.ts';

const NAMESPACE_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';
const WAIT_FOR_CONNECTION_MS = 2000;
const WAIT_FOR_SYNC_MS = 30_000;

/** Such as `portico-internal`: the same for all replicas, and different for each controller in a cluster. */
export function controllerName({ options }: Controller): string {
  const name = options.classes?.ingressClass ?? DEFAULT_INGRESS_CLASS;
  return `portico-${name.toLowerCase().replace(/[^a-z\d]+/g, '-')}`;
}

function ownNamespace({ options }: Controller): string {
  if (process.env.POD_NAMESPACE) return process.env.POD_NAMESPACE;
  if (existsSync(NAMESPACE_FILE)) return readFileSync(NAMESPACE_FILE, 'utf8').trim();
  return options.watchNamespace ?? 'default';
}

/** Writing takes time from a cold start, and an address should not be shown before it serves. */
async function firstProxyServes(ads: AdsServer): Promise<void> {
  const synced = new Promise((resolve) => ads.once('synced', resolve));
  const within = (ms: number): Promise<unknown> => Promise.race([synced, sleep(ms, undefined, { ref: false })]);
  await within(WAIT_FOR_CONNECTION_MS);
  if (ads.proxies.length > 0) await within(WAIT_FOR_SYNC_MS);
}

/** Status, events, the Lease and the Gateways' objects. It begins by itself, once the controller is ready. */
export class WriteBack {
  readonly status: StatusWriter | undefined;
  readonly #gatewayStatuses: StatusWriter[];
  readonly #provisioner: Provisioner | undefined;
  readonly events: EventWriter;
  readonly #controller: Controller;
  readonly leaseName: string | undefined;
  readonly #election: LeaderElection | undefined;
  readonly #takeover: LeaseTakeover | undefined;
  #isStopped = false;
  #isLeader = false;

  /** Nothing is written back to files. */
  static of(controller: Controller, flags: WriteBackFlags, provisioner?: Provisioner): WriteBack | undefined {
    const { cluster } = controller;
    if (!cluster) return undefined;
    const publishes = flags.updateStatus || controller.options.sharedGateway;
    if (publishes && flags.publishService && !flags.publishStatusAddress?.length) {
      cluster.source.watchService(flags.publishService);
    }
    return new WriteBack(controller, cluster.client, flags, provisioner);
  }

  private constructor(controller: Controller, client: ApiClient, flags: WriteBackFlags, provisioner?: Provisioner) {
    const { graph, objects, log, model } = controller;
    const { served } = controller.translation;
    const instance = process.env.POD_NAME || hostname();
    const component = controllerName(controller);
    this.#controller = controller;
    this.#provisioner = provisioner;
    const problems = provisioner
      ? gatherProblems(graph, 'problemsToTell', [model.problems, provisioner.reports])
      : model.problems;
    this.events = new EventWriter({ client, log, objects, served, problems, component, instance });
    const published = publishedBy(controller, flags);
    this.status = flags.updateStatus ? statusWriter(controller, client, published) : undefined;
    this.#gatewayStatuses = gatewayStatusWriters(controller, client, published, provisioner);
    if (this.status && flags.takeOverLease)
      this.#takeover = new LeaseTakeover({ client, log, lease: flags.takeOverLease });
    this.leaseName = flags.electionId;
    if (flags.electionId && !flags.disableLeaderElection) {
      this.#election = new LeaderElection({
        client,
        log,
        namespace: ownNamespace(controller),
        name: flags.electionId,
        identity: `${instance}_${randomBytes(4).toString('hex')}`,
        ttlSeconds: flags.electionTtl,
        onLead: () => this.#lead(),
        onFollow: () => this.#follow(),
      });
    }
    void this.#begin();
  }

  /** Whether this replica is the one that writes. */
  get isLeader(): boolean {
    return this.#isLeader;
  }

  /** Leaves every address in place. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#follow();
    this.#provisioner?.close();
    await this.#election?.stop();
  }

  async #begin(): Promise<void> {
    await this.#controller.ready;
    await firstProxyServes(this.#controller.ads);
    if (this.#isStopped) return;
    this.#provisioner?.watch();
    if (this.#election) this.#election.start();
    else this.#lead();
  }

  #lead(): void {
    this.#isLeader = true;
    void this.#controller.scheduler.whenConsistent(() => {
      if (!this.#isLeader) return;
      this.#takeover?.start();
      this.status?.start();
      this.events.start();
    });
    void this.#leadGateways();
  }

  /** Until the Gateways' objects have been listed, every Gateway would seem to lack its pods. */
  async #leadGateways(): Promise<void> {
    await this.#provisioner?.loaded;
    await this.#controller.scheduler.whenConsistent(() => {
      if (!this.#isLeader) return;
      this.#provisioner?.start();
      for (const writer of this.#gatewayStatuses) writer.start();
    });
  }

  #follow(): void {
    this.#isLeader = false;
    this.#takeover?.stop();
    this.status?.stop();
    for (const writer of this.#gatewayStatuses) writer.stop();
    this.#provisioner?.stop();
    this.events.stop();
  }
}

/** The main fleet's address. */
interface Published {
  addresses: Single<string[]>;
  service?: string;
  isAskedFor: boolean;
}

function publishedBy({ graph, objects }: Controller, flags: WriteBackFlags): Published {
  const { publishStatusAddress: statusAddresses = [], publishService: service } = flags;
  const addresses = publishedAddresses(graph, objects, { statusAddresses, service });
  return { addresses, service, isAskedFor: statusAddresses.length > 0 || Boolean(service) };
}

function statusWriter(
  controller: Controller,
  client: ApiClient,
  { addresses, isAskedFor }: Published,
): StatusWriter | undefined {
  const { graph, objects, log, translation } = controller;
  if (!isAskedFor) {
    log.info('Ingresses will show no address. To publish one, give --publish-service or --publish-status-address');
    return undefined;
  }
  const fieldManager = controllerName(controller);
  const kind = ingressStatusKind(graph, objects, translation.served, addresses);
  const writer = new StatusWriter(kind, { client, log, fieldManager });
  addresses.onChange(() => writer.examineAll());
  return writer;
}

/** `--update-status=false` is for sharing Ingresses with another controller. A Gateway has only one. */
function gatewayStatusWriters(
  controller: Controller,
  client: ApiClient,
  { addresses, service }: Published,
  provisioner?: Provisioner,
): StatusWriter[] {
  const { graph, objects, log, options, translation } = controller;
  if (!translation.gatewayApi || !options.gatewayController) return [];
  const provisioned = provisioner?.states ?? statesWithoutProvisioner(graph, translation.gatewayApi);
  const states = graph.derive('gatewayStates', translation.gatewayApi.gateways, (_, read, key) =>
    key === options.sharedGateway ? sharedStateOf(read.require(addresses), service) : read.get(provisioned, key),
  );
  const wanted = wantedStatuses(graph, translation.gatewayApi, states);
  const writing = { client, log, fieldManager: controllerName(controller) };
  const kinds = gatewayStatusKinds(objects, wanted, options.gatewayController);
  const policies = routePolicyStatusKind(objects, translation.policyVerdicts, options.gatewayController);
  return [...kinds, policies].map((kind) => new StatusWriter(kind, writing));
}
