// Runs the commands that answer once and end.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import type { Manifest } from './api.ts';
import { PORTICO } from './portico.ts';
import { scratch } from './scratch.ts';

let serial = 0;

export function ask(args: string[], input = '') {
  // No test may reach a cluster of the developer's.
  const env = { ...process.env, KUBECONFIG: join(scratch, 'no-cluster') };
  const options = { input, env, encoding: 'utf8', maxBuffer: 2 ** 28, timeout: 120_000 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [PORTICO, ...args], options);
  return { status, stdout, stderr };
}

export function askJson<T>(args: string[], input = ''): { status: number | null; json: T } {
  const { status, stdout, stderr } = ask([...args, '--output', 'json'], input);
  if (stdout === '') throw new Error(`No output, and exit code ${status}: ${stderr}`);
  return { status, json: JSON.parse(stdout) };
}

export function yamlOf(objects: readonly object[]): string {
  return objects.map((object) => dump(object, { noRefs: true })).join('---\n');
}

/** A new file in the scratch folder. */
export function fileOf(contents: string | Buffer | readonly object[], ending = 'yaml'): string {
  const file = join(scratch, `manifests-${++serial}.${ending}`);
  writeFileSync(file, typeof contents === 'string' || Buffer.isBuffer(contents) ? contents : yamlOf(contents));
  return file;
}

/** The controller's Deployment, as ingress-nginx's chart writes it. */
export function nginxDeployment(namespace: string, flags: string[]): Manifest {
  const labels = { app: 'ingress-nginx' };
  const container = {
    name: 'controller',
    image: 'ingress-nginx/controller:v1.15.1',
    args: ['/nginx-ingress-controller', '--publish-service=$(POD_NAMESPACE)/controller', '--v', '2', ...flags],
    env: [{ name: 'POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name: 'controller' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container] } } },
  };
}

export function classObject(name: string, controller: string, isDefault = false): Manifest {
  const annotations = isDefault ? { 'ingressclass.kubernetes.io/is-default-class': 'true' } : {};
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'IngressClass',
    metadata: { name, annotations },
    spec: { controller },
  };
}

export function configMapObject(namespace: string, name: string, data: Record<string, string>): Manifest {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data };
}

export function withClass(ingress: Manifest, ingressClassName: string | undefined): Manifest {
  return { ...ingress, spec: { ...(ingress.spec as object), ingressClassName } };
}
