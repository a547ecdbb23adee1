// The backends behind URLs that the proxy itself sends requests to.
import { isIP } from 'node:net';
import type { Backend, BackendSettings } from '../model/backend.ts';
import { makeBackend } from '../references/targets.ts';

export interface UrlServer {
  /** An IP address or a DNS name. */
  address: string;
  port: number;
  secure: boolean;
}

/**
 * A name is never looked up under the pod's search domains: a wildcard record in one of them would get the requests,
 * with clients' cookies, and would decide who is admitted. So a Service's name is completed here.
 */
function absoluteName(name: string, clusterDomain: string): string {
  return /^[^.]+\.[^.]+\.(.+\.)?(svc|pod)$/.test(name) ? `${name}.${clusterDomain}` : name;
}

export function backendAtServer(
  { address, port, secure }: UrlServer,
  settings: BackendSettings,
  clusterDomain: string,
): Backend {
  const tls = secure ? { tls: isIP(address) ? {} : { serverName: address.replace(/\.$/, '') } } : {};
  const place = `${address}:${port}`;
  const servers = [{ address: absoluteName(address, clusterDomain), port }];
  return makeBackend(place, place, { kind: 'servers', servers, absolute: true }, { ...settings, ...tls });
}
