// The Gateway and its ListenerSets: what is there already, and what the hosts need besides.

import { keyOfReferent } from '../../../gateway/grants.ts';
import { DEFAULT_CERTIFICATE_OPTION, SHARED_PORTS } from '../../../gateway/shared/listeners.ts';
import { CATCH_ALL, spellHostName } from '../../../model/host.ts';
import { anyDepthWildcardsOver } from '../../../model/match.ts';
import type { GatewaySpec, ListenerSetSpec, ListenerSpec } from '../../../objects/gateway-api/types.ts';
import { objectKey, splitKey } from '../../../objects/keys.ts';
import type { ReadonlyObjects } from '../../../objects/objects.ts';
import { equal } from '../../../support/equal.ts';
import type { ListenerScheme } from '../rules/cases.ts';
import type { CertificateUse } from './certificates.ts';
import { type Converted, convertedObject, nameFrom } from './manifests.ts';

const MAX_LISTENERS = 64;
const FROM_ALL = { namespaces: { from: 'All' } };

export interface TargetGateway {
  key: string;
  className: string;
  /** Nobody has named it, so no other conversion adds to it, and it may hold the certificates itself. */
  isOwn: boolean;
  annotations: Record<string, string>;
}

/** A Gateway or a ListenerSet. */
interface Holder {
  kind: 'Gateway' | 'ListenerSet';
  key: string;
  spec: GatewaySpec | (Omit<ListenerSetSpec, 'parentRef'> & { parentRef: { name: string; namespace?: string } });
  annotations: Record<string, string>;
  isChanged: boolean;
}

export interface ChosenListener {
  holder: Holder;
  name: string;
}

/** As with Ingresses, any namespace may add paths to a host, and a Secret that cannot be used refuses no client. */
function httpsListener(hostname?: string, secret?: string): ListenerSpec {
  const certificateRefs = secret ? [{ group: '', kind: 'Secret', name: secret }] : undefined;
  return {
    name: hostname ? `https-${nameFrom(hostname)}` : 'https',
    hostname,
    protocol: 'HTTPS',
    port: SHARED_PORTS.HTTPS,
    tls: { mode: 'Terminate', certificateRefs, options: { [DEFAULT_CERTIFICATE_OPTION]: 'true' } },
    allowedRoutes: FROM_ALL,
  };
}

const HTTP_LISTENER: ListenerSpec = {
  name: 'http',
  protocol: 'HTTP',
  port: SHARED_PORTS.HTTP,
  allowedRoutes: FROM_ALL,
};

const placeOfListener = (protocol: string, hostname = CATCH_ALL): string => `${protocol.toLowerCase()} ${hostname}`;

export class ListenerPlan {
  readonly #gateway: Holder & { spec: GatewaySpec };
  readonly #existingSets: ReadonlyObjects['listenerSets'];
  readonly #sets = new Map<string, Holder>();
  readonly #byPlace = new Map<string, ChosenListener>();
  readonly #used = new Set<Holder>();

