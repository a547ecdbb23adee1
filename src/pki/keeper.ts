import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { V1Secret, V1ValidatingWebhookConfiguration } from '@kubernetes/client-node';
import { explainFailure, hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import { resource } from '../objects/api-resource.ts';
import { KINDS } from '../objects/kinds.ts';
import { trimSecret } from '../objects/trim.ts';
import { jitter, pause } from '../support/backoff.ts';
import type { Logger } from '../support/log.ts';
import { fleetUri } from '../xds/identity.ts';
import {
  type Generation,
  generationsIn,
  needsSuccessor,
  presented,
  shareLived,
  storedEntriesOf,
  trustBundle,
  unexpired,
} from './generations.ts';
import type { TlsCredentials } from './identity.ts';
import { Identity } from './identity.ts';

const WEBHOOK_CONFIGURATIONS = resource<V1ValidatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'validatingwebhookconfigurations',
);

const CHECK_MS = 10_000;
const RETRY_MS = 1000;
const CHECKS_PER_LIFETIME = 60;

export interface KeeperOptions {
  client: ApiClient;
  log: Logger;
  /** `namespace/name` of the Secret that only controllers read. */
  secret: string;
  /** That of the Secret that Envoy's pods mount. */
  envoySecret?: string;
  /** The ValidatingWebhookConfiguration that must trust the controller. */
  webhookConfiguration?: string;
  /** The names under which Envoy and the API server reach the controller. */
  names: string[];
  lifetimeSeconds: number;
}

const toBase64 = (text: string): string => Buffer.from(text).toString('base64');

const trusts = ({ webhooks = [] }: V1ValidatingWebhookConfiguration, ca: string): boolean =>
  webhooks.every(({ clientConfig }) => clientConfig.caBundle === toBase64(ca));

/**
 * Issues and renews the certificates between the controller, Envoy and the API server. Every replica runs one: each
 * write names the version that it read, so one replica wins and the others adopt what it wrote.
 */
export class CertificateKeeper {
  readonly identity = new Identity();
  readonly #options: KeeperOptions;
  readonly #stopping = new AbortController();
  readonly #call = { signal: this.#stopping.signal, fieldManager: 'portico-certificates' };
  #generations: Generation[] = [];
  #running: Promise<void> | undefined;
  #lastWarning = '';

  constructor(options: KeeperOptions) {
    this.#options = options;
  }

  /** How much of the newest certificates' lifetime is left. They are succeeded at one half. */
  get remainingShare(): number {
    const newest = this.#generations.at(-1);
    return newest ? Math.max(0, 1 - shareLived(newest, Date.now())) : 0;
  }

