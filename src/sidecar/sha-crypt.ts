import { createHash } from 'node:crypto';

// The $5$ and $6$ schemes of crypt(3). The unixcrypt package is wrong for a password whose length is a multiple of
// the digest's, and takes text rather than bytes.

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const DEFAULT_ROUNDS = 5000;

type Algorithm = 'sha256' | 'sha512';

/** The hash of `password` under the algorithm, rounds and salt of the well-formed `hash`. */
export function shaCrypt(password: Buffer, hash: string): string {
  const settings = hash.split('$').slice(0, -1);
  const algorithm = settings[1] === '5' ? 'sha256' : 'sha512';
  const rounds = settings.length === 4 ? Number(settings[2]?.slice('rounds='.length)) : DEFAULT_ROUNDS;
  const salt = Buffer.from(settings.at(-1) ?? '');
  return [...settings, encode(algorithm, stretch(algorithm, password, salt, rounds))].join('$');
}

function stretch(algorithm: Algorithm, password: Buffer, salt: Buffer, rounds: number): Buffer {
  const digestOf = (parts: Buffer[]): Buffer => createHash(algorithm).update(Buffer.concat(parts)).digest();

  const alternate = digestOf([password, salt, password]);
  const opening = [password, salt, Buffer.alloc(password.length, alternate)];
  for (let bits = password.length; bits > 0; bits >>= 1) opening.push(bits & 1 ? alternate : password);
  let digest = digestOf(opening);

  const passwordBytes = Buffer.alloc(password.length, digestOf(Array(password.length).fill(password)));
  const saltBytes = Buffer.alloc(salt.length, digestOf(Array(16 + digest.readUInt8(0)).fill(salt)));
  for (let round = 0; round < rounds; round++) {
    const parts = [round % 2 ? passwordBytes : digest];
    if (round % 3) parts.push(saltBytes);
    if (round % 7) parts.push(passwordBytes);
    parts.push(round % 2 ? digest : passwordBytes);
    digest = digestOf(parts);
  }
  return digest;
}

/** Each group takes a byte from each third of the digest, in an order that rotates. The bytes left over come last. */
function encode(algorithm: Algorithm, digest: Buffer): string {
  const third = Math.floor(digest.length / 3);
  const rotation = algorithm === 'sha256' ? 2 : 1;
  let text = '';
  for (let group = 0; group < third; group++) {
    const byte = (place: number): number => digest.readUInt8(group + third * ((place + group * rotation) % 3));
    text += digits((byte(0) << 16) | (byte(1) << 8) | byte(2), 4);
  }
  const leftOver = digest.length - third * 3;
  return text + digits(digest.readUIntLE(third * 3, leftOver), leftOver + 1);
}

function digits(value: number, count: number): string {
  return Array.from({ length: count }, (_, place) => ALPHABET[(value >> (6 * place)) & 63]).join('');
}