  constructor(target: TargetGateway, uses: readonly CertificateUse[], objects: ReadonlyObjects) {
    const { key, className, annotations } = target;
    const existing = objects.gateways.get(key)?.spec;
    const spec = structuredClone(existing) ?? {
      gatewayClassName: className,
      allowedListeners: FROM_ALL,
      listeners: [],
    };
    this.#gateway = { kind: 'Gateway', key, spec, annotations: { ...annotations }, isChanged: !existing };
    this.#existingSets = objects.listenerSets;
    const holders = [...objects.listenerSets.entries()]
      .filter(([own, set]) => keyOfReferent({ kind: 'ListenerSet', key: own }, set.spec.parentRef) === key)
      .map(
        ([own, set]): Holder => ({ kind: 'ListenerSet', key: own, spec: set.spec, annotations: {}, isChanged: false }),
      );
    for (const holder of [...holders, this.#gateway]) {
      for (const { name, protocol, hostname } of holder.spec.listeners) {
        this.#byPlace.set(placeOfListener(protocol, hostname), { holder, name });
      }
    }
    for (const listener of [HTTP_LISTENER, httpsListener()]) this.#add(() => this.#gateway, listener);
    const holdsAll = target.isOwn && !existing && this.#fitOnGateway(uses);
    for (const use of uses) this.#serve(use, holdsAll);
  }

  /** cert-manager reads one issuer from an object, and issues only into its namespace. */
  #fitOnGateway(uses: readonly CertificateUse[]): boolean {
    const { key, spec } = this.#gateway;
    const secrets = uses.filter(({ isDefault }) => !isDefault);
    const isAlike = (use: CertificateUse): boolean =>
      splitKey(use.key)[0] === splitKey(key)[0] && equal(use.annotations, secrets[0]?.annotations);
    return (
      secrets.every(isAlike) && spec.listeners.length + uses.flatMap((use) => use.hostnames).length <= MAX_LISTENERS
    );
  }

  #serve({ key, isDefault, hostnames, annotations }: CertificateUse, onGateway: boolean): void {
    const holderOf = (): Holder => {
      const holder = onGateway ? this.#gateway : this.#setWithRoom(key);
      Object.assign(holder.annotations, annotations);
      return holder;
    };
    for (const hostname of hostnames)
      this.#add(holderOf, httpsListener(hostname, isDefault ? undefined : splitKey(key)[1]));
  }

  #setWithRoom(stem: string, count = 1): Holder {
    const [namespace, name] = splitKey(stem);
    const key = objectKey(namespace, count === 1 ? nameFrom(name) : `${nameFrom(name)}-${count}`);
    // Printed again, one that exists would lose its annotations.
    if (this.#existingSets.get(key)) return this.#setWithRoom(stem, count + 1);
    const [gatewayNamespace, gateway] = splitKey(this.#gateway.key);
    const spec = { parentRef: { name: gateway, namespace: gatewayNamespace }, listeners: [] };
    const set = this.#sets.get(key) ?? { kind: 'ListenerSet', key, spec, annotations: {}, isChanged: true };
    this.#sets.set(key, set);
    return set.spec.listeners.length < MAX_LISTENERS ? set : this.#setWithRoom(stem, count + 1);
  }

  #add(holderOf: () => Holder, listener: ListenerSpec): void {
    const place = placeOfListener(listener.protocol, listener.hostname);
    if (this.#byPlace.has(place)) return;
    const holder = holderOf();
    const isTaken = holder.spec.listeners.some(({ name }) => name === listener.name);
    const name = isTaken ? `${listener.name}-any-host` : listener.name;
    holder.spec.listeners.push({ ...listener, name });
    holder.isChanged = true;
    this.#byPlace.set(place, { holder, name });
  }

  /** The one that takes the host's requests. Its holder is then among `changedObjects`, if it has changed. */
  choose(scheme: ListenerScheme, host: string): ChosenListener {
    const names = [host, ...anyDepthWildcardsOver(host).map(spellHostName), CATCH_ALL];
    const [chosen] = names.flatMap((name) => this.#byPlace.get(placeOfListener(scheme, name)) ?? []) as [
      ChosenListener,
    ];
    this.#used.add(chosen.holder);
    return chosen;
  }

  changedObjects(): Converted[] {
    const gateway = this.#gateway;
    const hasSets = [...this.#used].some(({ kind }) => kind === 'ListenerSet');
    if (hasSets && (gateway.spec.allowedListeners?.namespaces?.from ?? 'None') === 'None') {
      gateway.spec.allowedListeners = FROM_ALL;
      gateway.isChanged = true;
    }
    return [...new Set([gateway, ...this.#used])]
      .filter(({ isChanged }) => isChanged)
      .map(({ kind, key, spec, annotations }) => convertedObject(kind, key, spec, annotations));
  }
}
