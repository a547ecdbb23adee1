// A pod's volumes, as folders that change the way the kubelet changes them.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { V1KeyToPath, V1Pod, V1Volume, V1VolumeProjection } from '@kubernetes/client-node';
import { call, get, type Manifest, pathOf } from '../api.ts';
import { Hopeless, until } from '../wait.ts';
import { watch } from '../watch.ts';
import { downwardValue } from './environment.ts';

/** From the path in the volume to the content. */
type Files = Record<string, string | Buffer>;

/** A Secret or ConfigMap, and the keys of it that a volume wants. */
interface Source {
  object: Manifest;
  items?: V1KeyToPath[];
}

const SOURCE_PATIENCE_MS = 60_000;
/** Tokens are not renewed. */
const TOKEN_SECONDS = 86_400;

function sourceOf({ metadata: { namespace } }: V1Pod, { secret, configMap }: V1Volume | V1VolumeProjection): Source {
  if (!secret && !configMap) throw new Hopeless('this kubelet lacks the kind of one of its volumes');
  const { secretName, name = secretName, items } = secret ?? configMap;
  return { object: { apiVersion: 'v1', kind: secret ? 'Secret' : 'ConfigMap', metadata: { namespace, name } }, items };
}

/** It throws while a wanted key is missing. */
function filesIn({ kind, metadata, data = {} }: Manifest, items?: V1KeyToPath[]): Files {
  const files: Files = {};
  for (const { key, path } of items ?? Object.keys(data).map((key) => ({ key, path: key }))) {
    if (data[key] === undefined) throw new Error(`the ${kind} ${metadata.name} has no ${key}`);
    files[path] = Buffer.from(data[key], kind === 'Secret' ? 'base64' : 'utf8');
  }
  return files;
}

async function tokenFor({ metadata, spec }: V1Pod): Promise<string> {
  const account = `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/${spec.serviceAccountName}`;
  const { status } = await call('POST', `${account}/token`, { spec: { expirationSeconds: TOKEN_SECONDS } });
  return status.token;
}

async function projectedFiles(pod: V1Pod, projection: V1VolumeProjection): Promise<Files> {
  const { serviceAccountToken, downwardAPI } = projection;
  if (serviceAccountToken) return { [serviceAccountToken.path]: await tokenFor(pod) };
  if (downwardAPI) return Object.fromEntries(downwardAPI.items.map((item) => [item.path, downwardValue(pod, item)]));
  const { object, items } = sourceOf(pod, projection);
  return filesIn(await get(object), items);
}

/** Each name is a link through `..data`, so that turning that one link changes all the files at once. */
function swapIn(folder: string, files: Files): void {
  const version = mkdtempSync(join(folder, '..version-'));
  chmodSync(version, 0o755);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(version, path)), { recursive: true });
    writeFileSync(join(version, path), content);
  }
  symlinkSync(basename(version), join(folder, '..data_tmp'));
  renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
  for (const path of Object.keys(files)) {
    const [name] = path.split('/');
    if (!existsSync(join(folder, name))) symlinkSync(join('..data', name), join(folder, name));
  }
}

async function mountProjected(folder: string, pod: V1Pod, projections: V1VolumeProjection[]): Promise<void> {
  const parts = await Promise.all(projections.map((projection) => projectedFiles(pod, projection)));
  swapIn(folder, Object.assign({}, ...parts));
}

async function mountAndFollow(folder: string, { object, items }: Source, signal: AbortSignal): Promise<void> {
  let written = 0;
  function write(current: Manifest): void {
    const version = Number(current.metadata.resourceVersion);
    if (version <= written) return;
    swapIn(folder, filesIn(current, items));
    written = version;
  }
  function follow(current: Manifest, isDeleted: boolean): void {
    const isWhole = !isDeleted && (items ?? []).every(({ key }) => current.data?.[key] !== undefined);
    if (isWhole) write(current);
  }
  write(await get(object));
  watch(`${dirname(pathOf(object))}?fieldSelector=metadata.name=${object.metadata.name}`, follow, signal);
}

/**
 * Resolves once all that the volume needs exists. A Secret's or ConfigMap's own volume then follows it until `signal`
 * aborts, and keeps its files while a key is missing. A projected volume never changes.
 */
export async function mountVolume(folder: string, pod: V1Pod, volume: V1Volume, signal: AbortSignal): Promise<void> {
  mkdirSync(folder, { recursive: true });
  if (volume.emptyDir) return chmodSync(folder, 0o777);
  await until(SOURCE_PATIENCE_MS, () => {
    if (signal.aborted) throw new Hopeless('the pod has ended');
    if (volume.projected) return mountProjected(folder, pod, volume.projected.sources);
    return mountAndFollow(folder, sourceOf(pod, volume), signal);
  });
}
