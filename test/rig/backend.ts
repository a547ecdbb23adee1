import { apply } from './api.ts';
import { addName } from './dns.ts';
import { Echo, type EchoOptions } from './echo.ts';
import type { Family } from './network.ts';
import { endpointSliceObject, type ShortService, serviceObject } from './objects.ts';
import { addPod, forward, POD_PORT, type Protocol } from './pods.ts';

export interface BackendOptions extends EchoOptions {
  pods?: number;
  notReady?: number;
  port?: number;
  portName?: string;
  protocol?: Protocol;
  family?: Family;
}

/** A Service of the test cluster, with echo pods behind it. */
export class Backend {
  readonly echo: Echo;
  readonly service: Required<ShortService>;
  /** Of its pods, the ready ones first. */
  addresses: string[] = [];
  readonly #protocol: Protocol;
  readonly #notReady: number;
  #ready: number;

  constructor(namespace: string, name: string, options: BackendOptions = {}) {
    const { pods = 1, notReady = 0, port = 80, portName = 'http', protocol = 'http', family = 'IPv4' } = options;
    const transport = protocol === 'udp' ? 'UDP' : 'TCP';
    this.echo = new Echo(name, options);
    this.service = { namespace, name, portName, port, targetPort: POD_PORT[protocol], transport, family };
    this.#protocol = protocol;
    this.#notReady = notReady;
    this.#ready = pods;
  }

  /** `clusterAddress` makes the Service's name and ClusterIP work over TCP, at the cost of a listening socket. */
  async create({ clusterAddress = true } = {}): Promise<this> {
    const { spec } = await apply<{ spec: { clusterIP: string } }>(serviceObject(this.service));
    await this.scale(this.#ready);
    if (clusterAddress) await this.#serveAt(spec.clusterIP);
    return this;
  }

  async scale(ready: number): Promise<void> {
    this.#ready = ready;
    const total = ready + this.#notReady;
    while (this.addresses.length < total) this.addresses.push(addPod(this.echo, this.#protocol, this.service.family));
    await apply(endpointSliceObject(this.service, this.addresses.slice(0, total), ready));
  }

  /** Gives every pod a new address, as a rollout does. The old ones go on answering. */
  replacePods(): Promise<void> {
    this.addresses = [];
    return this.scale(this.#ready);
  }

  async #serveAt(clusterIP: string): Promise<void> {
    const { name, namespace, port, targetPort } = this.service;
    for (const suffix of ['', '.svc', '.svc.cluster.local']) addName(`${name}.${namespace}${suffix}`, clusterIP);
    await forward(port, clusterIP, () => (this.#ready > 0 ? { host: this.addresses[0], port: targetPort } : undefined));
  }
}
