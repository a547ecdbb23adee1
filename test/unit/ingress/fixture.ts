// The translation on objects that a test writes by hand.

import { Graph } from '../../../src/incremental/graph.ts';
import { type ControllerOptions, DEFAULT_ANNOTATIONS_PREFIX } from '../../../src/ingress/controller-options.ts';
import type { Host } from '../../../src/model/host.ts';
import type { Model } from '../../../src/model/model.ts';
import { handshakeOfHost } from '../../../src/model/model.ts';
import type { Problem } from '../../../src/model/problem.ts';
import type { Forward } from '../../../src/model/route.ts';
import type { Handshake } from '../../../src/model/server-name.ts';
import { kindNamed } from '../../../src/objects/kinds.ts';
import type { Objects } from '../../../src/objects/objects.ts';
import { createObjects, inputOf } from '../../../src/objects/objects.ts';
import type { Translation } from '../../../src/translation/build-model.ts';
import { buildModel } from '../../../src/translation/build-model.ts';
import type { Manifest } from '../../rig/api.ts';
import { endpointSliceObject, ingressObject, type ShortIngress, serviceObject } from '../../rig/objects.ts';

import { spellRoute } from './spelling.ts';

export const CONTROLLER: ControllerOptions = {
  annotationsPrefix: DEFAULT_ANNOTATIONS_PREFIX,
  configMap: 'default/settings',
  tcpServicesConfigMap: 'default/tcp',
  udpServicesConfigMap: 'default/udp',
  sslPassthrough: true,
  disableCatchAll: false,
  disableExternalName: false,
  httpPort: 80,
  httpsPort: 443,
  ipv6: false,
  reservedPorts: [9901, 9902],
  fromFiles: false,
};

const SNIPPETS_ALLOWED = { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' };

/** Everything is in the namespace `default` unless it says otherwise, and snippets are allowed. */
export class World {
  readonly graph = new Graph();
  readonly objects: Objects = createObjects(this.graph);
  readonly translation: Translation;
  readonly #ages = new Map<string, string>();

  constructor(controller: Partial<ControllerOptions> = {}) {
    this.translation = buildModel(this.graph, this.objects, { ...CONTROLLER, ...controller });
    this.settings({});
  }

  get model(): Model {
    this.graph.settle();
    return this.translation.model;
  }

  apply(...manifests: Manifest[]): this {
    for (const manifest of manifests) {
      const kind = kindNamed(manifest.kind);
      if (!kind) throw new Error(`${manifest.kind} is not a kind that is read`);
      const { namespace = 'default', name } = manifest.metadata;
      const key = kind.clusterWide ? String(name) : `${namespace}/${name}`;
      inputOf(this.objects, kind).set(key, kind.trim(manifest));
    }
    return this;
  }

  /** Each is newer than the one before. By default it sends `a.test/` to the Service `app`. */
  ingress(short: Partial<ShortIngress> = {}): this {
    const manifest = ingressObject({ name: 'web', host: 'a.test', service: 'app', ...short });
    const key = `${manifest.metadata.namespace}/${manifest.metadata.name}`;
    const creationTimestamp = this.#ages.get(key) ?? new Date(this.#ages.size * 1000).toISOString();
    this.#ages.set(key, creationTimestamp);
    return this.apply({ ...manifest, metadata: { ...manifest.metadata, creationTimestamp } });
  }

  service(name: string, addresses = ['10.0.0.1'], namespace = 'default'): this {
    const short = { namespace, name, portName: 'http', port: 80, targetPort: 8080 };
    return this.apply(serviceObject(short), endpointSliceObject(short, addresses));
  }

  secret(key: string, data: Record<string, string>): this {
    this.objects.secrets.set(key, { data });
    return this;
  }

  configMap(key: string, data: Record<string, string>): this {
    this.objects.configMaps.set(key, { data });
    return this;
  }

  settings(data: Record<string, string>): this {
    return this.configMap('default/settings', { ...SNIPPETS_ALLOWED, ...data });
  }

  host(name = 'a.test'): Host {
    const host = this.model.hosts.get(name);
    if (!host) throw new Error(`${name} is not served`);
    return host;
  }

  handshake(name?: string): Handshake | undefined {
    return handshakeOfHost(this.model, this.host(name));
  }

  routes(name?: string): string[] {
    return this.host(name).routes.map(spellRoute);
  }

  /** What the first route to a backend does. */
  forward(name?: string): Forward {
    const found = this.host(name)
      .routes.map(({ action }) => action)
      .find((action) => action.kind === 'forward');
    if (!found) throw new Error('no route leads to a backend');
    return found;
  }

  messages(owner?: string): string[] {
    return this.problems(owner).map(({ message }) => message);
  }

  /** Of one owner, such as `Ingress default/web`, or of all. */
  problems(owner?: string): Problem[] {
    const { problems } = this.model;
    return owner === undefined ? [...problems.values()].flat() : (problems.get(owner) ?? []);
  }

  reasons(owner?: string): string[] {
    return this.problems(owner).map((problem) => problem.reason);
  }
}

/** The Service `app`, and the Ingress `web` that sends `a.test/` to it. */
export function annotated(annotations: ShortIngress['annotations'], short: Partial<ShortIngress> = {}): World {
  return new World().service('app').ingress({ annotations, ...short });
}
