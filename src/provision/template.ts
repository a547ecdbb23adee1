// What all Gateways' pods and Services start from. The chart renders it, so that the Envoy pod has one definition.

import { readFileSync } from 'node:fs';
import type { V1PodSpec } from '@kubernetes/client-node';
import * as z from 'zod';
import type { GatewayParameters } from '../gateway/parameters.ts';
import { gatewayParametersSchema } from '../gateway/parameters-schema.ts';
import { messageOf, UserError } from '../support/errors.ts';

export const ENVOY_CONTAINER = 'envoy';
export const CERTIFICATE_VOLUME = 'portico-tls';

const texts = z.record(z.string(), z.string());
const named = z.array(z.looseObject({ name: z.string() }));
const having = (name: string): typeof named =>
  named.refine((items) => items.some((item) => item.name === name), `None is named ${name}`);
const podSpec = z.looseObject({ containers: having(ENVOY_CONTAINER), volumes: having(CERTIFICATE_VOLUME) });

const templateSchema = z.strictObject({
  /** Tells this installation's objects from another's. */
  installation: z.string().min(1),
  defaults: gatewayParametersSchema,
  /** Whether Envoy's worker threads follow the CPU that a Gateway's parameters give it. */
  concurrencyFollowsCpu: z.boolean(),
  serviceAnnotations: texts,
  pod: z.object({
    metadata: z.object({ labels: texts, annotations: texts }),
    spec: podSpec.transform((spec): V1PodSpec => spec),
  }),
});

export type GatewayTemplate = z.infer<typeof templateSchema>;

export function readGatewayTemplate(file: string): GatewayTemplate {
  try {
    return templateSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UserError(`Cannot use --gateway-template ${file}: ${cause}\nCheck the chart's values under gatewayAPI.`);
  }
}

/** A key replaces the whole of an earlier one. A number of replicas also ends an earlier `autoscaling`. */
export function chosenParameters({ defaults }: GatewayTemplate, given: GatewayParameters[]): GatewayParameters {
  const chosen = { ...defaults };
  for (const parameters of given) {
    if (parameters.replicas !== undefined) chosen.autoscaling = undefined;
    Object.assign(chosen, parameters);
  }
  return chosen;
}
