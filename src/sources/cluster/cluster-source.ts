import type { Input } from '../../incremental/input.ts';
import type { ApiError } from '../../kubernetes/api-error.ts';
import type { ApiClient } from '../../kubernetes/client.ts';
import {
  CONFIG_MAPS,
  ENDPOINT_SLICES,
  INGRESS_CLASSES,
  INGRESSES,
  isNamespacedKey,
  NAMESPACES,
  SECRETS,
  SERVICES,
} from '../../objects/api-resource.ts';
import {
  trimConfigMap,
  trimEndpointSlice,
  trimIngress,
  trimIngressClass,
  trimIngressStatus,
  trimNamespace,
  trimSecret,
  trimService,
} from '../../objects/trim.ts';
import { type Objects, splitKey } from '../../objects/types.ts';
import { UserError } from '../../support/errors.ts';
import type { Logger } from '../../support/log.ts';
import type { Source } from '../source.ts';
import { type Sink, watchAll, watchOne } from './full-mirror.ts';
import { DEFAULT_TIMING, REPEAT_WARNING_MS, type Timing, type WatchContext } from './list-watch.ts';
import { OnDemand } from './on-demand.ts';

export interface KubernetesSourceOptions {
  client: ApiClient;
  objects: Objects;
  log: Logger;
  /** The one namespace to watch; all of them if absent or empty. */
  namespace?: string;
  /** Whether to supply the Namespaces themselves, for their labels. */
  watchNamespaces: boolean;
  timing?: Partial<Timing>;
}

interface Watcher {
  readonly isConnected: boolean;
  start(): Promise<void>;
  stop(): void;
}

/** Fills `Objects` from a cluster. It must be made before the graph's first batch. */
export class KubernetesSource implements Source {
  readonly #context: WatchContext;
  readonly #objects: Objects;
  readonly #namespace: string | undefined;
  readonly #watchers: Map<string, Watcher>;
  #started = false;

  constructor({ client, objects, log, namespace, watchNamespaces, timing }: KubernetesSourceOptions) {
    this.#context = { client, log, timing: { ...DEFAULT_TIMING, ...timing } };
    client.onRetryAfter(warnOfThrottling(log));
    this.#objects = objects;
    this.#namespace = namespace || undefined;
    this.#watchers = new Map(Object.entries(createWatchers(this.#context, objects, this.#namespace)));
    if (watchNamespaces) {
      const scope = { resource: NAMESPACES, options: {} };
      this.#watchers.set('namespaces', watchAll(this.#context, scope, into(objects.namespaces, trimNamespace)));
    }
  }

  /** For each collection of `Objects` that is watched, whether its changes are arriving. */
  get connections(): Record<string, boolean> {
    return Object.fromEntries([...this.#watchers].map(([name, watcher]) => [name, watcher.isConnected]));
  }

  /** Supplies this Service even if it lies outside the watched namespace. Call it before `start`. */
  watchService(key: string): void {
    if (this.#started) throw new Error('watchService must be called before start');
    if (!isNamespacedKey(key)) throw new UserError(`"${key}" does not name a Service. Write it as NAMESPACE/NAME.`);
    if (this.#namespace === undefined || splitKey(key)[0] === this.#namespace) return;
    const sink = into(this.#objects.services, trimService);
    this.#watchers.set(`services/${key}`, watchOne(this.#context, SERVICES, key, sink));
  }

  async start(): Promise<void> {
    this.#started = true;
    await Promise.all([...this.#watchers.values()].map((watcher) => watcher.start()));
  }

  async stop(): Promise<void> {
    for (const watcher of this.#watchers.values()) watcher.stop();
  }
}

/** Requests wait out a Retry-After by themselves, so nothing else says why changes are late. */
function warnOfThrottling(log: Logger): (refusal: ApiError) => void {
  let lastWarning = Number.NEGATIVE_INFINITY;
  return ({ status, message, retryAfterMs = 0 }) => {
    if (performance.now() - lastWarning < REPEAT_WARNING_MS) return;
    lastWarning = performance.now();
    log.warn(
      `The API server answers ${status} and asks to wait ${retryAfterMs / 1000} s, so changes may be late: ${message}`,
    );
  };
}

function createWatchers(context: WatchContext, objects: Objects, namespace?: string): Record<string, Watcher> {
  const options = { namespace };
  return {
    ingresses: watchAll(
      context,
      { resource: INGRESSES, options },
      {
        trim: (object) => ({ ingress: trimIngress(object), status: trimIngressStatus(object) }),
        write: (key, value) => {
          objects.ingresses.set(key, value?.ingress);
          objects.ingressStatuses.set(key, value?.status);
        },
      },
    ),
    ingressClasses: watchAll(
      context,
      { resource: INGRESS_CLASSES, options: {} },
      {
        ...into(objects.ingressClasses, trimIngressClass),
        onForbidden: () => objects.forbidden.set('ingressClasses', true),
        onLoaded: () => objects.forbidden.set('ingressClasses', undefined),
      },
    ),
    services: watchAll(context, { resource: SERVICES, options }, into(objects.services, trimService)),
    endpointSlices: watchAll(
      context,
      { resource: ENDPOINT_SLICES, options },
      // Kubernetes gives FQDN slices no meaning, and their names could lead Envoy anywhere.
      into(objects.endpointSlices, (slice) => (slice.addressType === 'FQDN' ? undefined : trimEndpointSlice(slice))),
    ),
    secrets: new OnDemand(context, {
      resource: SECRETS,
      namespace,
      input: objects.secrets,
      unreadable: objects.unreadable,
      trim: trimSecret,
      bulkSelector: 'type=kubernetes.io/tls',
    }),
    configMaps: new OnDemand(context, {
      resource: CONFIG_MAPS,
      namespace,
      input: objects.configMaps,
      unreadable: objects.unreadable,
      trim: trimConfigMap,
    }),
  };
}

function into<R, T>(input: Input<T>, trim: (object: R) => T | undefined): Sink<R, T> {
  return { trim, write: (key, value) => input.set(key, value) };
}
