import { setTimeout as sleep } from 'node:timers/promises';
import { apply, type Manifest, remove } from './api.ts';
import { Backend } from './backend.ts';
import type { Spec } from './case-spec.ts';
import { authority, podCertificate, selfSigned } from './certificates.ts';
import type { Echo } from './echo.ts';
import type { Context } from './expect.ts';
import { ingressObject, namespaceObject, type ShortIngress, tlsSecretObject } from './objects.ts';
import { publish } from './pods.ts';
import { configure, type Settings } from './settings.ts';

/** What one case has put into the cluster. */
export class CaseWorld implements Context {
  settings: Settings = {};
  readonly #namespace: string;
  readonly #spec: Spec;
  readonly #withholdsIngresses: boolean;
  readonly #namespaces = new Set(['default']);
  readonly #backends = new Map<string, Backend>();
  readonly #objects = new Map<string, Manifest>();
  readonly #certificateNames = new Map<string | undefined, string>();

  /** With `withholdsIngresses` they are kept here, and never reach the cluster. */
  constructor(namespace: string, spec: Spec, withholdsIngresses = false) {
    this.#withholdsIngresses = withholdsIngresses;
    this.#namespace = namespace;
    this.#spec = spec;
  }

  /** Creates what the case's objects may refer to. */
  async prepare(): Promise<void> {
    const { backends = {}, publicNames = [], authorities = [], certs = {} } = this.#spec;
    this.#certificateNames.set(podCertificate().fingerprint, 'pod');
    await this.#ensureNamespace(this.#namespace);
    for (const [name, { namespace = this.#namespace, ...options }] of Object.entries(backends)) {
      await this.#ensureNamespace(namespace);
      this.#backends.set(name, await new Backend(namespace, name, options).create());
    }
    for (const name of publicNames) publish(name);
    for (const name of authorities) {
      await apply({ ...this.find(`Secret/${name}`), stringData: { 'ca.crt': authority(name).cert } });
    }
    await this.issue(certs);
  }

  backend(name: string): Backend {
    const backend = this.#backends.get(name);
    if (!backend) throw new Error(`the case has no backend ${name}`);
    return backend;
  }

  echoOf(name: string): Echo {
    return this.backend(name).echo;
  }

  forgetRequests(): void {
    for (const backend of this.#backends.values()) backend.echo.forget();
  }

  certificateName(fingerprint?: string): string | undefined {
    return this.#certificateNames.get(fingerprint);
  }

  /** The object that `Kind/name` or `Kind/namespace/name` means. One that the case has not applied is of the core API. */
  find(reference: string): Manifest {
    const [kind = '', ...rest] = reference.split('/');
    const name = rest.pop();
    const namespace = rest.pop() ?? this.#namespace;
    return (
      this.#objects.get(`${kind}/${namespace}/${name}`) ?? { apiVersion: 'v1', kind, metadata: { namespace, name } }
    );
  }

  ingress(short: ShortIngress): Manifest {
    const [firstBackend] = this.#backends.keys();
    const portOf = (service: string): number => this.#backends.get(service)?.service.port ?? 80;
    return ingressObject({ namespace: this.#namespace, service: firstBackend, ...short }, portOf);
  }

  async apply(objects: Manifest[]): Promise<void> {
    for (const given of objects) {
      const { name, namespace = this.#namespace } = given.metadata;
      const key = `${given.kind}/${namespace}/${name}`;
      if (this.#withholdsIngresses && given.kind === 'Ingress') {
        await this.#withhold(key, { ...given, metadata: { ...given.metadata, namespace } });
        continue;
      }
      // Creation times count whole seconds.
      if (this.#spec.agesMatter && given.kind === 'Ingress' && !this.#objects.has(key)) await sleep(1050);
      const object = { ...given, metadata: { ...given.metadata, namespace } };
      this.#objects.set(key, object);
      await this.#ensureNamespace(namespace);
      await apply(object);
      if (given.kind === 'Namespace') this.#namespaces.add(String(name));
    }
  }

  async #withhold(key: string, ingress: Manifest): Promise<void> {
    const age = new Date(this.#spec.agesMatter ? this.#objects.size * 1000 : 0).toISOString().replace('.000', '');
    const creationTimestamp = this.#objects.get(key)?.metadata.creationTimestamp ?? age;
    this.#objects.set(key, { ...ingress, metadata: { ...ingress.metadata, creationTimestamp } });
    await this.#ensureNamespace(String(ingress.metadata.namespace));
  }

  get ingresses(): Manifest[] {
    return [...this.#objects.values()].filter(({ kind }) => kind === 'Ingress');
  }

  get namespaces(): string[] {
    return [...this.#namespaces];
  }

  async delete(reference: string): Promise<void> {
    const object = this.find(reference);
    if (!this.#withholdsIngresses || object.kind !== 'Ingress') return remove(object);
    this.#objects.delete(`Ingress/${object.metadata.namespace}/${object.metadata.name}`);
  }

  async issue(certs: NonNullable<Spec['certs']>): Promise<void> {
    for (const [name, given] of Object.entries(certs)) {
      const { hosts, wrongKey } = Array.isArray(given) ? { hosts: given, wrongKey: false } : given;
      const { cert, key, fingerprint } = selfSigned(hosts);
      for (const [earlier, owner] of this.#certificateNames) {
        if (owner === name) this.#certificateNames.set(earlier, `${name} (replaced)`);
      }
      this.#certificateNames.set(fingerprint, name);
      await apply(tlsSecretObject(this.#namespace, name, { cert, key: wrongKey ? selfSigned(hosts).key : key }));
    }
  }

  /** Replaces the entries of those ConfigMaps that are given. */
  async configure(change: Settings): Promise<void> {
    this.settings = {
      config: change.config ?? this.settings.config,
      tcpServices: change.tcpServices ?? this.settings.tcpServices,
      udpServices: change.udpServices ?? this.settings.udpServices,
    };
    await configure(this.settings);
  }

  async removeObjects(): Promise<void> {
    // Some were deleted by a step, or never accepted.
    await Promise.allSettled([...this.#objects.values()].map(remove));
  }

  async #ensureNamespace(name: string): Promise<void> {
    if (this.#namespaces.has(name)) return;
    this.#namespaces.add(name);
    await apply(namespaceObject(name));
  }
}
