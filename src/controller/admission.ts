import { Judge } from '../admission/judge.ts';
import { type ReviewOutcome, startWebhook } from '../admission/webhook.ts';
import { AdmissionMetrics } from '../monitoring/admission-metrics.ts';
import { type Identity, identityFromFiles } from '../pki/identity.ts';
import { UserError } from '../support/errors.ts';
import type { Lifetime } from '../support/lifetime.ts';
import type { Controller } from './controller.ts';
import type { WebhookFlags } from './flags.ts';

export interface Reviews {
  byOutcome: Record<ReviewOutcome, number>;
  asNginx: AdmissionMetrics;
}

/** The API server's limit. A review may come from anybody. */
const MAX_NAME_LENGTH = 253;

function identityOf(flags: WebhookFlags, { log }: Controller, issued: Identity | undefined): Identity {
  const { validatingWebhookCertificate: certFile, validatingWebhookKey: keyFile } = flags;
  if (certFile && keyFile) return identityFromFiles(certFile, keyFile, log);
  if (issued && !certFile && !keyFile) return issued;
  throw new UserError(
    '--validating-webhook needs a certificate. Give both --validating-webhook-certificate and --validating-webhook-key.',
  );
}

/** `issued` is the controller's own certificate. Returns the running counts. */
export async function serveWebhook(
  controller: Controller,
  flags: WebhookFlags,
  lifetime: Lifetime,
  issued?: Identity,
): Promise<Reviews | undefined> {
  const address = flags.validatingWebhook;
  if (!address) return undefined;
  const { graph, objects, translation, options, log } = controller;
  const reviews: Reviews = {
    byOutcome: { admitted: 0, warned: 0, refused: 0, failed: 0 },
    asNginx: new AdmissionMetrics(),
  };
  const webhook = await startWebhook({
    address,
    identity: identityOf(flags, controller, issued),
    judge: new Judge(graph, objects, translation, options),
    log,
    isReady: () => controller.isReady,
    onReview(outcome, { metadata }, seconds) {
      reviews.byOutcome[outcome]++;
      const [namespace = '', name = ''] = [metadata?.namespace, metadata?.name].map((text) =>
        String(text ?? '').slice(0, MAX_NAME_LENGTH),
      );
      reviews.asNginx.record(namespace, name, outcome !== 'refused', seconds);
    },
  });
  lifetime.defer(() => webhook.close());
  log.info(`The admission webhook is on port ${webhook.port}`);
  return reviews;
}
