import { resolve } from 'node:path';
import type { Cluster, User } from '@kubernetes/client-node';
import { UserError } from '../../support/errors.ts';
import { type ClusterFields, type KubeconfigFile, readKubeconfigFile, type UserFields } from './file.ts';

/** The cluster and the user of one context, as KubeConfig has them and as they were written. Paths are absolute. */
export interface KubeContext {
  cluster: Cluster;
  clusterFields: ClusterFields;
  user: User;
  userFields: UserFields;
}

type EntryKind = 'context' | 'cluster' | 'user';

const ANONYMOUS = { user: { name: 'anonymous' }, userFields: {} };

/** Merges the files as kubectl does, and KubeConfig does not: the first to define a name, or the current context, wins. */
export function readContext(paths: readonly string[], contextName?: string): KubeContext {
  const files = paths.map(readKubeconfigFile);
  const fault = (message: string): UserError => new UserError(`${paths.join(', ')}: ${message}`);

  function fileDefining(kind: EntryKind, name: string): KubeconfigFile {
    const file = files.find((candidate) => namesIn(candidate, kind).includes(name));
    if (file) return file;
    const known = files.flatMap((other) => namesIn(other, kind));
    const fix = known.length === 0 ? 'Add it.' : `Add it, or use one of: ${known.join(', ')}.`;
    throw fault(`there is no ${kind} "${name}". ${fix}`);
  }

  const name = contextName || files.map(({ config }) => config.getCurrentContext()).find(Boolean);
  if (!name) throw fault('no current-context is set. Choose one with "kubectl config use-context".');
  const context = fileDefining('context', name).config.getContextObject(name);
  if (!context) throw fault(`context "${name}" names no cluster. Add one.`);

  const { config, fields } = fileDefining('cluster', context.cluster);
  const cluster = config.getCluster(context.cluster);
  if (!cluster) throw fault(`cluster "${context.cluster}" has no server. Add the API server's URL.`);
  const clusterFields = fields.clusters?.find((entry) => entry.name === cluster.name)?.cluster ?? {};

  // No credentials are sent in the clear, as to `kubectl proxy`, so the user need not exist.
  const isAnonymous = !context.user || cluster.server.startsWith('http:');
  const user = isAnonymous ? ANONYMOUS : userIn(fileDefining('user', context.user), context.user);
  return { cluster, clusterFields, ...user };
}

function namesIn({ fields }: KubeconfigFile, kind: EntryKind): string[] {
  return (fields[`${kind}s`] ?? []).flatMap(({ name }) => name ?? []);
}

function userIn({ folder, config, fields }: KubeconfigFile, name: string): Pick<KubeContext, 'user' | 'userFields'> {
  const userFields = { ...fields.users?.find((entry) => entry.name === name)?.user };
  const { tokenFile, exec } = userFields;
  if (tokenFile) userFields.tokenFile = resolve(folder, tokenFile);
  // A bare command is looked up in PATH.
  if (exec && /[/\\]/.test(exec.command)) userFields.exec = { ...exec, command: resolve(folder, exec.command) };
  return { user: config.getUser(name) ?? { name }, userFields };
}
