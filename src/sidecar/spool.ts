import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../support/errors.ts';
import { POD_UNREACHED, SPOOL_TARGET_HEADER } from '../support/spool.ts';
import { PodRequest } from './pod-request.ts';

// Envoy sends an upload without a length here, as to a forward proxy; see envoy/filters/spool.ts.

const MIB = 1024 * 1024;
const MAX_UPLOADS = 10_000;

/** Only a proxy is sent whole URLs, and no web page can make a browser send one. */
export function isForPod({ url = '', headers }: IncomingMessage): boolean {
  return url.startsWith('http://') && SPOOL_TARGET_HEADER in headers;
}

/** It has no name, so nothing is left behind by a crash. */
async function openNamelessFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `portico-upload-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

function refuse(request: IncomingMessage, response: ServerResponse, status: number): void {
  // Closing the connection on an unread body could lose the answer.
  request.resume();
  response.writeHead(status, { 'content-type': 'text/plain' }).end(`${status} ${STATUS_CODES[status]}\n`);
}

class SpoolFull extends Error {}

/** Keeps each body on disk until it has ended, and then sends it to its pod with a Content-Length. */
export class Spool {
  readonly #limitMib: number;
  readonly #warn: (cause: string) => void;
  /** The bytes of each upload under way. */
  readonly #lengths = new Map<IncomingMessage, number>();
  #totalBytes = 0;

  constructor(limitMib: number, warn: (cause: string) => void) {
    this.#limitMib = limitMib;
    this.#warn = warn;
  }

  async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const unreached = (): void => refuse(request, response.setHeader(POD_UNREACHED.name, POD_UNREACHED.value), 502);
    const pod = new PodRequest(request);
    let file: FileHandle | undefined;
    try {
      if (this.#lengths.size >= MAX_UPLOADS) throw new SpoolFull(`${MAX_UPLOADS} are under way`);
      this.#lengths.set(request, 0);
      if (!(await pod.begin().catch(unreached))) return;
      file = await openNamelessFile();
      const length = await this.#store(request, file);
      await pod.finish(file.createReadStream({ start: 0 }), length).catch(unreached);
    } catch (error) {
      // A client that has left is no fault of ours.
      if (request.socket.destroyed) return;
      this.#warn(messageOf(error));
      refuse(request, response, error instanceof SpoolFull ? 503 : 500);
    } finally {
      this.#totalBytes -= this.#lengths.get(request) ?? 0;
      this.#lengths.delete(request);
      await file?.close();
    }
  }

  /** Returns the body's length. */
  async #store(request: IncomingMessage, file: FileHandle): Promise<number> {
    let length = 0;
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      length += chunk.length;
      this.#totalBytes += chunk.length;
      this.#lengths.set(request, length);
      if (this.#totalBytes > this.#limitMib * MIB) {
        throw new SpoolFull(`together they would take more than ${this.#limitMib} MiB. Raise --spool-limit-mib`);
      }
      await file.appendFile(chunk);
    }
    return length;
  }
}
