// A pod's network: a namespace of its own, on a link to the private network, which plays the Node.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import type { V1Sysctl } from '@kubernetes/client-node';
import { assertPrivateNetwork, NODE, SYSTEM_PATH } from '../network.ts';
import { Program } from '../process.ts';
import { until } from '../wait.ts';

/** Each link is a /30 of 10.210.0.0/16. */
const ADDRESSES_PER_LINK = 4;
const env = { PATH: SYSTEM_PATH };
let links = 0;

const addressAt = (offset: number): string => `10.210.${offset >> 8}.${offset & 255}`;
const script = (...lines: string[]): string[] => ['sh', '-ec', lines.join('\n')];
const run = ([command, ...args]: string[]) => promisify(execFile)(command, args, { env });

export class PodNetwork {
  readonly #index = ++links;
  readonly #gateway = addressAt(this.#index * ADDRESSES_PER_LINK + 1);
  readonly address = addressAt(this.#index * ADDRESSES_PER_LINK + 2);
  /** The namespace lasts as long as this process. */
  #holder: Program | undefined;
  #created: Promise<void> | undefined;

  /** Pods may share a network, and the first of them sets it up. */
  create(sysctls: V1Sysctl[] = []): Promise<void> {
    this.#created ??= this.#connect(sysctls);
    return this.#created;
  }

  /** The command, changed so that it runs in this network. */
  entering(command: string[]): string[] {
    return ['nsenter', `--net=${this.#namespace}`, ...command];
  }

  /** Runs a command in this network, as `kubectl port-forward` reaches it, and returns its output. */
  inside(...command: string[]): string {
    const [program, ...args] = this.entering(command);
    return execFileSync(program, args, { encoding: 'utf8', env });
  }

  async remove(): Promise<void> {
    await this.#holder?.stop();
  }

  get #namespace(): string {
    return `/proc/${this.#holder.child.pid}/ns/net`;
  }

  async #connect(sysctls: V1Sysctl[]): Promise<void> {
    assertPrivateNetwork();
    const link = `pod${this.#index}`;
    this.#holder = new Program(`${link}-network`, 'unshare', ['--net', 'sleep', 'infinity']);
    await until(10_000, () => assert.notEqual(readlinkSync(this.#namespace), readlinkSync('/proc/self/ns/net')), 10);
    const onTheNode = script(
      `ip link add ${link} up type veth peer name eth0 netns ${this.#holder.child.pid}`,
      `ip address add ${this.#gateway}/30 dev ${link}`,
      `echo 1 >/proc/sys/net/ipv4/conf/${link}/forwarding`,
    );
    const inThePod = script(
      'ip link set lo up',
      'ip link set eth0 up',
      `ip address add ${this.address}/30 dev eth0`,
      `ip route add default via ${this.#gateway}`,
      ...sysctls.map(({ name, value }) => `echo '${value}' >/proc/sys/${name.replaceAll('.', '/')}`),
    );
    await run(onTheNode);
    await run(this.entering(inThePod));
  }
}

/** As a kubelet writes it. Whoever runs pods must call `startDns(NODE.address)`. */
export function resolvConf(namespace: string): string {
  const search = `${namespace}.svc.cluster.local svc.cluster.local cluster.local`;
  return `nameserver ${NODE.address}\nsearch ${search}\noptions ndots:5\n`;
}
