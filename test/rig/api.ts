// A small client for the test cluster's API server, independent of the one under test.
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { assertPrivateNetwork } from './network.ts';
import { scratch } from './scratch.ts';

export const API_SERVER = {
  url: 'https://127.0.0.1:6443',
  token: 'test-admin',
  caFile: join(scratch, 'pki/apiserver.crt'),
};

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name?: string; namespace?: string; [field: string]: unknown };
  [field: string]: unknown;
}

const CLUSTER_SCOPED = new Set([
  'ClusterRole',
  'ClusterRoleBinding',
  'CustomResourceDefinition',
  'GatewayClass',
  'IngressClass',
  'Namespace',
  'Node',
  'ValidatingAdmissionPolicy',
  'ValidatingAdmissionPolicyBinding',
  'ValidatingWebhookConfiguration',
]);

let agent: https.Agent | undefined;

interface RequestOptions {
  body?: unknown;
  type?: string;
  signal?: AbortSignal;
}

/** Sends one request as the administrator, and leaves the answer unread. Any answer but a success is thrown. */
export async function openRequest(method: string, path: string, options: RequestOptions): Promise<IncomingMessage> {
  const { body, type = 'application/json', signal } = options;
  assertPrivateNetwork();
  agent ??= new https.Agent({ keepAlive: true, ca: readFileSync(API_SERVER.caFile) });
  const json = JSON.stringify(body) ?? '';
  const headers = {
    authorization: `Bearer ${API_SERVER.token}`,
    'content-type': type,
    // Node gives the body of a DELETE no length by itself.
    'content-length': Buffer.byteLength(json),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = https.request(API_SERVER.url + path, { method, agent, headers, signal }, resolve);
    request.on('error', reject).end(json);
  });
  const status = Number(response.statusCode);
  if (status < 300) return response;
  const answer = await text(response);
  throw Object.assign(new Error(`API server: ${method} ${path}: ${answer.slice(0, 600)}`), { status });
}

/** Like `openRequest`, but returns the answer, parsed if it is JSON. */
export async function call<T>(method: string, path: string, body?: unknown, type?: string): Promise<T> {
  const answer = await text(await openRequest(method, path, { body, type }));
  return answer.startsWith('{') ? JSON.parse(answer) : (answer as T);
}

export function mergePatch<T = Manifest>(path: string, patch: object): Promise<T> {
  return call('PATCH', path, patch, 'application/merge-patch+json');
}

/** For the `catch` of a write to an object that may be deleted or replaced at any moment. */
export function reportUnlessGone(error: Error & { status?: number }): void {
  if (error.status !== 404 && error.status !== 409) console.error(error.message);
}

/** Drops the connections to the API server, and reads its certificate anew at the next call. */
export function disconnect(): void {
  agent?.destroy();
  agent = undefined;
}

function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (name.endsWith('ss')) return `${name}es`;
  if (/[^a]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return `${name}s`;
}

export function pathOf({ apiVersion, kind, metadata: { namespace = 'default', name = '' } }: Manifest): string {
  const root = apiVersion === 'v1' ? 'api' : 'apis';
  const scope = CLUSTER_SCOPED.has(kind) ? '' : `/namespaces/${namespace}`;
  return `/${root}/${apiVersion}${scope}/${pluralOf(kind)}/${name}`;
}

/** Reads the object or, without a name, the list of its kind. */
export function get<T = Manifest>(object: Manifest): Promise<T> {
  return call('GET', pathOf(object));
}

export function apply<T = Manifest>(object: Manifest): Promise<T> {
  return call('PATCH', `${pathOf(object)}?fieldManager=test&force=true`, object, 'application/apply-patch+yaml');
}

export async function remove(object: Manifest): Promise<void> {
  await call('DELETE', pathOf(object));
}