  /** What an Envoy of another fleet than the main one needs. Nothing until the certificates have been issued. */
  async credentialsFor(fleet: string): Promise<Required<TlsCredentials> | undefined> {
    const signer = this.#signer;
    if (!signer?.authorityKey) return undefined;
    const { issueForFleet } = await import('./issue.ts');
    return {
      ...(await issueForFleet(fleet, signer.authority, signer.authorityKey)),
      ca: trustBundle(this.#generations),
    };
  }

  /** Whether these are as good as what `credentialsFor` would issue now. */
  areCurrentFor(fleet: string, { cert, key, ca }: TlsCredentials): boolean {
    const signer = this.#signer;
    if (!signer || ca !== trustBundle(this.#generations)) return false;
    try {
      const certificate = new X509Certificate(cert);
      return (
        certificate.subjectAltName === `URI:${fleetUri(fleet)}` &&
        certificate.verify(new X509Certificate(signer.authority).publicKey) &&
        certificate.checkPrivateKey(createPrivateKey(key))
      );
    } catch {
      return false;
    }
  }

  get #signer(): Generation | undefined {
    const canSign = this.#generations.filter(({ authorityKey }) => authorityKey !== undefined);
    return presented(canSign, this.#options.names, Date.now());
  }

  start(): void {
    this.#running ??= this.#run();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    const periodMs = Math.min(CHECK_MS, (this.#options.lifetimeSeconds * 1000) / CHECKS_PER_LIFETIME);
    while (!signal.aborted) {
      let waitMs = periodMs;
      try {
        await this.#reconcile();
        this.#lastWarning = '';
      } catch (error) {
        // A 409 means that another replica wrote first.
        const lostRace = hasStatus(error, 409);
        if (!signal.aborted && !lostRace) this.#warn(error);
        if (lostRace || !this.identity.current) waitMs = Math.min(RETRY_MS, periodMs);
      }
      await pause(jitter(waitMs), signal);
    }
  }

  /** What is derived is read before its source, so that a slow replica cannot overwrite it with older contents. */
  async #reconcile(): Promise<void> {
    const { client, envoySecret, webhookConfiguration } = this.#options;
    const forEnvoy = envoySecret ? await this.#read(envoySecret) : undefined;
    const { current, ca } = await this.#renew();
    if (forEnvoy) {
      await this.#fill(forEnvoy, { 'ca.crt': ca, 'tls.crt': current.client.cert, 'tls.key': current.client.key });
    }
    // This comes last, since a fault here must not keep Envoy from its certificates.
    if (!webhookConfiguration) return;
    const webhook = await client.get(WEBHOOK_CONFIGURATIONS, webhookConfiguration, this.#call);
    if (webhook && !trusts(webhook, ca)) await this.#makeTrust(webhook, (await this.#renew()).ca);
  }

  async #renew(): Promise<{ current: Generation; ca: string }> {
    const { secret: key, names, lifetimeSeconds, log } = this.#options;
    const secret = await this.#read(key);
    const known = generationsIn(trimSecret(secret).data, this.#generations);
    const now = Date.now();
    const generations = unexpired(known, now);
    const isRenewing = needsSuccessor(generations, names, now);
    if (isRenewing) {
      const { issueGeneration } = await import('./issue.ts');
      generations.push(await issueGeneration(names, now, lifetimeSeconds * 1000));
    }
    await this.#fill(secret, storedEntriesOf(generations));
    this.#generations = generations;
    if (isRenewing) log.info(`Issued new certificates for ${names.join(', ')} into the Secret ${key}`);

    const current = presented(generations, names, now);
    if (!current) throw new Error(`no certificate covers ${names.join(', ')}`);
    const ca = trustBundle(generations);
    this.identity.set({ ...current.server, ca });
    return { current, ca };
  }

  async #read(key: string): Promise<V1Secret> {
    const secret = await this.#options.client.get(KINDS.secrets, key, this.#call);
    if (!secret) throw new Error(`the Secret ${key} does not exist. Create it empty, as helm upgrade does`);
    return secret;
  }

  async #fill(secret: V1Secret, entries: Record<string, string>): Promise<void> {
    const encoded = Object.entries(entries).map(([name, text]) => [name, toBase64(text)] as const);
    if (encoded.every(([name, value]) => secret.data?.[name] === value)) return;
    const data = { ...secret.data, ...Object.fromEntries(encoded) };
    await this.#options.client.update(KINDS.secrets, { ...secret, data }, this.#call);
  }

  async #makeTrust(configuration: V1ValidatingWebhookConfiguration, ca: string): Promise<void> {
    const { webhooks = [] } = configuration;
    const caBundle = toBase64(ca);
    const trusting = webhooks.map((webhook) => ({ ...webhook, clientConfig: { ...webhook.clientConfig, caBundle } }));
    await this.#options.client.update(WEBHOOK_CONFIGURATIONS, { ...configuration, webhooks: trusting }, this.#call);
  }

  #warn(error: unknown): void {
    const text = `Cannot keep the certificates up to date: ${explainFailure(error)}`;
    if (text !== this.#lastWarning) this.#options.log.warn(text);
    this.#lastWarning = text;
  }
}
