// JSON Web Key Sets. Each is written afresh, since Envoy refuses a whole host for a set that it cannot read.
import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { MAX_JWKS_LENGTH } from '../objects/route-policy/identity.ts';
import { isMapping } from '../objects/schemas/validate.ts';
import { tooLong, ValueError } from './value-error.ts';

const MAX_KEYS = 16;
const RSA_BITS = { min: 2048, max: 8192 };
const FIX = 'Store {"keys": [...]}, with public RSA, EC or Ed25519 keys.';

/** By a key's curve, or else its type. */
const ALGORITHMS = new Map([
  ['RSA', ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512']],
  ['P-256', ['ES256']],
  ['P-384', ['ES384']],
  ['P-521', ['ES512']],
  ['Ed25519', ['EdDSA']],
]);

function keysIn(text: string): unknown[] {
  if (text.length > MAX_JWKS_LENGTH) throw tooLong(`has a key set of more than ${MAX_JWKS_LENGTH} characters`);
  try {
    const { keys } = JSON.parse(text);
    if (Array.isArray(keys)) return keys;
  } catch {
    // The parser's own message would quote the text.
  }
  throw new ValueError('has no key set in JSON', FIX);
}

function checkRsa({ asymmetricKeyDetails }: KeyObject, place: string): void {
  const { modulusLength = 0, publicExponent } = asymmetricKeyDetails ?? {};
  if (modulusLength >= RSA_BITS.min && modulusLength <= RSA_BITS.max && publicExponent === 65_537n) return;
  const fix = `Use ${RSA_BITS.min} to ${RSA_BITS.max} bits, and the exponent 65537.`;
  throw new ValueError(`has an unfit RSA key as ${place}`, fix);
}

/** Without any private part. */
function publicKeyOf(written: unknown, place: string): JsonWebKey {
  const { kty, kid, alg } = isMapping(written) ? written : {};
  if (kty === 'oct') {
    const fix = "Have the issuer sign with a key pair: a shared secret would show on the proxy's admin page.";
    throw new ValueError(`has a shared secret as ${place}`, fix);
  }
  let parsed: KeyObject;
  try {
    parsed = createPublicKey({ key: written as JsonWebKey, format: 'jwk' });
  } catch {
    throw new ValueError(`has a damaged key as ${place}`, FIX);
  }
  if (kty === 'RSA') checkRsa(parsed, place);
  const key = parsed.export({ format: 'jwk' });
  const algorithms = ALGORITHMS.get(key.crv ?? 'RSA');
  if (!algorithms || (alg !== undefined && !algorithms.some((name) => name === alg))) {
    throw new ValueError(`has a key with an unknown curve or an unfit alg as ${place}`, FIX);
  }
  if (kid !== undefined && (typeof kid !== 'string' || !kid.isWellFormed())) {
    throw new ValueError(`has a key whose kid is no text as ${place}`, FIX);
  }
  return { ...key, kid, alg };
}

/** Its keys for signatures, as a key set in JSON. Throws a `ValueError`. */
export function readKeySet(text: string): string {
  const all = keysIn(text);
  if (all.length > MAX_KEYS) throw tooLong(`has more than ${MAX_KEYS} keys`);
  const keys = all.flatMap((key, at) => (isMapping(key) && key.use === 'enc' ? [] : publicKeyOf(key, `keys[${at}]`)));
  if (keys.length === 0) throw new ValueError('has no key for signatures', FIX);
  return JSON.stringify({ keys });
}
