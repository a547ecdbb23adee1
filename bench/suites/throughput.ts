// Requests a second and their 99th percentile, beside Traefik and a plain nginx. Each proxy has one worker and no access
// log, and rounds take turns. It needs h2load, which Debian has in nghttp2-client.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { selfSigned } from '../../test/rig/certificates.ts';
import { send } from '../../test/rig/client.ts';
import { FilePortico, writeFolder } from '../../test/rig/files.ts';
import { LOOPBACK } from '../../test/rig/loopback.ts';
import { endpointSliceObject, ingressObject, serviceObject, tlsSecretObject } from '../../test/rig/objects.ts';
import { Program } from '../../test/rig/process.ts';
import { scratch } from '../../test/rig/scratch.ts';
import { toolPath } from '../../test/rig/tools.ts';
import { until } from '../../test/rig/wait.ts';
import { median, report, upTo } from '../lib/report.ts';
import { cpuMs } from '../lib/usage.ts';

const [ROUNDS, REQUESTS, BACKEND_PORT] = [5, 20_000, 19001];
const HOST = 'plain.test';
const certificate = selfSigned([HOST]);

interface Proxy {
  program: Program;
  http: number;
  https: number;
}

function startNginx(http: string): Program {
  const folder = writeFolder({});
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${folder};`);
  const config = `user root; daemon off; master_process off; pid ${folder}/pid; events {}
    http { access_log off; keepalive_requests 1000; ${temporary.join(' ')} ${http} }`;
  const file = join(writeFolder({ 'nginx.conf': config }), 'nginx.conf');
  return new Program('nginx', toolPath('nginx'), ['-e', 'stderr', '-c', file]);
}

function nginx(): Proxy {
  const [http, https] = [19010, 19011];
  const program = startNginx(`upstream app { server ${LOOPBACK}:${BACKEND_PORT}; keepalive 320; }
    server {
      listen ${http}; listen ${https} ssl; http2 on; keepalive_requests ${REQUESTS};
      ssl_certificate ${certificate.certFile}; ssl_certificate_key ${certificate.keyFile};
      location / { proxy_pass http://app; proxy_http_version 1.1; proxy_set_header Connection ""; }
    }`);
  return { program, http, https };
}

function traefik(): Proxy {
  const [http, https] = [19020, 19021];
  const router = { rule: `Host(\`${HOST}\`)`, service: 'app' };
  const routing = {
    http: {
      routers: { plain: router, secure: { ...router, tls: {} } },
      services: { app: { loadBalancer: { servers: [{ url: `http://${LOOPBACK}:${BACKEND_PORT}` }] } } },
    },
    tls: { certificates: [{ certFile: certificate.certFile, keyFile: certificate.keyFile }] },
  };
  const args = [
    '--global.checknewversion=false',
    `--entrypoints.web.address=:${http}`,
    `--entrypoints.websecure.address=:${https}`,
    `--providers.file.directory=${writeFolder({ 'routing.yaml': [routing] })}`,
  ];
  return { program: new Program('traefik', toolPath('traefik'), args, { GOMAXPROCS: '1' }), http, https };
}

async function portico(): Promise<Proxy> {
  const service = { namespace: 'default', name: 'app', portName: 'http', port: 80, targetPort: BACKEND_PORT };
  // h2load does not open a connection again.
  const data = { 'disable-access-log': 'true', 'ssl-redirect': 'false', 'keep-alive-requests': String(REQUESTS) };
  const objects = [
    serviceObject(service),
    endpointSliceObject(service, [LOOPBACK]),
    tlsSecretObject('default', 'site', certificate),
    ingressObject({ name: 'plain', host: HOST, service: 'app', tls: 'site' }),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data },
  ];
  const flags = ['--concurrency=1', '--configmap=default/settings'];
  const { program, target } = await FilePortico.start({ 'all.yaml': objects }, flags);
  return { program, ...target };
}

/** Both have 32 requests under way. */
const PROTOCOLS = {
  'HTTP/1.1': ({ http }: Proxy) => ['--h1', '-c32', `--connect-to=${LOOPBACK}:${http}`, `http://${HOST}/`],
  'HTTP/2 over TLS': ({ https }: Proxy) => ['-c4', '-m8', `--connect-to=${LOOPBACK}:${https}`, `https://${HOST}/`],
};

function round({ program }: Proxy, args: string[]): Record<string, number> {
  const log = join(scratch, 'requests.tsv');
  rmSync(log, { force: true });
  const before = cpuMs(program);
  const output = execFileSync('h2load', [`-n${REQUESTS}`, `--log-file=${log}`, ...args], { encoding: 'utf8' });
  if (!output.includes(`${REQUESTS} 2xx`)) throw new Error(`Requests to ${program.name} failed:\n${output}`);
  const lines = readFileSync(log, 'utf8').trim().split('\n');
  const microseconds = lines.map((line) => Number(line.split('\t')[2])).sort((left, right) => left - right);
  return {
    perSecond: Number(/([\d.]+) req\/s/.exec(output)?.[1]),
    p99Ms: microseconds[Math.floor(0.99 * REQUESTS)] / 1000,
    cpuMicroseconds: ((cpuMs(program) - before) * 1000) / REQUESTS,
  };
}

startNginx(`server { listen ${BACKEND_PORT}; location / { return 200 ok; } }`);
const proxies = { portico: await portico(), traefik: traefik(), nginx: nginx() };
for (const { http, https } of Object.values(proxies)) {
  await until(30_000, async () => {
    const { status } = await send({ url: `https://${HOST}/` }, { address: LOOPBACK, http, https });
    if (status !== 200) throw new Error(`port ${https} answers ${status}`);
  });
}
for (const [protocol, argsFor] of Object.entries(PROTOCOLS)) {
  const rounds = upTo(ROUNDS).map(() => Object.values(proxies).map((proxy) => round(proxy, argsFor(proxy))));
  for (const [at, name] of Object.keys(proxies).entries()) {
    const medianOf = (figure: string) => [figure, median(rounds.map((all) => all[at][figure]))];
    report(`throughput ${name} ${protocol}`, Object.fromEntries(Object.keys(rounds[0][at]).map(medianOf)));
  }
}
process.exit(0);
