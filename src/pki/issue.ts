import 'reflect-metadata';
import { KeyObject, randomBytes, type webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import type { Generation } from './generations.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** Nodes' clocks differ. */
const BACKDATED_MS = 60 * 60 * 1000;

const newKeys = (): Promise<webcrypto.CryptoKeyPair> => crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
const pemOf = (certificate: x509.X509Certificate): string => `${certificate.toString('pem')}\n`;

export async function issueGeneration(names: string[], issued: number, lifetimeMs: number): Promise<Generation> {
  const expires = issued + lifetimeMs;
  const common = {
    notBefore: new Date(issued - BACKDATED_MS),
    notAfter: new Date(expires),
    signingAlgorithm: ALGORITHM,
  };
  const authorityKeys = await newKeys();
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    // Verifiers find an issuer by its name, so the authorities in one bundle need different ones.
    name: `CN=Portico authority ${randomBytes(8).toString('hex')}`,
    keys: authorityKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });

  async function sign(subject: string, usage: string, ...extensions: x509.Extension[]): Promise<Generation['server']> {
    const { publicKey, privateKey } = await newKeys();
    const certificate = await x509.X509CertificateGenerator.create({
      ...common,
      subject,
      issuer: authority.subject,
      publicKey,
      signingKey: authorityKeys.privateKey,
      extensions: [
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([usage]),
        ...extensions,
      ],
    });
    const key = KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' });
    return { cert: pemOf(certificate), key: key.toString() };
  }

  const alternativeNames = new x509.SubjectAlternativeNameExtension(
    names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
  );
  return {
    issued,
    expires,
    names,
    authority: pemOf(authority),
    server: await sign('CN=Portico controller', x509.ExtendedKeyUsage.serverAuth, alternativeNames),
    client: await sign('CN=Portico Envoy', x509.ExtendedKeyUsage.clientAuth),
  };
}
