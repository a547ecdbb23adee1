import type {
  V1Deployment,
  V1PodDisruptionBudget,
  V1Secret,
  V1Service,
  V1ServiceAccount,
  V2HorizontalPodAutoscaler,
} from '@kubernetes/client-node';
import { type ApiResource, resource } from '../objects/api-resource.ts';

/** A Gateway's objects. All have one name. */
export interface Provisioned {
  secret?: V1Secret;
  serviceAccount?: V1ServiceAccount;
  service?: V1Service;
  deployment?: V1Deployment;
  autoscaler?: V2HorizontalPodAutoscaler;
  disruptionBudget?: V1PodDisruptionBudget;
}

export type ProvisionedPart = keyof Provisioned;

/** In the order of writing, so that no pod starts with a Secret or an account that is someone else's. */
export const PROVISIONED_KINDS: { [Part in ProvisionedPart]: ApiResource<Required<Provisioned>[Part]> } = {
  secret: resource('v1', 'Secret', 'secrets'),
  serviceAccount: resource('v1', 'ServiceAccount', 'serviceaccounts'),
  service: resource('v1', 'Service', 'services'),
  deployment: resource('apps/v1', 'Deployment', 'deployments'),
  autoscaler: resource('autoscaling/v2', 'HorizontalPodAutoscaler', 'horizontalpodautoscalers'),
  disruptionBudget: resource('policy/v1', 'PodDisruptionBudget', 'poddisruptionbudgets'),
};

export const PROVISIONED_PARTS = Object.keys(PROVISIONED_KINDS) as ProvisionedPart[];
