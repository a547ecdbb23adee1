// The manifests under settings and flags that exclude each other, each with one kind of bootstrap.

import { join } from 'node:path';
import { Command } from 'commander';
import { pino } from 'pino';
import { addMonitoringFlags } from '../../../src/cli/flags/monitoring.ts';
import { addTranslationFlags } from '../../../src/cli/flags/translation.ts';
import { requestMetricsFrom } from '../../../src/controller/flags.ts';
import { adsSecretFiles } from '../../../src/envoy/bootstrap/ads-tls.ts';
import { type BootstrapOptions, renderBootstrap } from '../../../src/envoy/bootstrap/bootstrap.ts';
import { loggingChecksTo } from '../../../src/envoy/clusters/health.ts';
import { renderResources } from '../../../src/envoy/resources.ts';
import { DEFAULT_GATEWAY_CONTROLLER } from '../../../src/gateway/options.ts';
import type { Graph } from '../../../src/incremental/graph.ts';
import { METRICS_PREFIX } from '../../../src/ingress/fleet/labels.ts';
import type { Model } from '../../../src/model/model.ts';
import { createSelfSigned } from '../../../src/pki/self-signed.ts';
import { DEFAULT_PORTS } from '../../../src/support/ports.ts';
import { controllerOptionsOf } from '../../../src/translation/flags.ts';
import { Snapshot } from '../../../src/translation/snapshot.ts';
import { type Draft, encodeResource, MESSAGE_TYPES, placedIn, type Resources } from '../../../src/xds/resource.ts';
import { authority, podCertificate } from '../../rig/certificates.ts';
import { writeFolder } from '../../rig/files.ts';
import { LOOPBACK } from '../../rig/loopback.ts';
import { scratch } from '../../rig/scratch.ts';
import { CONFIG_FLAG, settings } from '../guards/objects.ts';
import { manifests, type Ports, serviceList } from './manifests.ts';

export const BOOTSTRAP = 'envoy.config.bootstrap.v3.Bootstrap';

/** A message in protobuf's JSON form. */
export interface Typed {
  type: string;
  message: object;
}

export interface Variant {
  name: string;
  flags: string[];
  ipv6: boolean;
  /** Envoy's dump shows filter chains only if they are inline. */
  inlineChains?: true;
  settings(ports: Ports): Record<string, string>;
  bootstrap(adsPort: number): Pick<BootstrapOptions, 'ads' | 'tls' | 'maxHeapBytes'>;
}

