// Stands in for the scheduler and the kubelet of the one Node: runs every Pod of the cluster and writes its status.
import type { V1Pod } from '@kubernetes/client-node';
import { call, mergePatch, pathOf, reportUnlessGone } from '../api.ts';
import { NODE } from '../network.ts';
import { watch } from '../watch.ts';
import { KUBELET_PORT, serveLogs } from './logs.ts';
import { Pod } from './pod.ts';

type Phase = 'Pending' | 'Running' | 'Failed';

/** A Pod of the API server, and the processes that stand for it. */
class ScheduledPod {
  readonly pod: Pod;
  readonly #started: Promise<void>;
  #phase: Phase = 'Pending';
  #message: string | undefined;
  #lastReport: Promise<unknown> = Promise.resolve();
  #deletion: Promise<void> | undefined;

  constructor(object: V1Pod) {
    this.pod = new Pod(object);
    this.pod.on('readiness', () => this.#report());
    this.#started = this.#start();
  }

  delete(): Promise<void> {
    this.#deletion ??= this.#tearDown();
    return this.#deletion;
  }

  async #start(): Promise<void> {
    try {
      await this.pod.start();
    } catch (error) {
      if (!this.pod.isEnding) this.#reportFault('Pending', error.message);
      return;
    }
    this.#phase = 'Running';
    this.#report();
    void this.#failAfterCrash();
  }

  /** In place of a restart: the ReplicaSet replaces a pod that has failed. */
  async #failAfterCrash(): Promise<void> {
    const programs = Object.values(this.pod.containers);
    const { name, stderrFile } = await Promise.race(programs.map((program) => program.exited.then(() => program)));
    if (this.pod.isEnding) return;
    await this.pod.kill();
    this.#reportFault('Failed', `${name} has ended. Its log is ${stderrFile}`);
  }

  #reportFault(phase: Phase, message: string): void {
    console.error(`The pod ${this.pod.namespace}/${this.pod.name} is ${phase}: ${message}`);
    this.#phase = phase;
    this.#message = message;
    this.#report();
  }

  /** One write at a time, so that an older status cannot overtake a newer one. */
  #report(): void {
    const { object } = this.pod;
    const patch = { metadata: { uid: object.metadata.uid }, status: this.#status() };
    const write = () => mergePatch(`${pathOf(object)}/status`, patch).catch(reportUnlessGone);
    this.#lastReport = this.#lastReport.then(write);
  }

  #status(): object {
    const { address, isReady } = this.pod;
    const conditions = { PodScheduled: true, Initialized: this.#phase !== 'Pending', Ready: isReady };
    return {
      phase: this.#phase,
      message: this.#message,
      hostIP: NODE.address,
      podIP: address,
      podIPs: [{ ip: address }],
      conditions: Object.entries(conditions).map(([type, holds]) => ({
        type,
        status: holds ? 'True' : 'False',
        lastTransitionTime: new Date(),
      })),
    };
  }

  async #tearDown(): Promise<void> {
    // A hook that fails holds up no deletion. It does fail in a pod that has only just started.
    await this.pod.terminate().catch(() => {});
    await this.#started;
    await this.pod.network.remove();
    await this.#lastReport;
  }
}

/** By their uid. */
const scheduled = new Map<string, ScheduledPod>();

async function schedule(object: V1Pod): Promise<void> {
  const binding = { metadata: { name: object.metadata.name }, target: { name: NODE.name } };
  await call('POST', `${pathOf(object)}/binding`, binding);
}

async function finishDeletion(object: V1Pod): Promise<void> {
  const { uid } = object.metadata;
  await scheduled.get(uid)?.delete();
  scheduled.delete(uid);
  await call('DELETE', pathOf(object), { gracePeriodSeconds: 0, preconditions: { uid } });
}

function handle(object: V1Pod, isDeleted: boolean): void {
  const { uid, deletionTimestamp } = object.metadata;
  if (isDeleted || deletionTimestamp) finishDeletion(object).catch(reportUnlessGone);
  else if (!object.spec.nodeName) schedule(object).catch(reportUnlessGone);
  else if (!scheduled.has(uid)) scheduled.set(uid, new ScheduledPod(object));
}

function findPod(namespace: string, name: string): Pod | undefined {
  return [...scheduled.values()].map(({ pod }) => pod).find((pod) => pod.namespace === namespace && pod.name === name);
}

export async function startKubelet(): Promise<void> {
  await call('POST', '/api/v1/nodes', {
    metadata: { name: NODE.name, labels: { 'kubernetes.io/os': 'linux', 'kubernetes.io/hostname': NODE.name } },
    status: {
      addresses: [{ type: 'InternalIP', address: NODE.address }],
      daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
      capacity: NODE.capacity,
      conditions: [{ type: 'Ready', status: 'True' }],
    },
  });
  await serveLogs((namespace, pod, container) => findPod(namespace, pod)?.containers[container]);
  watch('/api/v1/pods', handle);
}
