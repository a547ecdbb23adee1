// Objects that between them use each feature that has a field of its own in Envoy's API. No request is sent to them.

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { authority, podCertificate } from '../../rig/certificates.ts';
import { LOOPBACK } from '../../rig/loopback.ts';
import {
  endpointSliceObject,
  ingressObject,
  type ShortIngress,
  serviceObject,
  tlsSecretObject,
} from '../../rig/objects.ts';
import { policyObject } from '../../rig/route-policies.ts';
import { scratch } from '../../rig/scratch.ts';
import { configMap, guardSecrets, secret } from '../guards/objects.ts';
import { type GatewayPorts, gatewayManifests } from './gateways.ts';

export type Ports = Record<'http' | 'https' | 'admin' | 'tcp' | 'udp' | 'redirect' | 'backend', number> & GatewayPorts;

const SNIPPET = `
  if ($arg_debug = 1) { return 200 "you are $remote_addr"; }
  if ($http_x_terms) { return 200 "${'terms '.repeat(800)}"; }
  if ($http_x_robot ~* crawler) { return 403; }
  more_set_headers "Strict-Transport-Security: max-age=1";
  error_page 403 https://example.com/denied;
  more_clear_input_headers X-Debug;`;

const GROUPS = [{ path: '/(old|older)/(.*)', type: 'ImplementationSpecific' }];

/** By the Ingress's name, which is also the first label of its host. */
function sites({ backend }: Ports): Record<string, Partial<ShortIngress>> {
  const url = `http://${LOOPBACK}:${backend}`;
  return {
    plain: { tls: 'site', paths: ['/', '/shop', { path: '/exact', type: 'Exact' }] },
    sharded: { paths: Array.from({ length: 100 }, (_, at) => `/p${at}`) },
    canary: {
      host: 'sticky.test',
      service: 'next',
      annotations: { canary: true, 'canary-weight': 10, 'canary-by-cookie': 'beta' },
    },
    sticky: { annotations: { affinity: 'cookie' } },
    hashed: { annotations: { 'upstream-hash-by': '$request_uri' } },
    grouped: { service: 'next', annotations: { 'upstream-hash-by': '$uri', 'upstream-hash-by-subset': true } },
    wildcard: { host: '*.wildcard.test', tls: 'site', annotations: { 'auth-url': `https://$host:${backend}/auth` } },
    passed: { annotations: { 'ssl-passthrough': true } },
    staff: {
      tls: 'site',
      annotations: { 'auth-tls-secret': 'default/revoking', 'auth-tls-verify-depth': 2 },
    },
    ciphers: {
      tls: 'site',
      annotations: { 'ssl-ciphers': 'ECDHE-ECDSA-AES128-GCM-SHA256', 'ssl-prefer-server-ciphers': false },
    },
    grpc: {
      annotations: {
        'backend-protocol': 'GRPCS',
        'proxy-ssl-secret': 'default/client',
        'proxy-ssl-verify': 'on',
        'proxy-ssl-name': 'pod.test',
        'proxy-ssl-server-name': 'on',
      },
    },
    rewritten: { paths: GROUPS, annotations: { 'rewrite-target': '/$2', 'upstream-vhost': 'inner.test' } },
    redirected: { paths: GROUPS, annotations: { 'configuration-snippet': 'rewrite ^/old/(.*) /new/$1 redirect;' } },
    snippet: { annotations: { 'configuration-snippet': SNIPPET } },
    spooled: { annotations: { 'proxy-body-size': '0' } },
    bodies: {
      annotations: {
        'proxy-body-size': '8m',
        'proxy-request-buffering': 'on',
        'proxy-buffering': 'on',
        'limit-rate': 100,
        'proxy-next-upstream': 'error timeout http_502',
      },
    },
    listed: { annotations: { 'allowlist-source-range': '10.0.0.0/8', 'denylist-source-range': '10.1.0.0/16' } },
    either: {
      annotations: {
        satisfy: 'any',
        'allowlist-source-range': '10.0.0.0/8',
        'auth-type': 'basic',
        'auth-secret': 'users',
      },
    },
    hasty: { annotations: { 'proxy-read-timeout': 5, 'auth-url': `http://localhost:${backend}/` } },
    inspected: { annotations: { 'enable-modsecurity': true, 'modsecurity-snippet': 'SecRuleEngine On' } },
    watched: { annotations: { 'enable-modsecurity': true } },
    limited: { annotations: { 'limit-rps': 5 } },
    exempting: { annotations: { 'limit-rpm': 5, 'limit-allowlist': '10.0.0.0/8' } },
    mirrored: { annotations: { 'mirror-target': `${url}$request_uri` } },
    pages: {
      annotations: { 'custom-http-errors': '503', 'default-backend': 'next', 'disable-proxy-intercept-errors': true },
    },
    probed: { annotations: { 'portico.dev/policy': 'probed' } },
    dialled: { annotations: { 'portico.dev/policy': 'dialled' } },
    called: { annotations: { 'portico.dev/policy': 'called', 'backend-protocol': 'GRPC' } },
    pageless: { annotations: { 'custom-http-errors': '503' } },
  };
}

