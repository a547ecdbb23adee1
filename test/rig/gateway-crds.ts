// Gateway API's CRDs without their schemas. Tests write objects that are complete with the API's defaults.
// RoutePolicy's is the one that the chart ships.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { load } from 'js-yaml';
import { GATEWAY_KINDS } from '../../src/objects/gateway-api/kinds.ts';
import { apply, call, type Manifest } from './api.ts';
import { until } from './wait.ts';

const GROUP = 'gateway.networking.k8s.io';

/** `served` is by version. The first is the one that is stored. */
export function definitionOf({ kind, plural }, served: Record<string, boolean> = { v1: true }): Manifest {
  const versions = Object.entries(served).map(([name, isServed], at) => ({
    name,
    served: isServed,
    storage: at === 0,
    subresources: { status: {} },
    schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for a test' } },
    spec: {
      group: GROUP,
      scope: kind === 'GatewayClass' ? 'Cluster' : 'Namespaced',
      names: { kind, plural },
      versions,
    },
  };
}

export const POLICY_CRD_FILE = fileURLToPath(
  new URL('../../deploy/helm/portico/files/route-policy-crd.yaml', import.meta.url),
);

export const policyDefinition = () => load(readFileSync(POLICY_CRD_FILE, 'utf8')) as Manifest;

export async function installRoutePolicy(): Promise<void> {
  await apply(policyDefinition());
  await until(60_000, () => call('GET', '/apis/portico.dev/v1alpha1/routepolicies'));
}

export async function installGatewayApi(): Promise<void> {
  const install = async (kind): Promise<void> => {
    await apply(definitionOf(kind));
    await until(60_000, () => call('GET', `/apis/${GROUP}/v1/${kind.plural}`));
  };
  await Promise.all([...Object.values(GATEWAY_KINDS).map(install), installRoutePolicy()]);
}
