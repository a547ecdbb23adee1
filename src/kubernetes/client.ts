import type { ApiObject, ApiResource } from '../objects/api-resource.ts';
import { splitKey } from '../objects/keys.ts';
import { ApiError, hasStatus } from './api-error.ts';
import type { Transport } from './transport.ts';

export interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

export interface GetOptions extends CallOptions {
  /** Leaves out all but `metadata`. */
  metadataOnly?: boolean;
}

export interface Selectors {
  /** All namespaces if absent. */
  namespace?: string;
  fieldSelector?: string;
  labelSelector?: string;
}

export interface ListOptions extends GetOptions, Selectors {
  pageSize?: number;
}

export interface WriteOptions extends CallOptions {
  fieldManager?: string;
  subresource?: 'status';
}

export interface DeleteOptions extends CallOptions {
  /** It fails with a 409 if another object has the name by now. */
  uid?: string;
}

export interface ListPage<T> {
  items: T[];
  /** The version from which to watch; the same on every page. */
  version: string;
}

export type WatchEventType = 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';

export interface WatchOptions<T> extends GetOptions, Selectors {
  version: string;
  /** The server ends the watch after this long, so a longer silence means a dead connection. */
  seconds: number;
  /** A watch that has been silent for this long is ended sooner, since it may be dead as well as quiet. */
  quietSeconds?: number;
  onOpen?(): void;
  onEvent(type: WatchEventType, object: T): void;
}

type Status = { code: number; message: string; details?: { retryAfterSeconds?: number } };
type WatchLine<T> = { type: WatchEventType; object: T } | { type: 'ERROR'; object: Status };
type Query = Record<string, string | number | undefined>;

const TIMEOUT_MS = 10_000;
const LIST_TIMEOUT_MS = 60_000;
const PAGE_SIZE = 500;
const WATCH_GRACE = 1.25;
const JSON_TYPE = 'application/json';