function mutualTls(): BootstrapOptions['tls'] {
  const { cert, key } = podCertificate();
  const folder = writeFolder({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': authority('pods').cert });
  return { folder, serverName: 'pod.test', secretsFolder: writeFolder({}) };
}

export const VARIANTS: Variant[] = [
  {
    name: 'defaults, with ADS on a socket file',
    flags: [],
    ipv6: false,
    settings: () => ({}),
    bootstrap: () => ({ ads: { socketPath: join(scratch, 'ads.sock') } }),
  },
  {
    name: 'metrics, traces and compression, with ADS by name over TLS',
    flags: ['--enable-metrics'],
    ipv6: true,
    inlineChains: true,
    settings: ({ backend }) => ({
      'use-gzip': 'true',
      'gzip-level': '5',
      'ssl-session-timeout': '1h',
      'gzip-types': '*',
      'enable-brotli': 'true',
      'enable-opentelemetry': 'true',
      'opentelemetry-operation-name': 'request',
      'otlp-collector-host': 'localhost',
      'otlp-collector-port': String(backend),
      'log-format-escape-json': 'true',
      'skip-access-log-urls': '/ping',
    }),
    bootstrap: (port) => ({ ads: { host: 'localhost', port }, tls: mutualTls(), maxHeapBytes: 2 ** 33 }),
  },
  {
    name: 'behind proxies, with ADS by address',
    flags: ['--enable-metrics', '--report-status-classes', '--default-ssl-certificate=default/site'],
    ipv6: false,
    settings: ({ backend, redirect }) => ({
      'http-snippet': `server { listen ${redirect}; return 308 https://$host$request_uri; }`,
      'use-proxy-protocol': 'true',
      'use-forwarded-headers': 'true',
      'compute-full-forwarded-for': 'true',
      'proxy-real-ip-cidr': '10.0.0.0/8',
      'block-cidrs': '192.0.2.0/24',
      'ssl-reject-handshake': 'true',
      'upstream-keepalive-time': '10m',
      'otlp-collector-host': LOOPBACK,
      'otlp-collector-port': String(backend),
    }),
    bootstrap: (port) => ({ ads: { host: LOOPBACK, port } }),
  },
];

const COMMON_FLAGS = [
  CONFIG_FLAG,
  '--tcp-services-configmap=default/tcp',
  '--udp-services-configmap=default/udp',
  '--enable-ssl-passthrough',
];

export interface Rendered {
  graph: Graph;
  resources: Resources;
  fleets: Model['fleets'];
  drafts: Typed[];
}

const EJECTION_PIPE = '/dev/null';

/** With the fields that only some pods are sent. */
function asFittedToPod({ message, checked, byZone }: Draft): object {
  return checked ? loggingChecksTo(EJECTION_PIPE, checked) : (byZone?.[0].message ?? message);
}

export async function render(variant: Variant, ports: Ports): Promise<Rendered> {
  const command = addMonitoringFlags(addTranslationFlags(new Command(), ports), LOOPBACK);
  const flags = command.parse([...COMMON_FLAGS, ...variant.flags], { from: 'user' }).opts();
  const controller = {
    ...controllerOptionsOf(flags, true),
    ipv6: variant.ipv6,
    metrics: requestMetricsFrom(flags),
    gatewayController: DEFAULT_GATEWAY_CONTROLLER,
  };
  const snapshot = new Snapshot(controller);
  const { graph, translation } = snapshot;
  const options = {
    sidecarPort: DEFAULT_PORTS.sidecar,
    selfSigned: createSelfSigned(),
    inlineChains: variant.inlineChains,
    sharesProxies: true,
  };
  const resources = renderResources(graph, translation.model, options, (kind, draft) => {
    const message = asFittedToPod(draft);
    return { ...encodeResource(kind, { ...draft, message }), message };
  });
  const objects = [...manifests(ports), settings(variant.settings(ports))];
  const folder = writeFolder({ 'objects.yaml': objects, 'services.json': serviceList(ports) });
  await snapshot.readFiles([folder], pino({ level: 'silent' }));
  const drafts = [...placedIn(resources)].map(({ kind, resource }) => ({
    type: MESSAGE_TYPES[kind],
    message: resource.message,
  }));
  return { graph, resources, fleets: translation.model.fleets, drafts };
}

export interface Start {
  options: BootstrapOptions;
  bootstrap: Typed;
  /** By path: the files that name the certificates for ADS. */
  secretFiles: Map<string, object>;
  secrets: Typed[];
}

/** What Envoy reads from files. */
export function startOf(variant: Variant, adminPort: number, adsPort: number): Start {
  const options = {
    nodeId: 'every-field',
    metricsPrefix: METRICS_PREFIX,
    adminPort,
    maxConnections: 100,
    pod: { ejectionPipe: EJECTION_PIPE },
    ...variant.bootstrap(adsPort),
  };
  const secretFiles = options.tls ? adsSecretFiles(options.tls) : new Map();
  const packed = [...secretFiles.values()].flatMap(({ resources }) => resources);
  const secrets = packed.map(({ '@type': _, ...message }) => ({ type: MESSAGE_TYPES.secrets, message }));
  return { options, bootstrap: { type: BOOTSTRAP, message: renderBootstrap(options) }, secretFiles, secrets };
}

/** All that the variants make, for tests that start no Envoy. */
export async function allDrafts(): Promise<Typed[]> {
  const ports = {
    http: 8080,
    https: 8443,
    admin: DEFAULT_PORTS.admin,
    tcp: 5432,
    udp: 5353,
    redirect: 2443,
    gatewayTls: 3443,
    gatewayTcp: 3000,
    gatewayUdp: 3053,
    backend: 3000,
  };
  const all: Typed[] = [];
  for (const variant of VARIANTS) {
    const { bootstrap, secrets } = startOf(variant, ports.admin, 18_000);
    all.push(bootstrap, ...secrets, ...(await render(variant, ports)).drafts);
  }
  return all;
}
