import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createSelfSigned } from '../pki/self-signed.ts';
import { freePort } from '../support/free-ports.ts';
import { type Lifetime, runUntilStopped } from '../support/lifetime.ts';
import { createLogger } from '../support/log.ts';
import { inPackage } from '../support/package-files.ts';
import type { DemoFlags, UpFlags } from './flags.ts';
import { UP_PORTS } from './flags.ts';
import { temporaryFolder } from './temporary-folder.ts';
import { type Addresses, startLocally } from './up.ts';

const EXAMPLE = inPackage('examples/shop.yaml');
const HOST = 'shop.example.com';
/** The example's Services, by the ports that it gives them. */
const SERVICES = { 9001: 'web', 9002: 'api', 9003: 'api-next' };

async function startBackend(name: string, lifetime: Lifetime): Promise<number> {
  const server = createServer((request, response) => {
    response.setHeader('content-type', 'text/plain');
    response.end(`${name} answers ${request.method} ${request.url}\n`);
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  lifetime.defer(() => server.close());
  return (server.address() as AddressInfo).port;
}

async function writeFiles(folder: string, lifetime: Lifetime): Promise<void> {
  const ports = new Map<string, number>();
  for (const [port, name] of Object.entries(SERVICES)) ports.set(port, await startBackend(name, lifetime));
  const manifests = readFileSync(EXAMPLE, 'utf8')
    .replace('# secretName:', 'secretName:')
    .replace(/(?<=port: )\d+/g, (port) => String(ports.get(port) ?? port));
  writeFileSync(join(folder, 'shop.yaml'), manifests);

  const { chain, key } = createSelfSigned(HOST, HOST);
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'shop-tls', namespace: 'retail' },
    type: 'kubernetes.io/tls',
    stringData: { 'tls.crt': chain, 'tls.key': key },
  };
  writeFileSync(join(folder, 'shop-tls.json'), JSON.stringify(secret, null, 2));
  writeFileSync(join(folder, 'shop.crt'), chain);
}

function instructions(folder: string, { httpPort, httpsPort }: UpFlags, { admin, page }: Addresses): string {
  const curl = `curl -s -H 'Host: ${HOST}' http://127.0.0.1:${httpPort}`;
  const trusting = `--cacert '${join(folder, 'shop.crt')}' --resolve ${HOST}:${httpsPort}:127.0.0.1`;
  return `
Portico is serving ${HOST}. In another terminal, try:

  ${curl}/
  for i in $(seq 100); do ${curl}/api; done | sort | uniq -c
  curl -s ${trusting} https://${HOST}:${httpsPort}/

Then change canary-weight in this file, save it, and run the second line again:

  ${join(folder, 'shop.yaml')}

The web page is ${page}, and Envoy's admin page is ${admin}.
Ctrl-C stops the demo and removes its files.

`;
}

export async function runDemo(given: DemoFlags, defaults: UpFlags): Promise<void> {
  const log = await createLogger(given.logLevel);
  await runUntilStopped(log, async (lifetime) => {
    const folder = temporaryFolder(tmpdir(), 'portico-demo-');
    await writeFiles(folder, lifetime);
    const flags: UpFlags = {
      ...defaults,
      ...given,
      httpPort: given.httpPort ?? (await freePort(UP_PORTS.http, '0.0.0.0')),
      httpsPort: given.httpsPort ?? (await freePort(UP_PORTS.https, '0.0.0.0')),
    };
    const addresses = await startLocally([folder], flags, log, lifetime);
    process.stdout.write(instructions(folder, flags, addresses));
  });
}
