import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ApiError } from './api-error.ts';

export interface ApiRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
  /** How long the server may take to begin its answer. */
  timeoutMs: number;
  /** How long it may then fall silent. */
  idleMs: number;
  /** If set, a silence of `idleMs` ends the answer, and is no failure. */
  mayFallSilent?: boolean;
  signal?: AbortSignal;
  onAccepted?(): void;
  /** Receives the body of a successful answer. If it throws, the request fails with that error. */
  onText(text: string): void;
}

const MAX_ERROR_LENGTH = 64 * 1024;

/** The server had closed a kept-alive connection before the request reached it. */
export class StaleConnection extends Error {}

/** One request and its answer. */
export class Exchange {
  /** Resolves when the whole answer has been passed to `onText`. */
  readonly done: Promise<void>;
  /** When the request was sent, or the server last said anything. */
  lastHeard = performance.now();
  isAnswered = false;
  readonly #outgoing: ClientRequest;
  readonly #request: ApiRequest;
  readonly #onSilence: () => void;
  #timer: NodeJS.Timeout | undefined;
  #end: (error?: unknown) => void = () => {};

  /** `onSilence` is called when the server has said nothing for too long. */
  constructor(outgoing: ClientRequest, request: ApiRequest, onSilence: () => void) {
    this.#outgoing = outgoing;
    this.#request = request;
    this.#onSilence = onSilence;
    const abort = (): void => this.#fail(request.signal?.reason);
    request.signal?.addEventListener('abort', abort);
    this.done = new Promise<void>((resolve, reject) => {
      this.#end = (error) => (error === undefined ? resolve() : reject(error));
    }).finally(() => {
      clearTimeout(this.#timer);
      request.signal?.removeEventListener('abort', abort);
    });

    this.#allowSilence(request.timeoutMs);
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      const wasUnused = !this.isAnswered && outgoing.reusedSocket && request.method === 'GET';
      this.#fail(wasUnused && error.code === 'ECONNRESET' ? new StaleConnection(error.message) : error);
    });
    outgoing.on('response', (response) => this.#read(response));
    // As bytes, since a body of text would make Node write the headers in another encoding.
    outgoing.end(request.body && Buffer.from(request.body));
  }

  /** Fails it as having been silent for too long. */
  timeOut(): void {
    const seconds = Math.round((performance.now() - this.lastHeard) / 1000);
    this.#fail(Object.assign(new Error(`no answer for ${seconds} s`), { code: 'ETIMEDOUT' }));
  }

  #fail(error: unknown): void {
    this.#end(error);
    // This spares the connection if the answer was read to its end.
    this.#outgoing.destroy();
  }

  #allowSilence(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#onSilence();
      if (this.isAnswered && this.#request.mayFallSilent) this.#end();
      this.timeOut();
    }, ms);
  }

  #read(response: IncomingMessage): void {
    this.isAnswered = true;
    this.lastHeard = performance.now();
    this.#allowSilence(this.#request.idleMs);
    const body: Readable = response.headers['content-encoding'] === 'gzip' ? response.pipe(createGunzip()) : response;
    for (const stream of new Set([response, body])) stream.on('error', (error) => this.#fail(error));
    // A chunk may end inside a character.
    body.setEncoding('utf8');
    body.on('data', () => {
      this.lastHeard = performance.now();
      this.#timer?.refresh();
    });
    if ((response.statusCode ?? 0) >= 300) this.#readRefusal(response, body);
    else this.#readAcceptance(body);
  }

  #readAcceptance(body: Readable): void {
    this.#request.onAccepted?.();
    body.on('data', (text: string) => {
      try {
        this.#request.onText(text);
      } catch (error) {
        this.#fail(error);
        body.destroy();
      }
    });
    body.on('end', () => this.#end());
  }

  #readRefusal({ statusCode = 0, headers }: IncomingMessage, body: Readable): void {
    let text = '';
    body.on('data', (piece: string) => {
      if (text.length < MAX_ERROR_LENGTH) text += piece;
    });
    // Like client-go, take only a number of seconds, and no date.
    const retryAfter = /^\d+$/.test(headers['retry-after'] ?? '') ? Number(headers['retry-after']) : undefined;
    body.on('end', () => this.#end(new ApiError(statusCode, refusalMessage(statusCode, text), retryAfter)));
  }
}

function refusalMessage(status: number, body: string): string {
  try {
    const { message } = JSON.parse(body) as { message?: unknown };
    if (typeof message === 'string') return message;
  } catch {
    // Something in front of the API server has answered.
  }
  return `HTTP ${status} ${body.slice(0, 200).trim()}`;
}
