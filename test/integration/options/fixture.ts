// For the annotations and settings that only a client or a server of the test's own can observe.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type net from 'node:net';
import { join } from 'node:path';
import type { Manifest } from '../../rig/api.ts';
import { authority } from '../../rig/certificates.ts';
import { FilePortico } from '../../rig/files.ts';
import { LOOPBACK } from '../../rig/loopback.ts';
import { endpointSliceObject, ingressObject, type ShortIngress, serviceObject } from '../../rig/objects.ts';
import { scratch } from '../../rig/scratch.ts';

/** Listens on loopback, and returns a Service for it. The server ends with the test file. */
export async function serviceFor(name: string, ...servers: net.Server[]): Promise<Manifest[]> {
  const service = { namespace: 'default', name, portName: 'http', port: 80, targetPort: 80 };
  const slices = servers.map(async (server, at) => {
    const slice = endpointSliceObject({ ...service, targetPort: await listen(server) }, [LOOPBACK]);
    return { ...slice, metadata: { ...slice.metadata, name: `${name}-${at}` } };
  });
  return [serviceObject(service), ...(await Promise.all(slices))];
}

export async function listen(server: net.Server): Promise<number> {
  server.on('connection', (socket) => socket.on('error', () => {}));
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/** An Ingress for the host `NAME.test`. */
export function site(
  name: string,
  service: string,
  annotations: ShortIngress['annotations'] = {},
  tls?: string,
): Manifest {
  return ingressObject({ name, host: `${name}.test`, service, annotations, tls });
}

export function settings(data: Record<string, string>): Manifest {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data };
}

export function start(objects: Manifest[], flags: string[] = []): Promise<FilePortico> {
  return FilePortico.start({ 'objects.yaml': objects }, ['--configmap=default/settings', ...flags]);
}

/** A certificate for `pod.test`, with that many intermediate CAs between it and the authority `root`. */
export function chained(intermediates: number): { cert: string; key: string } {
  let issuer: { certFile: string; keyFile: string } = authority('root');
  let cert = '';
  for (let level = intermediates; level >= 0; level--) {
    const base = join(scratch, `chain-${intermediates}-${level}`);
    const own = { certFile: `${base}.crt`, keyFile: `${base}.key` };
    const subject = ['-subj', `/CN=level-${level}`, '-addext', `basicConstraints=CA:${level > 0}`];
    const key = ['-nodes', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-keyout', own.keyFile];
    const signing = ['-CA', issuer.certFile, '-CAkey', issuer.keyFile, '-addext', 'subjectAltName=DNS:pod.test'];
    execFileSync('openssl', ['req', '-x509', ...subject, ...key, ...signing, '-out', own.certFile], { stdio: 'pipe' });
    cert = readFileSync(own.certFile, 'utf8') + cert;
    issuer = own;
  }
  return { cert, key: readFileSync(issuer.keyFile, 'utf8') };
}
