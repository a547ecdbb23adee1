import { fleetUri } from '../xds/identity.ts';
import 'reflect-metadata';
import { createPrivateKey, KeyObject, randomBytes, type webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import type { Generation } from './generations.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** Nodes' clocks differ. */
const BACKDATED_MS = 60 * 60 * 1000;
const ENVOY_SUBJECT = 'CN=Portico Envoy';

const newKeys = (): Promise<webcrypto.CryptoKeyPair> => crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
const pemOf = (certificate: x509.X509Certificate): string => `${certificate.toString('pem')}\n`;

const keyPemOf = (key: webcrypto.CryptoKey): string =>
  KeyObject.from(key).export({ type: 'pkcs8', format: 'pem' }).toString();

interface Signer {
  authority: x509.X509Certificate;
  key: webcrypto.CryptoKey;
}

/** The certificate lasts as long as its authority. */
async function sign(
  { authority, key }: Signer,
  subject: string,
  usage: string,
  names: x509.JsonGeneralName[],
): Promise<Generation['server']> {
  const { publicKey, privateKey } = await newKeys();
  const certificate = await x509.X509CertificateGenerator.create({
    notBefore: authority.notBefore,
    notAfter: authority.notAfter,
    signingAlgorithm: ALGORITHM,
    subject,
    issuer: authority.subject,
    publicKey,
    signingKey: key,
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([usage]),
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ],
  });
  return { cert: pemOf(certificate), key: keyPemOf(privateKey) };
}

export async function issueGeneration(names: string[], issued: number, lifetimeMs: number): Promise<Generation> {
  const expires = issued + lifetimeMs;
  const keys = await newKeys();
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    notBefore: new Date(issued - BACKDATED_MS),
    notAfter: new Date(expires),
    signingAlgorithm: ALGORITHM,
    // Verifiers find an issuer by its name, so the authorities in one bundle need different ones.
    name: `CN=Portico authority ${randomBytes(8).toString('hex')}`,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  const signer = { authority, key: keys.privateKey };
  const serverNames = names.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value }));
  return {
    issued,
    expires,
    names,
    authority: pemOf(authority),
    server: await sign(signer, 'CN=Portico controller', x509.ExtendedKeyUsage.serverAuth, serverNames),
    client: await sign(signer, ENVOY_SUBJECT, x509.ExtendedKeyUsage.clientAuth, []),
    authorityKey: keyPemOf(keys.privateKey),
  };
}

/** A client certificate with which an Envoy gets this fleet's resources, and no other's. The authority is given as PEM. */
export async function issueForFleet(
  fleet: string,
  authority: string,
  authorityKey: string,
): Promise<Generation['client']> {
  const pkcs8 = createPrivateKey(authorityKey).export({ type: 'pkcs8', format: 'der' });
  const key = await crypto.subtle.importKey('pkcs8', pkcs8, ALGORITHM, false, ['sign']);
  const signer = { authority: new x509.X509Certificate(authority), key };
  return sign(signer, ENVOY_SUBJECT, x509.ExtendedKeyUsage.clientAuth, [{ type: 'url', value: fleetUri(fleet) }]);
}
