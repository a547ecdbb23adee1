// What may be chosen of a Gateway's pods and Service. Every object is strict: whoever writes a Gateway need not be
// allowed to run pods, so nothing here may lead to an image, a volume or a privilege.

import * as z from 'zod';

const MAX_REPLICAS = 100;
const MAX_ITEMS = 32;

const listOf = <T extends z.ZodType>(item: T): z.ZodOptional<z.ZodArray<T>> => z.array(item).max(MAX_ITEMS).optional();
const word = z.string().max(317);
const words = z.record(word, word);
const replicas = z.int().min(1).max(MAX_REPLICAS);
const weight = z.int().min(1).max(100);
const percentage = z.int().min(1).max(1000);

const quantity = (pattern: RegExp, example: string): z.ZodOptional<z.ZodType<string>> =>
  z.coerce.string().regex(pattern, `Expected a quantity such as ${example}`).optional();
const bytes = quantity(/^\d{1,15}(\.\d{1,3})?([kMGT]|[KMGT]i)?$/, '256Mi');
const amounts = z.strictObject({
  cpu: quantity(/^(\d{1,6}m|\d{1,3}(\.\d{1,3})?)$/, '500m or 2'),
  memory: bytes,
  'ephemeral-storage': bytes,
});

const requirement = (operators: string[]): z.ZodType<{ key: string; operator: string; values?: string[] }> =>
  z.strictObject({ key: word, operator: z.enum(operators), values: listOf(word) });
const LABEL_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];
const nodeRequirements = listOf(requirement([...LABEL_OPERATORS, 'Gt', 'Lt']));
const nodeTerm = z.strictObject({ matchExpressions: nodeRequirements, matchFields: nodeRequirements });

const labelSelector = z.strictObject({
  matchLabels: words.optional(),
  matchExpressions: listOf(requirement(LABEL_OPERATORS)),
});

/** It cannot name other namespaces, since an anti-affinity would keep their pods off a node. */
const podTerm = z.strictObject({
  topologyKey: word,
  labelSelector: labelSelector.optional(),
  matchLabelKeys: listOf(word),
  mismatchLabelKeys: listOf(word),
});

const podAffinity = z.strictObject({
  requiredDuringSchedulingIgnoredDuringExecution: listOf(podTerm),
  preferredDuringSchedulingIgnoredDuringExecution: listOf(z.strictObject({ weight, podAffinityTerm: podTerm })),
});

const nodeAffinity = z.strictObject({
  requiredDuringSchedulingIgnoredDuringExecution: z
    .strictObject({ nodeSelectorTerms: z.array(nodeTerm).min(1).max(MAX_ITEMS) })
    .optional(),
  preferredDuringSchedulingIgnoredDuringExecution: listOf(z.strictObject({ weight, preference: nodeTerm })),
});

const toleration = z.strictObject({
  key: word.optional(),
  operator: z.enum(['Equal', 'Exists']).optional(),
  value: word.optional(),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).optional(),
  tolerationSeconds: z.int().optional(),
});

const inclusionPolicy = z.enum(['Honor', 'Ignore']).optional();

/** It has no `labelSelector`, since it always counts the Gateway's own pods. */
const spreadConstraint = z.strictObject({
  topologyKey: word,
  maxSkew: z.int().min(1),
  whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']),
  minDomains: z.int().min(1).optional(),
  matchLabelKeys: listOf(word),
  nodeAffinityPolicy: inclusionPolicy,
  nodeTaintsPolicy: inclusionPolicy,
});

const autoscaling = z
  .strictObject({
    minReplicas: replicas,
    maxReplicas: replicas,
    targetCPUUtilizationPercentage: percentage.optional(),
    targetMemoryUtilizationPercentage: percentage.optional(),
  })
  .refine(({ minReplicas, maxReplicas }) => minReplicas <= maxReplicas, 'minReplicas is above maxReplicas');

export const gatewayParametersSchema = z
  .strictObject({
    replicas,
    autoscaling,
    resources: z.strictObject({ requests: amounts.optional(), limits: amounts.optional() }),
    nodeSelector: words,
    tolerations: listOf(toleration),
    affinity: z.strictObject({ nodeAffinity, podAffinity, podAntiAffinity: podAffinity }).partial(),
    topologySpreadConstraints: listOf(spreadConstraint),
    serviceType: z.enum(['LoadBalancer', 'NodePort', 'ClusterIP']),
    externalTrafficPolicy: z.enum(['Cluster', 'Local']),
  })
  .partial();
