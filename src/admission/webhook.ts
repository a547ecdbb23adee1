import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { V1Ingress } from '@kubernetes/client-node';
import { trimIngress } from '../objects/trim.ts';
import type { Identity } from '../pki/identity.ts';
import { messageOf } from '../support/errors.ts';
import { type Address, listen, shut } from '../support/listen.ts';
import type { Logger } from '../support/log.ts';
import type { AdmissionVerdict, Judge } from './judge.ts';

/** Two versions of the largest object that etcd stores, with room to spare. */
const MAX_BODY_BYTES = 4 * 1024 * 1024;
const MAX_CONNECTIONS = 128;
const TIMEOUT_MS = 10_000;
/** The API server cuts warnings short beyond 4 KiB in all. */
const MAX_MESSAGES = 10;
const MAX_MESSAGE_LENGTH = 2000;
const ADMITTED: AdmissionVerdict = { refusals: [], warnings: [] };

export type ReviewOutcome = 'admitted' | 'warned' | 'refused' | 'failed';

export interface WebhookOptions {
  address: Address;
  identity: Identity;
  judge: Judge;
  log: Logger;
  /** False until the controller has read the cluster. Reviews get 503 meanwhile. */
  isReady(): boolean;
  onReview?(outcome: ReviewOutcome, ingress: V1Ingress, seconds: number): void;
}

interface AdmissionRequest {
  uid: string;
  kind?: { kind?: string };
  object?: V1Ingress | null;
  oldObject?: V1Ingress | null;
}

class Unanswerable extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Serves AdmissionReviews of Ingresses on any path. */
export async function startWebhook(options: WebhookOptions): Promise<{ port: number; close(): Promise<void> }> {
  const { address, identity } = options;
  const limits = { requestTimeout: TIMEOUT_MS, handshakeTimeout: TIMEOUT_MS, connectionsCheckingInterval: TIMEOUT_MS };
  const server = createServer(limits, (request, response) => void answer(request, response, options));
  server.maxConnections = MAX_CONNECTIONS;
  server.setTimeout(TIMEOUT_MS);
  identity.follow(({ cert, key }) => server.setSecureContext({ cert, key }));
  const port = await listen(server, address, '--validating-webhook');
  return { port, close: () => shut(server) };
}

async function answer(request: IncomingMessage, response: ServerResponse, options: WebhookOptions): Promise<void> {
  try {
    if (!options.isReady()) throw new Unanswerable(503, 'The controller is starting.');
    const admission = await readAdmission(request);
    const { refusals, warnings } = await verdictOn(admission, options);
    const allowed = refusals.length === 0;
    const status = allowed ? undefined : { code: 400, reason: 'BadRequest', message: abridged(refusals).join('\n') };
    const review = { uid: admission.uid, allowed, status, warnings: abridged(warnings) };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: review }));
  } catch (error) {
    response.writeHead(error instanceof Unanswerable ? error.status : 400, { connection: 'close' });
    response.end(`${messageOf(error)}\n`);
  }
}

async function readAdmission(request: IncomingMessage): Promise<AdmissionRequest> {
  if (request.method !== 'POST') throw new Unanswerable(405, 'POST an AdmissionReview.');
  const tooLarge = new Unanswerable(413, `The body is larger than ${MAX_BODY_BYTES} bytes.`);
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw tooLarge;
    chunks.push(chunk);
  }
  const review = JSON.parse(Buffer.concat(chunks).toString()) as { request?: AdmissionRequest } | null;
  if (typeof review?.request?.uid !== 'string') throw new Unanswerable(400, 'The body is not an AdmissionReview.');
  return review.request;
}

async function verdictOn(
  { kind, object, oldObject }: AdmissionRequest,
  { judge, log, onReview }: WebhookOptions,
): Promise<AdmissionVerdict> {
  // An Ingress that is being deleted is always admitted, so that its finalizers can be removed.
  if (kind?.kind !== 'Ingress' || !object || object.metadata?.deletionTimestamp) return ADMITTED;
  const began = performance.now();
  const tell = (outcome: ReviewOutcome): void => onReview?.(outcome, object, (performance.now() - began) / 1000);
  try {
    const verdict = await judge.judge(trimIngress(object), oldObject ? trimIngress(oldObject) : undefined);
    tell(outcomeOf(verdict));
    return verdict;
  } catch (error) {
    // Admitting is safe: routes whose guards cannot be built are closed when the Ingress is served.
    log.warn({ err: error }, 'The webhook could not check an Ingress, and admitted it');
    tell('failed');
    return { refusals: [], warnings: ['Portico could not check this Ingress. Its log says why.'] };
  }
}

function outcomeOf({ refusals, warnings }: AdmissionVerdict): ReviewOutcome {
  if (refusals.length > 0) return 'refused';
  return warnings.length > 0 ? 'warned' : 'admitted';
}

/** The API server drops a warning that holds a control character, and kubectl prints a refusal as it is. */
function abridged(messages: string[]): string[] {
  const shown = messages
    .slice(0, MAX_MESSAGES)
    .map((message) => message.slice(0, MAX_MESSAGE_LENGTH).replace(/\p{Cc}/gu, ' '));
  return messages.length > MAX_MESSAGES ? [...shown, `There are ${messages.length - MAX_MESSAGES} more.`] : shown;
}
