// Writes the CRD of RoutePolicy from its declaration in src/objects/route-policy.
import { dump } from 'js-yaml';
import { ROUTE_POLICY_KIND } from '../src/objects/route-policy/kind.ts';
import { routePolicySpecSchema } from '../src/objects/route-policy/schema.ts';
import { writeGenerated } from './generated-file.ts';
import { structuralSchemaOf } from './route-policy/json-schema.ts';
import { policyStatusSchema } from './route-policy/status.ts';

const HEADER = '# Generated from src/objects/route-policy by `npm run generate`. Do not edit.';
const FIRST_ANCESTOR = '.status.ancestors[0]';
const ACCEPTED = `${FIRST_ANCESTOR}.conditions[?(@.type=="Accepted")]`;

const { apiVersion, kind, plural } = ROUTE_POLICY_KIND;
const [group, version] = apiVersion.split('/');

const openAPIV3Schema = {
  type: 'object',
  description:
    "Gives routes guards and behaviour that Gateway API lacks. It is attached by a rule's ExtensionRef filter, by an " +
    "Ingress's annotation portico.dev/policy, or by its own targetRefs.",
  required: ['spec'],
  properties: {
    apiVersion: { type: 'string', description: apiVersion },
    kind: { type: 'string', description: kind },
    metadata: { type: 'object' },
    spec: structuralSchemaOf(routePolicySpecSchema().describe('What holds for the routes that it is attached to.')),
    status: structuralSchemaOf(policyStatusSchema.describe('What the controllers make of it.')),
  },
};

const additionalPrinterColumns = [
  { name: 'Accepted', type: 'string', jsonPath: `${ACCEPTED}.status` },
  { name: 'Reason', type: 'string', jsonPath: `${ACCEPTED}.reason` },
  { name: 'First ancestor', type: 'string', jsonPath: `${FIRST_ANCESTOR}.ancestorRef.name` },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
];

const definition = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: {
    name: `${plural}.${group}`,
    labels: { 'gateway.networking.k8s.io/policy': 'Inherited' },
    // Deleting a CRD deletes every object of its kind.
    annotations: {
      'helm.sh/resource-policy': 'keep',
      'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    },
  },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), categories: ['gateway-api'] },
    versions: [
      {
        name: version,
        served: true,
        storage: true,
        subresources: { status: {} },
        additionalPrinterColumns,
        schema: { openAPIV3Schema },
      },
    ],
  },
};

writeGenerated('deploy/helm/portico/files/route-policy-crd.yaml', `${HEADER}\n${dump(definition, { lineWidth: -1 })}`);
