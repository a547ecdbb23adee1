import { isIPv6 } from 'node:net';
import { UserError } from '../../support/errors.ts';

export type Scheme = 'http' | 'https';

/** Where a proxy listens. A scheme without a port is not compared. */
export interface ProxyAddress {
  host: string;
  ports: Partial<Record<Scheme, number>>;
}

const USUAL_PORTS = { http: 80, https: 443 };
const ADDRESS = /^(?:(https?):\/\/)?(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+)(?:,(\d+))?)?\/?$/;

/** `HOST`, `HOST:HTTP_PORT,HTTPS_PORT`, `HOST:HTTP_PORT`, or a URL for its scheme alone. */
export function parseAddress(text: string): ProxyAddress {
  if (isIPv6(text)) return { host: text, ports: USUAL_PORTS };
  const [, scheme, bracketed, bare, ...digits] = ADDRESS.exec(text.toLowerCase()) ?? [];
  const host = bracketed ?? bare;
  const ports = digits.filter((port) => port !== undefined).map(Number);
  const [first, second] = ports;
  if (host === undefined || ports.some((port) => port < 1 || port > 65_535) || (scheme && second)) {
    throw new UserError('Write HOST, HOST:HTTP_PORT,HTTPS_PORT, http://HOST:PORT or https://HOST:PORT.');
  }
  if (scheme === 'http' || scheme === 'https') return { host, ports: { [scheme]: first ?? USUAL_PORTS[scheme] } };
  if (first === undefined) return { host, ports: USUAL_PORTS };
  return { host, ports: second === undefined ? { http: first } : { http: first, https: second } };
}

export function commonSchemes(left: ProxyAddress, right: ProxyAddress): Scheme[] {
  return (['http', 'https'] as const).filter((scheme) => left.ports[scheme] && right.ports[scheme]);
}
