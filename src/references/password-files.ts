import type { PasswordFile } from '../model/access.ts';
import type { Secret } from '../objects/types.ts';
import { shortHash } from '../support/hash.ts';
import { isSupportedHash } from '../support/password-hashes.ts';

/** The most that Kubernetes allows in a Secret, applied to files too. */
const MAX_BYTES = 1024 * 1024;
const MAX_USERS = 50_000;

export type PasswordFormat = 'auth-file' | 'auth-map';

export type ReadPasswords =
  | { file: PasswordFile; unusable: number }
  /** `fault` completes "the Secret, which ...". */
  | { fault: string; fix: string };

type User = [name: string, hash: string];

/** The key in `References.passwordFiles`, and the id of the resulting file. */
export function passwordFileKey(secret: string, format: PasswordFormat): string {
  return `${secret} ${format}`;
}

function usersOfMap(data: Secret['data']): User[] {
  return Object.keys(data)
    .sort()
    .map((name) => [name, data[name]?.trim().split('\n')[0] ?? '']);
}

function usersOfFile(text: string): User[] {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter((line) => /^[^#:][^:]*:/.test(line)).map((line) => line.split(':', 2) as User);
}

/** Reads a Secret once for all the routes that use it. `secretAt` looks it up. */
export function readPasswords(key: string, secretAt: (key: string) => Secret | undefined): ReadPasswords | undefined {
  const [secretKey = '', format] = key.split(' ');
  const secret = secretAt(secretKey);
  if (!secret) return undefined;
  const { data, uid } = secret;
  if (format === 'auth-file' && data.auth === undefined) {
    const fix = 'Store the htpasswd file under that key, or set auth-secret-type to auth-map.';
    return { fault: 'has no key "auth"', fix };
  }
  const tooLarge = {
    fault: `holds more than ${MAX_USERS} users or ${MAX_BYTES / 1024} KiB`,
    fix: 'Remove some users, or check them with auth-url.',
  };
  const texts = format === 'auth-file' ? [data.auth ?? ''] : Object.values(data);
  if (texts.reduce((sum, text) => sum + text.length, 0) > MAX_BYTES) return tooLarge;
  const users = format === 'auth-file' ? usersOfFile(data.auth ?? '') : usersOfMap(data);
  if (users.length > MAX_USERS) return tooLarge;

  const usable = users.filter(([, hash]) => isSupportedHash(hash));
  const lines = usable.map(([name, hash]) => `${name}:${hash}\n`).join('');
  // Envoy shows the version. Without the uid in it, guesses of an unsalted password could be tried against it.
  return { file: { id: key, version: shortHash(`${uid}\n${lines}`), lines }, unusable: users.length - usable.length };
}
