import { KubeConfig } from '@kubernetes/client-node';
import { messageOf, UserError } from '../../support/errors.ts';
import { type ApiIdentity, type LoadIdentity, readCredentialFile } from '../credentials.ts';
import type { KubeContext } from './context.ts';
import { ExecPlugin } from './exec-plugin.ts';
import type { UserFields } from './file.ts';
import { proxyFromEnvironment } from './proxy.ts';

interface AuthProvider {
  name?: string;
  config?: Record<string, unknown>;
}

const PEM_FIELDS = { ca: 'certificate-authority', cert: 'client-certificate', key: 'client-key' } as const;

const EXPIRED_ID_TOKEN =
  "The id-token of the kubeconfig's auth-provider is missing or has expired. Run any kubectl command to renew it and " +
  'start again, or use an exec plugin such as kubelogin.';

/** KubeConfig gives the certificates, basic auth, auth-providers and the way through a proxy. The rest is added here. */
export function identityLoader(context: KubeContext, server: URL, env: NodeJS.ProcessEnv): LoadIdentity {
  const { user, userFields } = context;
  const cluster = {
    ...context.cluster,
    server: server.href,
    proxyUrl: context.cluster.proxyUrl || proxyFromEnvironment(server, env),
    // KubeConfig refuses plain HTTP without this.
    skipTLSVerify: context.cluster.skipTLSVerify || server.protocol === 'http:',
  };
  if (cluster.proxyUrl && !URL.canParse(cluster.proxyUrl)) {
    throw new UserError(
      "The kubeconfig's proxy-url, or else $HTTPS_PROXY, is not a URL. Write it as http://HOST:PORT.",
    );
  }
  const config = new KubeConfig();
  const handledHere = { token: undefined, exec: undefined, impersonateUser: undefined };
  const authProvider = withoutRefreshToken(user.authProvider);
  config.loadFromClusterAndUser(cluster, { ...user, ...handledHere, authProvider, password: user.password ?? '' });
  // As in kubectl, credentials that are written down win over a plugin.
  const hasCredentials = user.token || userFields.tokenFile || user.username || user.certData || user.certFile;
  const plugin = userFields.exec && !hasCredentials ? new ExecPlugin(userFields.exec, context, env) : undefined;

  return async (wasRefused) => {
    const issued = await plugin?.credential(wasRefused);
    const token = issued?.token ?? (await writtenToken(userFields));
    const identity: ApiIdentity = { rejectUnauthorized: true, headers: impersonationHeaders(userFields) };
    if (token) identity.headers.Authorization = `Bearer ${token}`;
    if (issued?.clientKeyData)
      Object.assign(identity, { cert: issued.clientCertificateData, key: issued.clientKeyData });
    try {
      await config.applyToHTTPSOptions(identity);
    } catch (error) {
      throw new UserError(`Cannot use the kubeconfig: ${messageOf(error).trim()}. Check that kubectl works.`);
    }
    if (authProvider?.name === 'oidc' && !identity.headers.Authorization) throw new UserError(EXPIRED_ID_TOKEN);
    assertPem(identity);
    // KubeConfig's agent opens a connection for each request, so it is used only to reach a proxy.
    if (!cluster.proxyUrl) delete identity.agent;
    return identity;
  };
}

/** A provider may accept one only once, and Portico does not write the next one back for kubectl. */
function withoutRefreshToken(provider: AuthProvider | undefined): AuthProvider | undefined {
  return provider && { ...provider, config: { ...provider.config, 'refresh-token': undefined } };
}

/** As in kubectl, the file wins for as long as it can be read. */
async function writtenToken({ token, tokenFile }: UserFields): Promise<string | undefined> {
  if (!tokenFile) return token?.trim();
  return readCredentialFile('tokenFile', tokenFile).catch((error: unknown) => {
    if (!token) throw error;
    return token.trim();
  });
}

function impersonationHeaders(user: UserFields): ApiIdentity['headers'] {
  // Node writes a header in Latin-1, and the API server reads it as UTF-8.
  const asUtf8 = (text: string): string => Buffer.from(text).toString('latin1');
  const headers: ApiIdentity['headers'] = {};
  if (user.as) headers['Impersonate-User'] = asUtf8(user.as);
  if (user['as-uid']) headers['Impersonate-Uid'] = asUtf8(user['as-uid']);
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'].map(asUtf8);
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values.map(asUtf8);
  }
  return headers;
}

function assertPem(identity: ApiIdentity): void {
  for (const option of ['ca', 'cert', 'key'] as const) {
    if (identity[option] === undefined || String(identity[option]).includes('-----BEGIN ')) continue;
    throw new UserError(`The kubeconfig's ${PEM_FIELDS[option]} is not PEM. Copy the whole of it again.`);
  }
}
