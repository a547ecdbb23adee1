import { execFileSync } from 'node:child_process';
import { KeyObject, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './scratch.ts';

export interface Certificate {
  cert: string;
  key: string;
  certFile: string;
  keyFile: string;
  fingerprint: string;
}

export interface Signing {
  issuer: string;
  /** Such as `/O=Shop/CN=ada`. */
  subject: string;
  names?: string[];
}

const NEW_KEY = ['-nodes', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1'];
const made = new Map<string, Certificate>();
let serial = 0;

function create(subject: string, names: string[], options: string[] = []): Certificate {
  const base = join(scratch, `cert-${serial++}`);
  const certFile = `${base}.crt`;
  const keyFile = `${base}.key`;
  const args = ['req', '-x509', '-days', '2', ...NEW_KEY, '-subj', subject, '-out', certFile, '-keyout', keyFile];
  if (names.length > 0) args.push('-addext', `subjectAltName=${names.map((name) => `DNS:${name}`).join(',')}`);
  execFileSync('openssl', [...args, ...options], { stdio: 'pipe' });
  const cert = readFileSync(certFile, 'utf8');
  const key = readFileSync(keyFile, 'utf8');
  return { cert, key, certFile, keyFile, fingerprint: new X509Certificate(cert).fingerprint256 };
}

function createOnce(subject: string, names: string[], options: string[] = []): Certificate {
  const id = JSON.stringify([subject, names, options]);
  const certificate = made.get(id) ?? create(subject, names, options);
  made.set(id, certificate);
  return certificate;
}

/** A new certificate at each call. */
export function selfSigned(names: string[]): Certificate {
  return create(`/CN=${names[0]?.slice(0, 60)}`, names);
}

/** A self-signed certificate whose validity begins and ends so many days from now, which openssl cannot make. */
export async function dated(names: string[], fromDay: number, toDay: number): Promise<{ cert: string; key: string }> {
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await crypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const inDays = (days: number): Date => new Date(Date.now() + days * 24 * 60 * 60 * 1000);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=${names[0]}`,
    notBefore: inDays(fromDay),
    notAfter: inDays(toDay),
    signingAlgorithm: algorithm,
    keys,
    extensions: [new x509.SubjectAlternativeNameExtension(names.map((value) => ({ type: 'dns', value })))],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { cert: `${certificate.toString('pem')}\n`, key: key.toString() };
}

/** With these extensions, as openssl spells them, and so without a SAN unless one is among them. */
export function selfSignedWith(commonName: string, extensions: string[]): Certificate {
  return create(
    `/CN=${commonName}`,
    [],
    extensions.flatMap((extension) => ['-addext', extension]),
  );
}

/** The certificate authority of that name, the same one throughout a run. */
export function authority(name: string): Certificate {
  return createOnce(`/CN=${name}`, []);
}

/** A certificate signed by the authority `issuer`, the same one throughout a run. */
export function signed({ issuer, subject, names = [] }: Signing): Certificate {
  const { certFile, keyFile } = authority(issuer);
  return createOnce(subject, names, ['-CA', certFile, '-CAkey', keyFile, '-addext', 'basicConstraints=CA:FALSE']);
}

/** What every echo pod that speaks TLS presents. */
export function podCertificate(): Certificate {
  return signed({ issuer: 'pods', subject: '/CN=pod.test', names: ['pod.test'] });
}
