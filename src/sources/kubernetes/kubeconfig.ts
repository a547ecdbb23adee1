import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf, UserError } from '../../support/errors.ts';

export interface ClusterEntry {
  server: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  as?: string;
  'as-groups'?: string[];
  exec?: { command?: string };
  'auth-provider'?: object;
}

/** A cluster and the user to act as, with absolute paths. */
export interface Access {
  cluster: ClusterEntry;
  user: UserEntry;
}

type Fields = Record<string, unknown>;
type EntryKind = 'context' | 'cluster' | 'user';

interface Kubeconfig {
  path: string;
  content: Fields;
}

const MAX_BYTES = 16 * 1024 * 1024;
const PATH_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];
const TEXT_FIELDS = [
  ...PATH_FIELDS,
  ...['server', 'certificate-authority-data', 'tls-server-name', 'proxy-url'],
  ...['token', 'username', 'password', 'client-certificate-data', 'client-key-data', 'as'],
];

/** Merges the files as kubectl does: the first to define a name, or the current context, wins. */
export async function readKubeconfigs(paths: readonly string[], contextName?: string): Promise<Access> {
  const files = await Promise.all(paths.map(readKubeconfig));
  const name = contextName || files.map(({ content }) => content['current-context']).find(Boolean);
  if (!name) {
    throw new UserError(
      `${paths.join(', ')}: no current-context is set. Choose one with "kubectl config use-context".`,
    );
  }
  const context = findEntry(files, 'context', name);
  const cluster = findEntry(files, 'cluster', context.cluster);
  if (!cluster.server) {
    throw new UserError(`${paths.join(', ')}: cluster "${context.cluster}" has no server. Add the API server's URL.`);
  }
  const user = context.user ? findEntry(files, 'user', context.user) : {};
  return { cluster: cluster as unknown as ClusterEntry, user };
}

async function readKubeconfig(path: string): Promise<Kubeconfig> {
  let bytes: Buffer;
  try {
    if ((await stat(path)).size > MAX_BYTES) throw new Error('it is larger than 16 MiB');
    bytes = await readFile(path);
  } catch (error) {
    throw new UserError(`Cannot read the kubeconfig ${path}: ${messageOf(error)}. Check the path and its permissions.`);
  }
  const content = (await parse(decode(bytes), path)) ?? {};
  if (!isFields(content)) throw new UserError(`${path} is not a kubeconfig. Give the file that kubectl uses.`);
  return { path, content };
}

/** PowerShell's `>` writes UTF-16. The decoder drops a byte-order mark. */
function decode(bytes: Buffer): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

async function parse(text: string, path: string): Promise<unknown> {
  const { parseAllDocuments } = await import('yaml');
  for (const document of parseAllDocuments(text, { merge: true, uniqueKeys: false })) {
    const [error] = document.errors;
    // The parser's own message quotes the line, which may hold a token.
    if (error)
      throw new UserError(`${path}:${error.linePos?.[0].line}: not valid YAML (${error.code}). Mend the line.`);
    try {
      const content: unknown = document.toJS();
      if (content !== null) return content;
    } catch {
      throw new UserError(`${path}: a YAML alias has no anchor or expands too far. Write its value out.`);
    }
  }
  return undefined;
}

function findEntry(files: readonly Kubeconfig[], kind: EntryKind, name: unknown): Fields {
  const known: unknown[] = [];
  for (const { path, content } of files) {
    const entries = content[`${kind}s`] ?? [];
    if (!Array.isArray(entries)) throw new UserError(`${path}: ${kind}s must be a list. Start each entry with "- ".`);
    for (const entry of entries.filter(isFields)) {
      if (String(entry.name) === String(name)) return normalise(entry[kind], path, `${kind} "${name}"`);
      known.push(entry.name);
    }
  }
  const fix = known.length === 0 ? 'Add it.' : `Add it, or use one of: ${known.join(', ')}.`;
  throw new UserError(`${files.map(({ path }) => path).join(', ')}: there is no ${kind} "${name ?? ''}". ${fix}`);
}

/** Checks the entry's types, and resolves its paths against the folder of its file. */
function normalise(entry: unknown, path: string, label: string): Fields {
  const fields = isFields(entry) ? { ...entry } : {};
  for (const field of TEXT_FIELDS) {
    const value = fields[field] ?? '';
    if (typeof value !== 'string') throw new UserError(`${path}: ${label}: ${field} must be text. Put it in quotes.`);
    if (value && PATH_FIELDS.includes(field)) fields[field] = resolve(dirname(path), value);
  }
  const { exec } = fields;
  // A bare command is looked up in PATH.
  if (isFields(exec) && typeof exec.command === 'string' && exec.command.includes('/')) {
    fields.exec = { ...exec, command: resolve(dirname(path), exec.command) };
  }
  return fields;
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
