import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { ApiClient } from './client.ts';
import { Credentials } from './credentials.ts';
import { type Access, readKubeconfigs } from './kubeconfig.ts';
import { Transport } from './transport.ts';

export interface ConnectOptions {
  kubeconfig?: string;
  context?: string;
  /** Replaces the API server's address, and keeps the credentials. */
  apiServerHost?: string;
}

/** The places where a cluster is looked for when no option names one. */
export interface Surroundings {
  env: NodeJS.ProcessEnv;
  home: string;
  serviceAccountFolder: string;
}

/** Finds the cluster and reads the credentials. It sends no request. */
export async function connect(options: ConnectOptions, surroundings = processSurroundings()): Promise<ApiClient> {
  const { cluster, user } = await findAccess(options, surroundings);
  const server = parseServer(options.apiServerHost || cluster.server);
  const credentials = new Credentials({ cluster: { ...cluster, server: server.href }, user });
  await credentials.current();
  return new ApiClient(new Transport(server, credentials));
}

function processSurroundings(): Surroundings {
  return { env: process.env, home: homedir(), serviceAccountFolder: '/var/run/secrets/kubernetes.io/serviceaccount' };
}

async function findAccess(options: ConnectOptions, surroundings: Surroundings): Promise<Access> {
  const { env, home } = surroundings;
  if (options.kubeconfig) return readKubeconfigs([options.kubeconfig], options.context);
  if (env.KUBECONFIG) {
    const paths = env.KUBECONFIG.split(delimiter).filter((path) => existsSync(path));
    if (paths.length > 0) return readKubeconfigs(paths, options.context);
    throw new UserError(`$KUBECONFIG names no file that exists (${env.KUBECONFIG}). Correct it, or pass --kubeconfig.`);
  }
  // Only a kubeconfig has contexts.
  const pod = options.context ? undefined : podAccess(surroundings);
  if (pod) return pod;
  const usual = join(home, '.kube', 'config');
  if (existsSync(usual)) return readKubeconfigs([usual], options.context);
  const fix = env.KUBERNETES_SERVICE_HOST
    ? 'Set automountServiceAccountToken: true on the pod, or pass --kubeconfig.'
    : 'Pass --kubeconfig or set $KUBECONFIG.';
  throw new UserError(`Found no cluster: there is no service account token and no ${usual}. ${fix}`);
}

function podAccess({ env, serviceAccountFolder }: Surroundings): Access | undefined {
  const host = env.KUBERNETES_SERVICE_HOST;
  const tokenFile = join(serviceAccountFolder, 'token');
  if (!host || !existsSync(tokenFile)) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT ?? 443}`;
  return { cluster: { server, 'certificate-authority': join(serviceAccountFolder, 'ca.crt') }, user: { tokenFile } };
}

function parseServer(address: string): URL {
  const url = address.includes('://') ? address : `https://${address}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url);
  throw new UserError(`The API server's address "${address}" is not a URL. Write it as https://HOST:PORT.`);
}
