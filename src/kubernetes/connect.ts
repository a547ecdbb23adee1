import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { UserError } from '../support/errors.ts';
import { ApiClient } from './client.ts';
import { Credentials, type LoadIdentity, readCredentialFile } from './credentials.ts';
import { Transport } from './transport.ts';

export interface ConnectOptions {
  kubeconfig?: string;
  context?: string;
  /** Replaces the API server's address, and keeps the credentials. */
  apiserverHost?: string;
}

/** The places where a cluster is looked for when no option names one. */
export interface Surroundings {
  env: NodeJS.ProcessEnv;
  home: string;
  serviceAccountFolder: string;
}

interface Access {
  server: URL;
  loadIdentity: LoadIdentity;
}

/** Finds the cluster and reads the credentials. It sends no request. */
export async function connect(options: ConnectOptions, surroundings = processSurroundings()): Promise<ApiClient> {
  const { server, loadIdentity } = await findAccess(options, surroundings);
  const credentials = new Credentials(loadIdentity);
  await credentials.current();
  return new ApiClient(new Transport(server, credentials));
}

function processSurroundings(): Surroundings {
  return { env: process.env, home: homedir(), serviceAccountFolder: '/var/run/secrets/kubernetes.io/serviceaccount' };
}

async function findAccess(options: ConnectOptions, surroundings: Surroundings): Promise<Access> {
  const { env, home } = surroundings;
  if (options.kubeconfig) return kubeconfigAccess([options.kubeconfig], options, env);
  if (env.KUBECONFIG) {
    const paths = env.KUBECONFIG.split(delimiter).filter((path) => existsSync(path));
    if (paths.length > 0) return kubeconfigAccess(paths, options, env);
    throw new UserError(`$KUBECONFIG names no file that exists (${env.KUBECONFIG}). Correct it, or pass --kubeconfig.`);
  }
  // Only a kubeconfig has contexts.
  const pod = options.context ? undefined : podAccess(options, surroundings);
  if (pod) return pod;
  const usual = join(home, '.kube', 'config');
  if (existsSync(usual)) return kubeconfigAccess([usual], options, env);
  const fix = env.KUBERNETES_SERVICE_HOST
    ? 'Set automountServiceAccountToken: true on the pod, or pass --kubeconfig.'
    : 'Pass --kubeconfig or set $KUBECONFIG.';
  throw new UserError(`Found no cluster: there is no service account token and no ${usual}. ${fix}`);
}

async function kubeconfigAccess(paths: string[], options: ConnectOptions, env: NodeJS.ProcessEnv): Promise<Access> {
  // These bring in client-node, whose load takes time and memory that a pod need not spend.
  const { readContext } = await import('./kubeconfig/context.ts');
  const { identityLoader } = await import('./kubeconfig/identity.ts');
  const context = readContext(paths, options.context);
  const server = parseServer(options.apiserverHost || context.cluster.server);
  return { server, loadIdentity: identityLoader(context, server, env) };
}

function podAccess({ apiserverHost }: ConnectOptions, { env, serviceAccountFolder }: Surroundings): Access | undefined {
  const host = env.KUBERNETES_SERVICE_HOST;
  const tokenFile = join(serviceAccountFolder, 'token');
  if (!host || !existsSync(tokenFile)) return undefined;
  const address = `https://${isIPv6(host) ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT ?? 443}`;
  return {
    server: parseServer(apiserverHost || address),
    loadIdentity: async () => ({
      ca: await readCredentialFile("cluster's CA", join(serviceAccountFolder, 'ca.crt')),
      rejectUnauthorized: true,
      headers: { Authorization: `Bearer ${await readCredentialFile("service account's token", tokenFile)}` },
    }),
  };
}

function parseServer(address: string): URL {
  const url = address.includes('://') ? address : `https://${address}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url);
  throw new UserError(`The API server's address "${address}" is not a URL. Write it as https://HOST:PORT.`);
}
