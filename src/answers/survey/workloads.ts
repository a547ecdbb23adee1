import * as z from 'zod';

/** A Deployment or DaemonSet that runs ingress-nginx or Portico's controller. */
export interface Workload {
  /** Such as `Deployment ingress-nginx/controller`. */
  name: string;
  namespace: string;
  product: 'ingress-nginx' | 'portico';
  /** With the pod's variables filled in, where the manifest gives their values. */
  args: string[];
}

const words = z.array(z.coerce.string()).nullish();
const containerSchema = z.object({
  image: z.string().nullish(),
  command: words,
  args: words,
  env: z
    .array(
      z.object({
        name: z.string(),
        value: z.coerce.string().nullish(),
        valueFrom: z.object({ fieldRef: z.object({ fieldPath: z.string() }).nullish() }).nullish(),
      }),
    )
    .nullish(),
});
const workloadSchema = z.object({
  // A ReplicaSet repeats its Deployment, or an earlier version of it.
  kind: z.string().refine((kind) => kind !== 'ReplicaSet'),
  metadata: z.object({ name: z.string(), namespace: z.string().nullish(), labels: z.unknown().optional() }),
  spec: z.object({ template: z.object({ spec: z.object({ containers: z.array(containerSchema) }) }) }),
});
const listSchema = z.object({ items: z.array(z.unknown()) });

type Container = z.infer<typeof containerSchema>;

const NGINX_PROGRAM = /(^|\/)nginx-ingress-controller$/;
const NGINX_IMAGE = /(ingress-nginx\/controller(-chroot)?|\/nginx-ingress-controller)([:@]|$)/;

function productOf({ image, command, args }: Container, labels: unknown): Workload['product'] | undefined {
  const line = [...(command ?? []), ...(args ?? [])];
  if (line.some((word) => NGINX_PROGRAM.test(word)) || NGINX_IMAGE.test(image ?? '')) return 'ingress-nginx';
  return line.includes('serve') && JSON.stringify([image, line, labels]).includes('portico') ? 'portico' : undefined;
}

/** As the kubelet does it: `$$` is a dollar sign, and an unknown variable stays as it is written. */
function expand(text: string, variables: ReadonlyMap<string, string>): string {
  return text.replace(/\$\$|\$\(([^()]+)\)/g, (whole, name?: string) =>
    name === undefined ? '$' : (variables.get(name) ?? whole),
  );
}

function argsOf({ command, args, env }: Container, namespace: string): string[] {
  const variables = new Map<string, string>();
  for (const { name, value, valueFrom } of env ?? []) {
    if (valueFrom?.fieldRef?.fieldPath === 'metadata.namespace') variables.set(name, namespace);
    else if (!valueFrom) variables.set(name, value ?? '');
  }
  return [...(command ?? []), ...(args ?? [])].map((word) => expand(word, variables));
}

/** The controllers in a manifest, or in a list of manifests. */
export function workloadsIn(manifest: unknown): Workload[] {
  const items = Array.isArray(manifest) ? manifest : listSchema.safeParse(manifest).data?.items;
  if (items) return items.flatMap(workloadsIn);
  const parsed = workloadSchema.safeParse(manifest);
  if (!parsed.success) return [];
  const { kind, metadata, spec } = parsed.data;
  const namespace = metadata.namespace || 'default';
  return spec.template.spec.containers.flatMap((container) => {
    const product = productOf(container, metadata.labels);
    return product
      ? [{ name: `${kind} ${namespace}/${metadata.name}`, namespace, product, args: argsOf(container, namespace) }]
      : [];
  });
}
