// Runs one pod, as the kubelet would. It needs no Pod in the API server, restarts no container, and acts on no
// liveness probe.
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import type { Program } from '../process.ts';
import { scratch } from '../scratch.ts';
import { runPreStop, type Sandbox, startContainer } from './container.ts';
import { PodNetwork, resolvConf } from './pod-network.ts';
import type { Mount } from './root-folder.ts';
import { mountVolume } from './volumes.ts';

/** Whatever the probe's own timings are, so that tests wait less. One answer decides. */
const PROBE_EVERY_MS = 250;
const PROBE_TIMEOUT_MS = 10_000;

/** It emits `readiness` when `isReady` changes. */
export class Pod extends EventEmitter implements Sandbox {
  readonly object: V1Pod;
  readonly name: string;
  readonly namespace: string;
  readonly network: PodNetwork;
  readonly address: string;
  readonly commonMounts: Mount[];
  /** The sidecars and the main containers, by name and in the order of their start. */
  readonly containers: Record<string, Program> = {};
  isReady = false;
  readonly #folder: string;
  readonly #ending = new AbortController();

  constructor(object: V1Pod, network = new PodNetwork()) {
    super();
    this.object = object;
    this.name = object.metadata.name;
    this.namespace = object.metadata.namespace;
    this.network = network;
    this.address = network.address;
    this.#folder = mkdtempSync(join(scratch, `${this.name}-`));
    this.commonMounts = [
      this.#fileInEtc('hosts', '127.0.0.1 localhost\n'),
      this.#fileInEtc('resolv.conf', resolvConf(this.namespace)),
    ];
  }

  get isEnding(): boolean {
    return this.#ending.signal.aborted;
  }

  /** Resolves when every container runs. It rejects if one cannot, or if the pod is ended first. */
  async start(): Promise<this> {
    const { securityContext, volumes = [], initContainers = [], containers } = this.object.spec;
    const { signal } = this.#ending;
    await this.network.create(securityContext?.sysctls);
    await Promise.all(volumes.map((volume) => mountVolume(this.volume(volume.name), this.object, volume, signal)));
    for (const container of initContainers) {
      signal.throwIfAborted();
      const program = startContainer(this, container);
      if (container.restartPolicy === 'Always') this.containers[container.name] = program;
      else assert.equal(await program.exited, 0, `${container.name} failed: ${program.stderr()}`);
    }
    signal.throwIfAborted();
    for (const container of containers) this.containers[container.name] = startContainer(this, container);
    void this.#followReadiness();
    return this;
  }

  /** The volume's folder on this machine. */
  volume(name: string): string {
    return join(this.#folder, 'volumes', name);
  }

  async get(port: number, path: string): Promise<{ status: number; body: string }> {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const response = await fetch(`http://${this.address}:${port}${path}`, { signal });
    return { status: response.status, body: await response.text() };
  }

  /** The status of the answer, or 0 if there is none. Only `httpGet` probes with a port number are known. */
  probe(containerName: string, kind: 'readinessProbe' | 'livenessProbe'): Promise<number> {
    const { port, path } = this.#specs.find(({ name }) => name === containerName)[kind].httpGet;
    return this.get(port, path).then(
      ({ status }) => status,
      () => 0,
    );
  }

  /**
   * Ends it as a deletion does: the hooks, then SIGTERM, and the sidecars last. Returns the exit codes in that order.
   * If a hook has failed, it throws once all have ended.
   */
  async terminate(): Promise<(number | null)[]> {
    this.#leave();
    const started = this.object.spec.containers.filter(({ name }) => this.containers[name]);
    const hookCodes = await Promise.all(started.map((container) => runPreStop(this, container)));
    const codes = [];
    for (const program of Object.values(this.containers).reverse()) codes.push(await program.stop());
    for (const code of hookCodes) assert.equal(code, 0, `a preStop hook of ${this.name} ended with ${code}`);
    return codes;
  }

  async kill(): Promise<void> {
    this.#leave();
    await Promise.all(Object.values(this.containers).map((program) => program.stop('SIGKILL')));
  }

  get #specs(): V1Container[] {
    const { initContainers = [], containers } = this.object.spec;
    return [...initContainers, ...containers];
  }

  #fileInEtc(name: string, content: string): Mount {
    const source = join(this.#folder, name);
    writeFileSync(source, content);
    return { source, path: `/etc/${name}` };
  }

  #leave(): void {
    this.#ending.abort();
    this.#setReady(false);
  }

  #setReady(isReady: boolean): void {
    if (isReady === this.isReady) return;
    this.isReady = isReady;
    this.emit('readiness');
  }

  async #followReadiness(): Promise<void> {
    const probed = this.#specs.filter(({ readinessProbe }) => readinessProbe);
    while (!this.isEnding) {
      const statuses = await Promise.all(probed.map(({ name }) => this.probe(name, 'readinessProbe')));
      this.#setReady(!this.isEnding && statuses.every((status) => status === 200));
      await sleep(PROBE_EVERY_MS);
    }
  }
}