/** The Kubernetes API as JSON. An object is named by its key: `namespace/name`, or a cluster-wide object's name. */
export class ApiClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The API server's address, for messages. */
  get server(): string {
    return this.#transport.server.origin;
  }

  /** Names the one listener that hears of each refusal with Retry-After. The request waits, and is sent again. */
  onRetryAfter(listener: (refusal: ApiError) => void): void {
    this.#transport.onRetryAfter = listener;
  }

  /** `undefined` if there is no such object. */
  async get<T extends ApiObject>(
    resource: ApiResource<T>,
    key: string,
    options: GetOptions = {},
  ): Promise<T | undefined> {
    try {
      return await this.#call('GET', objectPath(resource, key), accept(options, 'PartialObjectMetadata'), options);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  /** The plurals of the kinds that a group serves at one version. Any user may ask, whatever they may list. */
  async pluralsAt(apiVersion: string): Promise<string[]> {
    try {
      const found: { resources: { name: string }[] } = await this.#call('GET', `/apis/${apiVersion}`, {}, {});
      return found.resources.map(({ name }) => name);
    } catch (error) {
      if (hasStatus(error, 404)) return [];
      throw error;
    }
  }

  /** One consistent snapshot, page by page. If the snapshot expires on the way, this fails with a 410. */
  async *list<T extends ApiObject>(resource: ApiResource<T>, options: ListOptions = {}): AsyncGenerator<ListPage<T>> {
    const { namespace, fieldSelector, labelSelector, pageSize = PAGE_SIZE } = options;
    let next: string | undefined;
    do {
      const query = queryOf({ fieldSelector, labelSelector, limit: pageSize, continue: next });
      const page: { items: T[] | null; metadata: { resourceVersion: string; continue?: string } } = await this.#call(
        'GET',
        collectionPath(resource, namespace) + query,
        { ...accept(options, 'PartialObjectMetadataList'), 'Accept-Encoding': 'gzip' },
        { timeoutMs: pageSize === 1 ? TIMEOUT_MS : LIST_TIMEOUT_MS, ...options },
      );
      yield { items: page.items ?? [], version: page.metadata.resourceVersion };
      next = page.metadata.continue;
    } while (next);
  }

  /** Resolves when the server ends the watch. An `ERROR` event, which is how a 410 arrives, rejects. */
  async watch<T extends ApiObject>(resource: ApiResource<T>, options: WatchOptions<T>): Promise<void> {
    const { namespace, fieldSelector, labelSelector, version, seconds, quietSeconds = seconds } = options;
    const watch = { watch: 'true', resourceVersion: version, timeoutSeconds: seconds, allowWatchBookmarks: 'true' };
    const mayFallSilent = quietSeconds < seconds;
    const idleMs = (mayFallSilent ? quietSeconds : seconds * WATCH_GRACE) * 1000;
    await this.#transport.send({
      method: 'GET',
      path: collectionPath(resource, namespace) + queryOf({ ...watch, fieldSelector, labelSelector }),
      headers: accept(options, 'PartialObjectMetadata'),
      timeoutMs: Math.min(options.timeoutMs ?? TIMEOUT_MS, idleMs),
      idleMs,
      mayFallSilent,
      signal: options.signal,
      onAccepted: options.onOpen,
      onText: byLine((line) => {
        const event = parseJson<WatchLine<T>>(line);
        if (event.type === 'ERROR') {
          const { code, message, details } = event.object;
          throw new ApiError(code, message, details?.retryAfterSeconds);
        }
        options.onEvent(event.type, event.object);
      }),
    });
  }

  async create<T extends ApiObject>(resource: ApiResource<T>, object: T, options: WriteOptions = {}): Promise<T> {
    const path = collectionPath(resource, object.metadata?.namespace) + writeSuffix(options);
    return this.#call('POST', path, { 'Content-Type': JSON_TYPE }, options, withKind(resource, object));
  }

  /** Replaces the object. It fails with a 409 if `metadata.resourceVersion` is no longer the latest. */
  async update<T extends ApiObject>(resource: ApiResource<T>, object: T, options: WriteOptions = {}): Promise<T> {
    const { namespace, name = '' } = object.metadata ?? {};
    const path = `${collectionPath(resource, namespace)}/${segment(name)}${writeSuffix(options)}`;
    return this.#call('PUT', path, { 'Content-Type': JSON_TYPE }, options, withKind(resource, object));
  }

  /** A JSON merge patch. A `metadata.resourceVersion` in it is a precondition. */
  async patch<T extends ApiObject>(
    resource: ApiResource<T>,
    key: string,
    patch: object,
    options: WriteOptions = {},
  ): Promise<T> {
    const path = objectPath(resource, key) + writeSuffix(options);
    return this.#call('PATCH', path, { 'Content-Type': 'application/merge-patch+json' }, options, patch);
  }

  async delete(resource: ApiResource<ApiObject>, key: string, options: DeleteOptions = {}): Promise<void> {
    const body = { preconditions: { uid: options.uid } };
    const headers = { 'Content-Type': JSON_TYPE, 'Content-Length': String(Buffer.byteLength(JSON.stringify(body))) };
    await this.#call('DELETE', objectPath(resource, key), headers, options, body);
  }

  /** Closes every connection. Idle ones do not keep the process alive in any case. */
  close(): void {
    this.#transport.close();
  }

  async #call<T>(
    method: string,
    path: string,
    headers: Record<string, string>,
    { signal, timeoutMs = TIMEOUT_MS }: CallOptions,
    body?: object,
  ): Promise<T> {
    let answer = '';
    await this.#transport.send({
      method,
      path,
      headers: { Accept: JSON_TYPE, ...headers },
      body: body && JSON.stringify(body),
      timeoutMs,
      idleMs: timeoutMs,
      signal,
      onText: (text) => {
        answer += text;
      },
    });
    return parseJson(answer);
  }
}

function collectionPath({ apiVersion, plural }: ApiResource<ApiObject>, namespace?: string): string {
  const scope = namespace === undefined ? '' : `/namespaces/${segment(namespace)}`;
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${plural}`;
}

function objectPath(resource: ApiResource<ApiObject>, key: string): string {
  const [namespace, name] = key.includes('/') ? splitKey(key) : [undefined, key];
  return `${collectionPath(resource, namespace)}/${segment(name)}`;
}

/** No object can have a name that would lead to another path. */
function segment(name: string): string {
  if (/^\.{0,2}$|[/%]/.test(name)) throw new ApiError(404, `"${name}" is not a valid name`);
  return encodeURIComponent(name);
}

function writeSuffix({ subresource, fieldManager }: WriteOptions): string {
  return (subresource ? `/${subresource}` : '') + queryOf({ fieldManager });
}

function queryOf(query: Query): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) parameters.set(name, String(value));
  }
  return parameters.size === 0 ? '' : `?${parameters}`;
}

function accept({ metadataOnly }: GetOptions, metadataKind: string): Record<string, string> {
  return { Accept: metadataOnly ? `${JSON_TYPE};as=${metadataKind};g=meta.k8s.io;v=v1` : JSON_TYPE };
}

function withKind({ apiVersion, kind }: ApiResource<ApiObject>, object: ApiObject): object {
  return { apiVersion, kind, ...object };
}

function byLine(onLine: (line: string) => void): (text: string) => void {
  let unfinished = '';
  return (text) => {
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      if (line !== '') onLine(line);
    }
  };
}

function parseJson<T>(text: string): T {
  try {
    return JSON.parse(text) as T;
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw new Error('the answer is not JSON. Check that the address is that of a Kubernetes API server');
  }
}
