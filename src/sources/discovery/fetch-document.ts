// The one request that the controller makes to an address of a tenant's choice.
import { lookup, Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { type DiscoveryRequest, discoveryUrlOf } from '../../objects/route-policy/discovery.ts';

const TIMEOUT_MS = 5000;
const MAX_BYTES = 256 * 1024;

const LOCAL_RANGES = ['unspecified', 'loopback', 'linkLocal', 'multicast', 'broadcast'];

/** Whether it leads to the controller's own pod or node, or to a cloud's metadata service. */
function isOwnOrLocal(address: string): boolean {
  const parsed = ipaddr.process(address);
  const own = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const isOwn = own.some((one) => ipaddr.process(one.address).toString() === parsed.toString());
  return isOwn || LOCAL_RANGES.includes(parsed.range());
}

/** As Envoy does it, without the search list. A name that hangs also holds none of the threads that `lookup` has. */
async function askDns(name: string, signal: AbortSignal): Promise<string[]> {
  const resolver = new Resolver({ timeout: 1000, tries: 2 });
  signal.addEventListener('abort', () => resolver.cancel());
  return resolver.resolve4(name).catch(() => {
    signal.throwIfAborted();
    return resolver.resolve6(name);
  });
}

async function addressesOf(name: string, fromFiles: boolean, signal: AbortSignal): Promise<string[]> {
  if (isIP(name)) return [name];
  if (!fromFiles) return askDns(name, signal);
  // Browsers and Envoy know these names, but not every system does.
  if (name.endsWith('.localhost')) return ['127.0.0.1'];
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

/** An address is drawn for each attempt, so that one that is down does not fail them all. */
function drawAddress(addresses: readonly string[]): string | undefined {
  const preferred = addresses.filter((address) => isIP(address) === 4);
  const candidates = preferred.length > 0 ? preferred : addresses;
  return candidates[Math.floor(Math.random() * candidates.length)];
}

async function bodyOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new Error(`its answer has more than ${MAX_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function get(
  { issuer, address: name, ca }: DiscoveryRequest,
  fromFiles: boolean,
  signal: AbortSignal,
): Promise<string> {
  const url = new URL(discoveryUrlOf(issuer));
  // The connection goes to the very address that is checked, whatever DNS says next.
  const address = drawAddress(await addressesOf(name, fromFiles, signal));
  if (address === undefined) throw new Error('DNS has no address for it');
  if (!fromFiles && isOwnOrLocal(address)) throw new Error(`it leads to ${address}, which is a local address`);
  const request = (url.protocol === 'https:' ? https : http).get(url, {
    hostname: address,
    servername: isIP(name) ? undefined : url.hostname.replace(/\.$/, ''),
    headers: { host: url.host, accept: 'application/json' },
    agent: false,
    ca,
    signal,
  });
  // An error after the response has begun shows in its body.
  request.on('error', () => {});
  try {
    const [response] = (await once(request, 'response', { signal })) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`it answered ${response.statusCode}`);
    return await bodyOf(response);
  } finally {
    request.destroy();
  }
}

/** Follows no redirect. Whoever writes files owns the machine, so with `fromFiles` its own addresses may be asked. */
export async function fetchDocument(
  request: DiscoveryRequest,
  fromFiles: boolean,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  signal.addEventListener('abort', abort);
  try {
    return await get(request, fromFiles, attempt.signal);
  } catch (error) {
    throw attempt.signal.aborted ? new Error(`it did not answer within ${TIMEOUT_MS / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}
