import { dirname, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import * as z from 'zod';
import { type FieldFault, validate } from '../../objects/schemas/validate.ts';
import { UserError } from '../../support/errors.ts';
import { asTextFault, readFileText } from '../../support/text-files.ts';
import { firstDocument } from './yaml.ts';

// client-node's KubeConfig reads the file. It drops some fields that kubectl obeys, and checks no types, so the schema
// below names those fields and the ones that must be text.

const text = z.string().nullish();
const texts = z.array(z.string()).nullish();
const name = z.union([z.string(), z.number().transform(String)]).nullish();

const execSchema = z.object({
  apiVersion: text,
  command: z.string(),
  args: texts,
  env: z.array(z.object({ name: z.string(), value: text })).nullish(),
  installHint: text,
  provideClusterInfo: z.boolean().nullish(),
  interactiveMode: z.enum(['Never', 'IfAvailable', 'Always', '']).nullish(),
});

const userSchema = z.looseObject({
  token: text,
  tokenFile: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': z.record(z.string(), z.array(z.string())).nullish(),
  exec: execSchema.nullish(),
});

const clusterSchema = z.looseObject({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'tls-server-name': text,
  'proxy-url': text,
  extensions: z.array(z.object({ name, extension: z.unknown() })).nullish(),
});

const fileSchema = z.object({
  'current-context': name,
  contexts: z.array(z.object({ name, context: z.object({ cluster: name, user: name }).nullish() })).nullish(),
  clusters: z.array(z.object({ name, cluster: clusterSchema.nullish() })).nullish(),
  users: z.array(z.object({ name, user: userSchema.nullish() })).nullish(),
});

export type ExecConfig = z.infer<typeof execSchema>;
export type UserFields = z.infer<typeof userSchema>;
export type ClusterFields = z.infer<typeof clusterSchema>;

export interface KubeconfigFile {
  /** What the file's relative paths start from. */
  folder: string;
  config: KubeConfig;
  /** The file as it was written, for what `config` lacks. */
  fields: z.infer<typeof fileSchema>;
}

export function readKubeconfigFile(path: string): KubeconfigFile {
  const faults: FieldFault[] = [];
  const fields = validate(fileSchema, firstDocument(path, readText(path)) ?? {}, [], faults);
  if (!fields) {
    const [fault] = faults;
    if (!fault?.path.length) throw new UserError(`${path} is not a kubeconfig. Give the file that kubectl uses.`);
    throw new UserError(`${path}: ${fault.message}`);
  }
  const folder = resolve(dirname(path));
  const config = new KubeConfig();
  // Like kubectl, mind an incomplete entry only if it is used.
  config.loadFromString(JSON.stringify(fields), { onInvalidEntry: 'filter' });
  config.makePathsAbsolute(folder);
  return { folder, config, fields };
}

function readText(path: string): string {
  try {
    return readFileText(path);
  } catch (error) {
    const { line, message } = asTextFault(error);
    throw new UserError(`Cannot read the kubeconfig ${path}: ${line > 0 ? `line ${line}` : 'it'} ${message}`);
  }
}
