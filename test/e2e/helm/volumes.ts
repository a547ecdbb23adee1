// A pod's volumes, as folders that change the way the kubelet changes them.
import { copyFileSync, existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { API_SERVER, call, get } from '../../rig/api.ts';
import { until } from '../../rig/wait.ts';

const SYNC_MS = 300;

interface SecretVolume {
  secretName: string;
  items: { key: string; path: string }[];
}

/** Resolves once the Secret has every item, and from then on swaps the folder's contents when it changes. */
export async function mountSecret(
  folder: string,
  namespace: string,
  { secretName, items }: SecretVolume,
): Promise<void> {
  async function sync(): Promise<void> {
    const { metadata, data } = await get({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace, name: secretName },
    });
    const version = `..${metadata.resourceVersion}`;
    if (existsSync(join(folder, version))) return;
    if (!items.every(({ key }) => data?.[key])) throw new Error(`the Secret ${secretName} has not been filled`);
    mkdirSync(join(folder, version));
    for (const { key, path } of items) writeFileSync(join(folder, version, path), atob(data[key]));
    symlinkSync(version, join(folder, '..data_tmp'));
    renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
  }
  async function follow(): Promise<void> {
    // The files stay as they are while the API server is away.
    await sync().catch(() => {});
    setTimeout(follow, SYNC_MS);
  }
  await until(60_000, sync);
  for (const { path } of items) symlinkSync(join('..data', path), join(folder, path));
  void follow();
}

/** It does not follow changes. */
export async function mountConfigMap(folder: string, namespace: string, name: string): Promise<void> {
  const { data } = await get({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name } });
  for (const [key, text] of Object.entries<string>(data)) writeFileSync(join(folder, key), text);
}

export async function mountToken(folder: string, namespace: string, account: string): Promise<void> {
  const request = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: {} };
  const { status } = await call('POST', `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`, request);
  writeFileSync(join(folder, 'token'), status.token);
  writeFileSync(join(folder, 'namespace'), namespace);
  copyFileSync(API_SERVER.caFile, join(folder, 'ca.crt'));
}
