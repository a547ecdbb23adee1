import { Judge } from '../../cluster/admission/judge.ts';
import { type Outcome, startWebhook } from '../../cluster/admission/webhook.ts';
import { type Identity, identityFromFiles } from '../../cluster/certificates/identity.ts';
import { UserError } from '../../support/errors.ts';
import type { WebhookFlags } from '../flags/webhook.ts';
import type { Controller } from './controller.ts';
import type { Lifetime } from './lifetime.ts';

export type Reviews = Record<Outcome, number>;

function identityOf(flags: WebhookFlags, { log }: Controller, issued: Identity | undefined): Identity {
  const { validatingWebhookCertificate: certFile, validatingWebhookKey: keyFile } = flags;
  if (certFile && keyFile) return identityFromFiles(certFile, keyFile, log);
  if (issued && !certFile && !keyFile) return issued;
  throw new UserError(
    '--validating-webhook needs a certificate. Give both --validating-webhook-certificate and --validating-webhook-key.',
  );
}

/** Call it before the controller starts. `issued` is the controller's own certificate. Returns the running counts. */
export async function serveWebhook(
  controller: Controller,
  flags: WebhookFlags,
  lifetime: Lifetime,
  issued?: Identity,
): Promise<Reviews | undefined> {
  const address = flags.validatingWebhook;
  if (!address) return undefined;
  const { graph, objects, translation, options, log } = controller;
  const reviews: Reviews = { admitted: 0, warned: 0, refused: 0, failed: 0 };
  const webhook = await startWebhook({
    address,
    identity: identityOf(flags, controller, issued),
    judge: new Judge(graph, objects, translation, options),
    log,
    isReady: () => controller.isReady,
    onReview: (outcome) => reviews[outcome]++,
  });
  lifetime.defer(() => webhook.close());
  log.info(`The admission webhook is on port ${webhook.port}`);
  return reviews;
}
