import { writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { dump } from 'js-yaml';
import type { AdsTls } from '../envoy/bootstrap/ads-tls.ts';
import { adsSecretFiles } from '../envoy/bootstrap/ads-tls.ts';
import { DEFAULT_MAX_CONNECTIONS, renderBootstrap } from '../envoy/bootstrap/bootstrap.ts';
import { GATEWAY_METRICS_PREFIX } from '../gateway/telemetry.ts';
import { METRICS_PREFIX } from '../ingress/fleet/labels.ts';
import { makeEjectionPipe } from '../sidecar/ejection-pipe.ts';
import type { AdsAddress } from '../support/ads-address.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { detectIpFamilies } from './ip-families.ts';

export interface BootstrapFlags {
  adsAddress: AdsAddress;
  nodeId: string;
  zone?: string;
  nodeName?: string;
  adminPort: number;
  httpPort?: number;
  httpsPort?: number;
  sidecarPort?: number;
  healthzPort?: number;
  detectIpFamilies: boolean;
  spool: boolean;
  ejectionPipe?: string;
  forGateway: boolean;
  maxConnections?: number;
  maxHeapMib?: number;
  memoryLimitMib?: number;
  tlsDir?: string;
  output: 'yaml' | 'json';
  outputFile?: string;
}

const MIB = 1024 * 1024;

/** Envoy's code and stacks, which count against a container's limit and are not in its heap. */
const OUTSIDE_HEAP_MIB = 48;

/** Of the rest. What remains is for Lua, the kernel's buffers, and requests under way when refusing begins. */
const HEAP_SHARE = 0.85;

/** Under a very small limit, a smaller heap would refuse every request of an idle Envoy. */
const LEAST_HEAP_SHARE = 0.5;

function tlsOf({ tlsDir, outputFile, adsAddress }: BootstrapFlags): AdsTls | undefined {
  if (tlsDir === undefined) return undefined;
  if (outputFile === undefined)
    throw new UserError('--tls-dir writes two more files beside the bootstrap. Give --output-file.');
  if (!('host' in adsAddress)) throw new UserError('--tls-dir needs a name to check. Give --ads-address as HOST:PORT.');
  return { folder: resolve(tlsDir), serverName: adsAddress.host, secretsFolder: dirname(resolve(outputFile)) };
}

function heapMibWithin(limitMib: number): number {
  return Math.floor(Math.max((limitMib - OUTSIDE_HEAP_MIB) * HEAP_SHARE, limitMib * LEAST_HEAP_SHARE));
}

function heapBytesOf({ maxHeapMib, memoryLimitMib }: BootstrapFlags): number | undefined {
  const mib = maxHeapMib ?? (memoryLimitMib && heapMibWithin(memoryLimitMib));
  // The downward API gives 0 where it knows of no limit.
  return mib ? mib * MIB : undefined;
}

function write(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw new UserError(
      `Cannot write ${file}: ${messageOf(error)}. Give --output-file in a folder that can be written.`,
    );
  }
}

const asYaml = (content: object): string => dump(JSON.parse(JSON.stringify(content)), { lineWidth: -1 });
const asJson = (content: object): string => `${JSON.stringify(content, null, 2)}\n`;

export async function printBootstrap(flags: BootstrapFlags): Promise<void> {
  const tls = tlsOf(flags);
  const { httpPort, httpsPort, sidecarPort, healthzPort, zone, nodeName } = flags;
  if (flags.spool && sidecarPort === undefined) throw new UserError('--spool needs a sidecar. Give --sidecar-port.');
  const families = flags.detectIpFamilies && (await detectIpFamilies());
  const ejectionPipe = flags.ejectionPipe && resolve(flags.ejectionPipe);
  if (ejectionPipe) makeEjectionPipe(ejectionPipe);
  const bootstrap = renderBootstrap({
    ads: flags.adsAddress,
    tls,
    nodeId: flags.nodeId,
    metricsPrefix: flags.forGateway ? GATEWAY_METRICS_PREFIX : METRICS_PREFIX,
    adminPort: flags.adminPort,
    pod: { httpPort, httpsPort, sidecarPort, healthzPort, ejectionPipe, zone, nodeName, ...families },
    maxConnections: flags.maxConnections ?? DEFAULT_MAX_CONNECTIONS,
    maxHeapBytes: heapBytesOf(flags),
    spools: flags.spool,
  });
  const text = flags.output === 'json' ? asJson(bootstrap) : asYaml(bootstrap);
  for (const [file, content] of tls ? adsSecretFiles(tls) : []) write(file, asJson(content));
  if (flags.outputFile === undefined) process.stdout.write(text);
  else write(flags.outputFile, text);
}
