// The private network that the script `enter` sets up.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Put this before a command to run it in a private network. */
export const ENTER = fileURLToPath(new URL('enter', import.meta.url));

/** As behind a load balancer, the proxy's own ports differ from the 80 and 443 that clients name. */
export const PROXY = { address: '10.200.255.254', ipv6Address: 'fd00:200::fffe', http: 18080, https: 18443 };
export const LOAD_BALANCER = '10.200.255.253';
export const CLIENT = '10.200.0.1';
export const SERVICE_RANGES = '10.96.0.0/16,fd00:96::/112';
export const KUBERNETES_SERVICE = '10.96.0.1';
/** The private network as the pods of kubelet/ see it. Its address is the one that the API server advertises. */
export const NODE = { name: 'node', address: PROXY.address, capacity: { cpu: '2', memory: '16Gi', pods: '500' } };

/** With the folders of `ip`, `chroot` and `nft`, which only root usually has. */
export const SYSTEM_PATH = `${process.env.PATH}:/usr/sbin:/sbin`;

export type Family = 'IPv4' | 'IPv6';

export const hasIPv6 = process.env.PORTICO_TEST_NETWORK?.includes('IPv6') ?? false;

export function podAddress(family: Family, index: number): string {
  const subnet = Math.floor(index / 250);
  const host = (index % 250) + 1;
  if (family === 'IPv6') return `fd00:244::${(subnet + 1).toString(16)}:${host.toString(16)}`;
  return `10.${244 + (subnet >> 8)}.${subnet & 255}.${host}`;
}

/** The rig uses fixed ports and made-up addresses, which must never meet a real network. */
export function assertPrivateNetwork(): void {
  if (process.env.PORTICO_TEST_NETWORK) return;
  throw new Error('This needs a private network; run the file with `npx tsx test/run.ts FILE`');
}

/** Why this machine cannot make a private network, or false if it can. */
export function lackingNamespaces(): string | false {
  const { status, stderr, error } = spawnSync(ENTER, ['true'], { encoding: 'utf8' });
  if (status === 0) return false;
  return `no network namespace (it takes Linux, unshare and ip): ${error?.message ?? stderr.trim()}`;
}
