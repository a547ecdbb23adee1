// Runs Helm against the test cluster.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { loadAll } from 'js-yaml';
import { apply, get, type Manifest } from '../../rig/api.ts';
import { kubeconfig } from '../../rig/cluster.ts';
import { scratch } from '../../rig/scratch.ts';
import { type Tool, toolPath } from '../../rig/tools.ts';

export const CHART = fileURLToPath(new URL('../../../deploy/helm/portico', import.meta.url));

export const find = (objects: Manifest[], kind: string, suffix = '') =>
  objects.find((object) => object.kind === kind && object.metadata.name.endsWith(suffix));
export const podOf = (workload: Manifest) => workload.spec.template.spec;

let files = 0;

/** Writes JSON, which is also YAML, to a new file. */
export function fileOf(content: object): string {
  const file = join(scratch, `input-${++files}.yaml`);
  writeFileSync(file, JSON.stringify(content));
  return file;
}

export function run(tool: Tool, ...args: string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(toolPath(tool), args, { env: { ...process.env, HOME: scratch, KUBECONFIG: kubeconfig } });
}

export function restrictedNamespace(name: string): Promise<unknown> {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  return apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
}

export class Release {
  readonly name: string;
  readonly namespace: string;
  readonly fullname: string;

  constructor(name = 'portico', namespace = 'portico') {
    this.name = name;
    this.namespace = namespace;
    this.fullname = name.includes('portico') ? name : `${name}-portico`;
  }

  /** Installs or upgrades, and returns the notes. */
  async deploy(values: object = {}, ...flags: string[]): Promise<string> {
    return this.#helm('upgrade', '--install', this.name, CHART, '--values', fileOf(values), ...flags);
  }

  async uninstall(): Promise<void> {
    await this.#helm('uninstall', this.name);
  }

  async render(values: object = {}): Promise<Manifest[]> {
    const text = await this.#helm('template', this.name, CHART, '--values', fileOf(values));
    return loadAll(text).flatMap((document) => document ?? []);
  }

  /** One of its objects, as the API server has it. */
  object(kind: string, suffix: string): Promise<Manifest> {
    const apiVersion = { Deployment: 'apps/v1', DaemonSet: 'apps/v1', Lease: 'coordination.k8s.io/v1' }[kind] ?? 'v1';
    return get({ apiVersion, kind, metadata: { namespace: this.namespace, name: `${this.fullname}-${suffix}` } });
  }

  async #helm(...args: string[]): Promise<string> {
    return (await run('helm', ...args, '--namespace', this.namespace)).stdout;
  }
}
