import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import * as z from 'zod';
import { messageOf, UserError } from '../../support/errors.ts';
import { IDENTITY_MAX_AGE_MS, readCredentialFile } from '../credentials.ts';
import type { KubeContext } from './context.ts';
import type { ExecConfig } from './file.ts';

const DEFAULT_API_VERSION = 'client.authentication.k8s.io/v1beta1';
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

const statusSchema = z.object({
  token: z.string().nullish(),
  clientCertificateData: z.string().nullish(),
  clientKeyData: z.string().nullish(),
  expirationTimestamp: z.string().nullish(),
});
const outputSchema = z.object({ status: statusSchema.refine(({ token, clientKeyData }) => token || clientKeyData) });

type ExecCredential = z.infer<typeof statusSchema>;

/**
 * Runs a credential plugin as kubectl does. KubeConfig's own runner hides the plugin's prompts, gives it no terminal
 * and no KUBERNETES_EXEC_INFO, and keeps a token that has been refused.
 */
export class ExecPlugin {
  readonly #exec: ExecConfig;
  readonly #context: KubeContext;
  readonly #env: NodeJS.ProcessEnv;
  #issued: ExecCredential | undefined;

  constructor(exec: ExecConfig, context: KubeContext, env: NodeJS.ProcessEnv) {
    this.#exec = exec;
    this.#context = context;
    this.#env = env;
  }

  async credential(wasRefused: boolean): Promise<ExecCredential> {
    if (!this.#issued || wasRefused || expiresSoon(this.#issued)) this.#issued = this.#parse(await this.#run());
    return this.#issued;
  }

  async #run(): Promise<string> {
    const { command, args, env, interactiveMode, installHint } = this.#exec;
    const interactive = interactiveMode !== 'Never' && isatty(0);
    if (interactiveMode === 'Always' && !interactive) throw this.#failure('it needs a terminal', 'Run this in one.');
    const ownVariables = Object.fromEntries((env ?? []).map(({ name, value }) => [name, value ?? '']));
    const plugin = spawn(command, args ?? [], {
      env: { ...this.#env, ...ownVariables, KUBERNETES_EXEC_INFO: await this.#execInfo(interactive) },
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    const [output, [code, signal]] = await Promise.all([text(plugin.stdout), once(plugin, 'close')]).catch((error) => {
      throw this.#failure(messageOf(error), installHint?.trim() || 'Check that it is installed.');
    });
    if (code !== 0) throw this.#failure(`it ended with ${signal ?? `code ${code}`}`);
    return output;
  }

  async #execInfo(interactive: boolean): Promise<string> {
    const { apiVersion, provideClusterInfo } = this.#exec;
    const spec = { interactive, cluster: provideClusterInfo ? await clusterInfoOf(this.#context) : undefined };
    return JSON.stringify({ kind: 'ExecCredential', apiVersion: apiVersion || DEFAULT_API_VERSION, spec });
  }

  #parse(output: string): ExecCredential {
    try {
      return outputSchema.parse(JSON.parse(output)).status;
    } catch {
      // The parser's own message would quote the output, which may hold a token.
      throw this.#failure('it printed no ExecCredential with a token or a key');
    }
  }

  #failure(cause: string, fix = 'Check that kubectl works.'): UserError {
    return new UserError(`The kubeconfig's exec command "${this.#exec.command}" failed: ${cause}. ${fix}`);
  }
}

/** Whether it would expire while the identity that is made from it is still in use. */
function expiresSoon({ expirationTimestamp }: ExecCredential): boolean {
  return Boolean(expirationTimestamp && Date.parse(expirationTimestamp) < Date.now() + IDENTITY_MAX_AGE_MS);
}

async function clusterInfoOf({ cluster, clusterFields }: KubeContext): Promise<object> {
  const authority = cluster.caFile && (await readCredentialFile('certificate-authority', cluster.caFile));
  return {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': authority ? Buffer.from(`${authority}\n`).toString('base64') : cluster.caData,
    'proxy-url': cluster.proxyUrl,
    config: clusterFields.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}
