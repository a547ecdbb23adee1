import type { ConnectOptions } from '../../kubernetes/connect.ts';
import { connect } from '../../kubernetes/connect.ts';
import { FileFaults } from '../../sources/files/faults.ts';
import { UserError } from '../../support/errors.ts';
import type { AnswerFlags } from '../answer.ts';
import type { Inventory } from './inventory.ts';
import { type ClusterScope, readCluster } from './read-cluster.ts';
import { readFiles } from './read-files.ts';

/** Runs `use` while the cluster's Secrets and ConfigMaps can still be fetched. */
export async function onCluster<T>(
  flags: AnswerFlags,
  needs: Omit<ClusterScope, 'namespace'>,
  use: (cluster: Inventory) => Promise<T>,
): Promise<T> {
  const client = await connect(flags);
  try {
    return await use(await readCluster(client, { namespace: flags.watchNamespace || undefined, ...needs }));
  } finally {
    client.close();
  }
}

/** Throws if a cluster is named but only files are read, lest the user believe that the cluster was consulted. */
export function refuseClusterFlags({ kubeconfig, context, apiserverHost }: ConnectOptions, fix: string): void {
  if ((kubeconfig ?? context ?? apiserverHost) === undefined) return;
  throw new UserError(`A cluster is named, but only files would be read. ${fix}`);
}

/** Throws if any file has a fault. For answers that would mislead if part of a file were left out. */
export async function readSoundFiles(paths: readonly string[]): Promise<Inventory> {
  const files = await readFiles(paths);
  if (files.faults.length > 0) throw new FileFaults(files.faults);
  return files;
}