const HEALTH_POLICIES = [
  policyObject('probed', {
    healthCheck: { type: 'HTTP', path: '/healthz' },
    backendConnections: { protocol: 'HTTP2' },
    ejection: { duration: '5s' },
    circuitLimits: { maxRequests: 10 },
  }),
  policyObject('dialled', { healthCheck: { type: 'TCP' } }),
  policyObject('called', { healthCheck: { type: 'GRPC', service: 'shop.Cart' } }),
];

function emptyRevocationList(issuer: string): string {
  const { certFile, keyFile } = authority(issuer);
  const [config, database] = [join(scratch, 'ca.cnf'), join(scratch, 'ca.index')];
  writeFileSync(database, '');
  writeFileSync(config, `[ca]\ndefault_ca = own\n[own]\ndatabase = ${database}\ndefault_md = sha256\n`);
  const args = ['ca', '-gencrl', '-crldays', '2', '-config', config, '-cert', certFile, '-keyfile', keyFile];
  return execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' });
}

function secrets(): object[] {
  const pair = podCertificate();
  return [
    ...guardSecrets(),
    tlsSecretObject('default', 'site', pair),
    secret('client', { 'tls.crt': pair.cert, 'tls.key': pair.key, 'ca.crt': authority('pods').cert }),
    secret('revoking', { 'ca.crt': authority('staff').cert, 'ca.crl': emptyRevocationList('staff') }),
  ];
}

function service(name: string, targetPort: number, transport: 'TCP' | 'UDP' = 'TCP'): object[] {
  const short = { namespace: 'default', name, portName: 'main', port: 80, targetPort, transport };
  return [serviceObject(short), endpointSliceObject(short, [LOOPBACK])];
}

export function manifests(ports: Ports): object[] {
  const ingresses = Object.entries(sites(ports)).map(([name, short]) =>
    ingressObject({ name, host: `${name}.test`, service: 'app', ...short }),
  );
  return [
    ...ingresses,
    ...secrets(),
    ...HEALTH_POLICIES,
    ...gatewayManifests(ports),
    ...service('app', ports.backend),
    ...service('next', ports.backend),
    ...service('datagrams', ports.backend, 'UDP'),
    configMap('tcp', { [ports.tcp]: 'default/app:80:PROXY:PROXY' }),
    configMap('udp', { [ports.udp]: 'default/datagrams:80' }),
  ];
}

/** Only services.json gives weights. */
export function serviceList({ backend }: Ports): string {
  const servers = [{ address: `${LOOPBACK}:${backend}`, weight: 3 }];
  const zoned = ['a', 'b'].map((zone, at) => ({ address: `127.0.0.${at + 1}:${backend}`, zone }));
  const services = [
    { name: 'weighted', path: '/weighted/', servers },
    { name: 'zoned', path: '/zoned/', servers: zoned },
  ];
  return JSON.stringify({ services });
}
