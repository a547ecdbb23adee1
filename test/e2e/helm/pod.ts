// Stands in for the kubelet: runs a workload's pod template as processes, in a network of their own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import type { Manifest } from '../../rig/api.ts';
import { IMAGE_NODE_FLAGS } from '../../rig/image.ts';
import { assertPrivateNetwork } from '../../rig/network.ts';
import { PORTICO } from '../../rig/portico.ts';
import { Program } from '../../rig/process.ts';
import { scratch } from '../../rig/scratch.ts';
import { envoyPath } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { mountConfigMap, mountSecret, mountToken } from './volumes.ts';

export const HOSTS_FILE = join(scratch, 'hosts');
export const KUBERNETES_SERVICE = '10.96.0.1';
const CONTAINER = fileURLToPath(new URL('container', import.meta.url));
const TOKEN_MOUNT = { name: 'token', mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' };
const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const PROBE_MS = 250;
/** What the downward API gives as the limit of a container that has none. */
const NODE_MEMORY = '16384Mi';

const PORTICO_ENTRY_POINT = [process.execPath, ...IMAGE_NODE_FLAGS, PORTICO];

export const pods: Pod[] = [];

/** The command as this machine runs it. Envoy's image counts as distroless, so it has no other program. */
function inImageOf({ image }: V1Container, [program, ...args]: string[]): string[] {
  if (!image.includes('envoy')) return [program, ...args];
  assert.equal(program, 'envoy', `a distroless image has no ${program}`);
  return [envoyPath(), ...args];
}

export class Pod {
  readonly name: string;
  readonly namespace: string;
  readonly address: string;
  readonly labels: Record<string, string>;
  readonly spec: V1PodSpec;
  readonly containers: Record<string, Program> = {};
  isReady = false;
  /** Services lead to it while it is both ready and listed. */
  isListed = true;
  #isEnding = false;
  #network = '';
  readonly #index = pods.push(this);

  /** With a `neighbour`, the two share one network, as pods with `hostNetwork` on one node do. */
  constructor({ metadata, spec: { template } }: Manifest, neighbour?: Pod) {
    this.name = `${metadata.name}-${this.#index}`;
    this.namespace = metadata.namespace;
    this.address = neighbour?.address ?? `10.210.${this.#index}.2`;
    if (neighbour) this.#network = neighbour.#network;
    this.labels = template.metadata.labels;
    this.spec = template.spec;
  }

  /** Resolves when every container runs. */
  async start(): Promise<this> {
    await Promise.all([this.#network || this.#createNetwork(), this.#mountVolumes()]);
    for (const container of this.spec.initContainers ?? []) {
      const program = this.#startContainer(container);
      if (container.restartPolicy !== 'Always') assert.equal(await program.exited, 0, program.stderr());
    }
    for (const container of this.spec.containers) this.#startContainer(container);
    void this.#followReadiness();
    return this;
  }

  async ready(): Promise<this> {
    await this.#waitFor(() => this.isReady);
    return this;
  }

  /** The status of the answer, or 0 if there is none. */
  probe(containerName: string, kind: 'readinessProbe' | 'livenessProbe'): Promise<number> {
    const all = [...(this.spec.initContainers ?? []), ...this.spec.containers];
    const { port, path } = all.find(({ name }) => name === containerName)[kind].httpGet;
    return this.get(port, path).then(
      ({ status }) => status,
      () => 0,
    );
  }

  async get(port: number, path: string): Promise<{ status: number; body: string }> {
    const response = await fetch(`http://${this.address}:${port}${path}`, { signal: AbortSignal.timeout(10_000) });
    return { status: response.status, body: await response.text() };
  }

  /** The sum of the metric's series that hold `label`, such as `kind="scopes"`. */
  async metric(name: string, label = ''): Promise<number> {
    const lines = (await this.get(10254, '/metrics')).body.split('\n');
    const series = lines.filter((line) => line.startsWith(`${name}{`) && line.includes(label));
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** Runs a command in the pod's network, as `kubectl port-forward` reaches it. */
  inside(...command: string[]): string {
    return execFileSync('nsenter', [`--net=${this.#network}`, ...command], { encoding: 'utf8', env: { PATH } });
  }

  volume(name: string): string {
    return join(scratch, this.name, name);
  }

  /** Ends it as a deletion does: the hook, then SIGTERM, and the sidecar last. Returns the exit codes. */
  async terminate(): Promise<(number | null)[]> {
    this.#leave();
    const [main] = this.spec.containers;
    const hook = main.lifecycle?.preStop?.exec?.command;
    if (hook) assert.equal(await this.#run(main, `${main.name}-hook`, inImageOf(main, hook)).exited, 0);
    const codes = [];
    for (const program of Object.values(this.containers).reverse()) codes.push(await program.stop());
    return codes;
  }

  async kill(): Promise<void> {
    this.#leave();
    await Promise.all(Object.values(this.containers).map((program) => program.stop('SIGKILL')));
  }

  #leave(): void {
    this.#isEnding = true;
    this.isReady = false;
  }

  #waitFor(holds: () => boolean | Promise<boolean>): Promise<void> {
    return until(60_000, async () => {
      for (const program of Object.values(this.containers)) program.assertRunning();
      assert.ok(await holds(), `the probes of ${this.name} fail`);
    });
  }

  async #followReadiness(): Promise<void> {
    while (!this.#isEnding) {
      const status = await this.probe(this.spec.containers[0].name, 'readinessProbe');
      this.isReady = status === 200 && !this.#isEnding;
      await sleep(PROBE_MS);
    }
  }

  async #createNetwork(): Promise<void> {
    assertPrivateNetwork();
    const { pid } = new Program(`${this.name}-network`, 'unshare', ['--net', 'sleep', 'infinity']).child;
    this.#network = `/proc/${pid}/ns/net`;
    await until(10_000, () => assert.notEqual(readlinkSync(this.#network), readlinkSync('/proc/self/ns/net')), 10);
    const [link, gateway] = [`pod${this.#index}`, `10.210.${this.#index}.1`];
    const outside = `ip link add ${link} up type veth peer name eth0 netns ${pid}; ip address add ${gateway}/30 dev ${link}`;
    execFileSync('sh', ['-ec', outside], { env: { PATH } });
    const inside = ['link set lo up', 'link set eth0 up', `address add ${this.address}/30 dev eth0`];
    for (const step of [...inside, `route add default via ${gateway}`]) this.inside('ip', ...step.split(' '));
    for (const { name, value } of this.spec.securityContext?.sysctls ?? []) {
      this.inside('sh', '-c', `echo ${value} >/proc/sys/${name.replaceAll('.', '/')}`);
    }
  }

  async #mountVolumes(): Promise<void> {
    for (const { name, secret, configMap } of [{ name: TOKEN_MOUNT.name }, ...(this.spec.volumes ?? [])]) {
      mkdirSync(this.volume(name), { recursive: true });
      if (secret) await mountSecret(this.volume(name), this.namespace, secret);
      if (configMap) await mountConfigMap(this.volume(name), this.namespace, configMap.name);
    }
    if (this.spec.automountServiceAccountToken === false) return;
    await mountToken(this.volume(TOKEN_MOUNT.name), this.namespace, this.spec.serviceAccountName);
  }

  #startContainer(container: V1Container): Program {
    const command = container.command ? inImageOf(container, container.command) : PORTICO_ENTRY_POINT;
    const program = this.#run(container, container.name, [...command, ...container.args]);
    const ends = this.spec.initContainers?.includes(container) && container.restartPolicy !== 'Always';
    if (!ends) this.containers[container.name] = program;
    return program;
  }

  #run(container: V1Container, name: string, command: string[]): Program {
    const fields = { 'metadata.name': this.name, 'metadata.namespace': this.namespace };
    const env = { PATH, KUBERNETES_SERVICE_HOST: KUBERNETES_SERVICE };
    for (const { name, value, valueFrom } of container.env ?? []) {
      const limit = this.spec.containers[0].resources?.limits?.memory ?? NODE_MEMORY;
      env[name] = valueFrom?.resourceFieldRef
        ? limit.replace('Mi', '')
        : (value ?? fields[valueFrom.fieldRef.fieldPath]);
    }
    const mounts = [TOKEN_MOUNT, ...(container.volumeMounts ?? [])];
    return new Program(`${this.name}-${name}`, 'nsenter', [
      ...[`--net=${this.#network}`, 'unshare', '--mount', CONTAINER, HOSTS_FILE],
      ...mounts.map(({ name, mountPath }) => `${this.volume(name)}:${mountPath}`),
      ...['--', 'env', '-i', ...Object.entries(env).map((entry) => entry.join('='))],
      ...command.map((word) => word.replace(/\$\((\w+)\)/g, (whole, variable) => env[variable] ?? whole)),
    ]);
  }
}
