// Carries out one Gateway's plan.

import type { V1Secret } from '@kubernetes/client-node';
import { hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import { type ApiObject, type ApiResource, keyOf, versionOf } from '../objects/api-resource.ts';
import { trimSecret } from '../objects/trim.ts';
import type { CertificateKeeper } from '../pki/keeper.ts';
import { messageOf } from '../support/errors.ts';
import { patchTowards, withAppliedRecord } from './difference.ts';
import { PROVISIONED_KINDS, PROVISIONED_PARTS } from './kinds.ts';
import { isSameProvisioned } from './ownership.ts';
import type { ProvisioningPlan } from './plans.ts';
import type { Obstacle } from './state.ts';

export interface PlanWriting {
  client: ApiClient;
  keeper: Pick<CertificateKeeper, 'credentialsFor' | 'areCurrentFor'>;
  signal: AbortSignal;
  /** Called for each object that a write has changed. */
  onChanged(): void;
}

type Kind = ApiResource<ApiObject>;

const MAX_QUOTED_LENGTH = 1000;

function nameTaken({ kind }: Kind, key: string): Obstacle {
  return {
    reason: 'Conflict',
    message: `The ${kind} ${key} exists, and Portico did not make it for this Gateway.`,
    fix: 'Delete it, or give the Gateway another name.',
  };
}

function refused({ kind }: Kind, key: string, error: unknown): Obstacle {
  const cause = messageOf(error).slice(0, MAX_QUOTED_LENGTH).replace(/\.$/, '');
  return {
    reason: 'InvalidValue',
    message: `The API server refuses the ${kind} ${key}: ${cause}.`,
    fix: hasStatus(error, 403)
      ? "Check the namespace's quotas and policies, and Portico's permissions."
      : "Check the Gateway's spec.infrastructure and its parameters.",
  };
}

async function withCredentials(
  { keeper }: PlanWriting,
  gateway: string,
  wanted: V1Secret,
  found?: V1Secret,
): Promise<V1Secret> {
  const { 'ca.crt': ca, 'tls.crt': cert = '', 'tls.key': key = '' } = trimSecret(found ?? {}).data;
  if (keeper.areCurrentFor(gateway, { ca, cert, key })) return wanted;
  const issued = await keeper.credentialsFor(gateway);
  if (!issued) throw new Error('the authority for its certificate has yet to be issued');
  const entries = Object.entries({ 'ca.crt': issued.ca, 'tls.crt': issued.cert, 'tls.key': issued.key });
  const data = Object.fromEntries(entries.map(([name, pem]) => [name, Buffer.from(pem).toString('base64')]));
  return { ...wanted, data };
}

async function write(
  writing: PlanWriting,
  gateway: string,
  kind: Kind,
  manifest: ApiObject,
  watched: ApiObject | undefined,
): Promise<Obstacle | undefined> {
  const { client, signal } = writing;
  const options = { fieldManager: 'portico-provisioner', signal };
  const key = keyOf(manifest);
  // The watch shows only what has our labels, and may be a moment behind.
  const found = watched ?? (await client.get(kind, key, { signal }));
  if (found && !isSameProvisioned(found, manifest)) return nameTaken(kind, key);
  const isSecret = kind === PROVISIONED_KINDS.secret;
  const wanted = isSecret ? await withCredentials(writing, gateway, manifest, found) : manifest;
  const patch = found && patchTowards(wanted, found);
  if (found && !patch) return undefined;
  const written = await (patch
    ? client.patch(kind, key, patch, options)
    : client.create(kind, withAppliedRecord(wanted), options));
  // A patch changes nothing where the API server has only respelt a value, such as 0.5 as 500m.
  if (versionOf(written) !== versionOf(found ?? {})) writing.onChanged();
  return undefined;
}

async function remove({ client, signal }: PlanWriting, kind: Kind, object: ApiObject): Promise<void> {
  if (object.metadata?.deletionTimestamp) return;
  try {
    await client.delete(kind, keyOf(object), { uid: object.metadata?.uid, signal });
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

/** It stops at the first obstacle. A failure that may pass by itself is thrown instead. */
export async function carryOutPlan(
  writing: PlanWriting,
  gateway: string,
  { wanted, existing, prunes }: ProvisioningPlan,
): Promise<Obstacle | undefined> {
  for (const part of PROVISIONED_PARTS) {
    const [kind, manifest, found] = [PROVISIONED_KINDS[part], wanted[part], existing[part]];
    if (!manifest) {
      if (found && prunes) await remove(writing, kind, found);
      continue;
    }
    const obstacle = await write(writing, gateway, kind, manifest, found).catch((error: unknown) => {
      if (!hasStatus(error, 400, 403, 422)) throw error;
      return refused(kind, keyOf(manifest), error);
    });
    if (obstacle) return obstacle;
  }
  return undefined;
}
