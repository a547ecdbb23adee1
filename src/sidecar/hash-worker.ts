import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import { hashSync as bcrypt } from 'bcryptjs';
import { hashScheme } from '../support/password-hashes.ts';
import { sameSecret } from './quick-hashes.ts';
import { shaCrypt } from './sha-crypt.ts';

// The entry point of the thread that computes slow hashes.

export interface HashRequest {
  hash: string;
  password: Uint8Array;
}

// One of these has no types, and the other's do not match its CommonJS export.
const require = createRequire(import.meta.url);
const md5Crypt: (password: string, hash: string) => string = require('apache-md5');
const desCrypt: (password: number[], salt: string) => string = require('unix-crypt-td-js');

const BCRYPT_SETTINGS_LENGTH = 29;

/** Like nginx, this hashes the bytes that the client sent, whatever their encoding. */
function rehash(password: Buffer, hash: string): string | undefined {
  switch (hashScheme(hash)) {
    case 'md5-crypt':
      return md5Crypt(password.toString('latin1'), hash);
    case 'sha256-crypt':
    case 'sha512-crypt':
      return shaCrypt(password, hash);
    case 'des-crypt':
      return desCrypt([...password], hash.slice(0, 2));
    case 'bcrypt':
      // bcryptjs takes only text, and decoding other bytes would make different passwords equal.
      return isUtf8(password) ? bcrypt(password.toString(), hash.slice(0, BCRYPT_SETTINGS_LENGTH)) : undefined;
    default:
      return undefined;
  }
}

parentPort?.on('message', ({ hash, password }: HashRequest) => {
  const computed = rehash(Buffer.from(password), hash);
  parentPort?.postMessage(computed !== undefined && sameSecret(computed, hash));
});
