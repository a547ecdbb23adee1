import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import type { KeyPair } from '../model/backend.ts';

// The few DER structures are written here because loading an X.509 library adds a quarter of a second to every start.

const DAY_MS = 24 * 60 * 60 * 1000;
/** As ingress-nginx's, which people search for when a browser shows it. */
const FAKE_NAME = 'Kubernetes Ingress Controller Fake Certificate';

const TAGS = { integer: 2, bits: 3, octets: 4, oid: 6, text: 12, utcTime: 23, time: 24, sequence: 48, set: 49 };
const [VERSION_TAG, EXTENSIONS_TAG, DNS_NAME_TAG] = [0xa0, 0xa3, 0x82];

function lengthOf({ length }: Buffer): number[] {
  if (length < 0x80) return [length];
  return length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([tag, ...lengthOf(content)]), content]);
}

const sequence = (...parts: Buffer[]): Buffer => der(TAGS.sequence, ...parts);
const oid = (hex: string): Buffer => der(TAGS.oid, Buffer.from(hex, 'hex'));

const VERSION_3 = der(VERSION_TAG, der(TAGS.integer, Buffer.of(2)));
const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const COMMON_NAME = oid('550403');
const SUBJECT_ALT_NAME = oid('551d11');

function daysFromNow(days: number): Buffer {
  const date = new Date(Date.now() + days * DAY_MS);
  const digits = date.toISOString().replace(/[-:T]|\.\d+/g, '');
  const hasShortYear = date.getUTCFullYear() < 2050;
  return hasShortYear ? der(TAGS.utcTime, Buffer.from(digits.slice(2))) : der(TAGS.time, Buffer.from(digits));
}

/** A new P-256 certificate that nobody trusts. By default, the one for hosts that have none. */
export function createSelfSigned(dnsName = 'ingress.local', commonName = FAKE_NAME): KeyPair {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const name = sequence(der(TAGS.set, sequence(COMMON_NAME, der(TAGS.text, Buffer.from(commonName)))));
  const altNames = sequence(der(DNS_NAME_TAG, Buffer.from(dnsName)));
  const signed = sequence(
    VERSION_3,
    der(TAGS.integer, Buffer.of(1), randomBytes(15)),
    ECDSA_WITH_SHA256,
    name,
    // Envoy keeps the first one that it gets for as long as it runs.
    sequence(daysFromNow(-1), daysFromNow(3650)),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(EXTENSIONS_TAG, sequence(sequence(SUBJECT_ALT_NAME, der(TAGS.octets, altNames)))),
  );
  const signature = der(TAGS.bits, Buffer.of(0), sign('sha256', signed, privateKey));
  return {
    chain: new X509Certificate(sequence(signed, ECDSA_WITH_SHA256, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
