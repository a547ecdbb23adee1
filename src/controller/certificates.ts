import { CertificateKeeper } from '../pki/keeper.ts';
import { UserError } from '../support/errors.ts';
import type { Controller } from './controller.ts';
import type { CertificateFlags } from './flags.ts';

export function keeperOf({ cluster, log }: Controller, flags: CertificateFlags): CertificateKeeper | undefined {
  const { tlsSecret: secret, tlsNames: names, envoyTlsSecret: envoySecret } = flags;
  const webhookConfiguration = flags.validatingWebhookConfiguration;
  if (!secret) {
    if (!names && !envoySecret && !webhookConfiguration) return undefined;
    throw new UserError(
      '--tls-names, --envoy-tls-secret and --validating-webhook-configuration need --tls-secret. Give it too.',
    );
  }
  if (!cluster) throw new UserError('--tls-secret needs a cluster. Leave out the paths, or the flag.');
  if (!names) throw new UserError("--tls-secret needs --tls-names. Give the host of Envoy's --ads-address.");
  if (secret === envoySecret) {
    throw new UserError(
      "--envoy-tls-secret would give Envoy the controller's key. Name another Secret than --tls-secret.",
    );
  }
  const { client } = cluster;
  const lifetimeSeconds = flags.tlsLifetime;
  return new CertificateKeeper({ client, log, secret, envoySecret, webhookConfiguration, names, lifetimeSeconds });
}
