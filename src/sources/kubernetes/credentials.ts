import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';
import { messageOf, UserError } from '../../support/errors.ts';
import type { Access, UserEntry } from './kubeconfig.ts';

type Headers = Record<string, string | string[]>;
type Identity = Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized' | 'agent'> & {
  headers: Headers;
};

const MAX_AGE_MS = 60_000;

/** What a request needs to trust the API server and be trusted by it. Files are read again, since they rotate. */
export class Credentials {
  readonly #access: Access;
  #identity: Promise<Identity> | undefined;
  #expires = 0;
  #plugins: KubeConfig | undefined;

  constructor(access: Access) {
    this.#access = access;
  }

  current(): Promise<Identity> {
    if (!this.#identity || performance.now() > this.#expires) {
      this.#expires = performance.now() + MAX_AGE_MS;
      this.#identity = this.#load();
      this.#identity.catch(() => this.expire());
    }
    return this.#identity;
  }

  expire(): void {
    this.#expires = 0;
  }

  async #load(): Promise<Identity> {
    const { cluster, user } = this.#access;
    const identity: Identity = {
      ca: await readPem(
        'certificate-authority',
        cluster['certificate-authority'],
        cluster['certificate-authority-data'],
      ),
      cert: await readPem('client-certificate', user['client-certificate'], user['client-certificate-data']),
      key: await readPem('client-key', user['client-key'], user['client-key-data']),
      rejectUnauthorized: cluster['insecure-skip-tls-verify'] !== true,
      headers: await headersFor(user),
    };
    if (cluster['tls-server-name']) identity.servername = cluster['tls-server-name'];
    if (user.exec || user['auth-provider'] || cluster['proxy-url']) await this.#applyPlugins(identity);
    return identity;
  }

  async #applyPlugins(identity: Identity): Promise<void> {
    const { cluster, user } = this.#access;
    try {
      this.#plugins ??= await loadPlugins(this.#access);
      await this.#plugins.applyToHTTPSOptions(identity);
    } catch (error) {
      const plugin = user.exec ? `exec command "${user.exec.command}"` : 'auth-provider or proxy-url';
      throw new UserError(`The kubeconfig's ${plugin} failed: ${messageOf(error).trim()}. Check that kubectl works.`);
    }
    // client-node's agent opens a connection for each request, so it is used only to reach a proxy.
    if (!cluster['proxy-url']) delete identity.agent;
  }
}

async function loadPlugins({ cluster, user }: Access): Promise<KubeConfig> {
  // This import takes over half a second and 80 MB, which is why plain kubeconfigs do without it.
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      proxyUrl: cluster['proxy-url'],
      skipTLSVerify: cluster['insecure-skip-tls-verify'] === true,
    },
    { name: 'user', exec: user.exec, authProvider: user['auth-provider'] },
  );
  return config;
}

async function headersFor(user: UserEntry): Promise<Headers> {
  const headers: Headers = {};
  const token = user.tokenFile ? await readText('tokenFile', user.tokenFile) : user.token?.trim();
  if (token) {
    headers.Authorization = `Bearer ${token}`;
  } else if (user.username) {
    headers.Authorization = `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
  }
  if (user.as) headers['Impersonate-User'] = user.as;
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'];
  return headers;
}

async function readPem(field: string, path?: string, base64?: string): Promise<string | undefined> {
  if (!base64) return path ? readText(field, path) : undefined;
  const pem = Buffer.from(base64, 'base64').toString('utf8').trim();
  if (pem.includes('-----BEGIN ')) return pem;
  throw new UserError(`The kubeconfig's ${field}-data is not PEM encoded in base64. Copy the whole value again.`);
}

async function readText(field: string, path: string): Promise<string> {
  try {
    // Trimming also drops a byte-order mark.
    return (await readFile(path, 'utf8')).trim();
  } catch (error) {
    throw new UserError(`Cannot read the ${field} ${path}: ${messageOf(error)}. Check the path and its permissions.`);
  }
}
