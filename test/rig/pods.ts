// Stands in for what a node would run: pods, kube-proxy and cluster DNS, and for the load balancer in front.
import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import { addName, startDns } from './dns.ts';
import { createEchoServer, type Echo, type HttpProtocol } from './echo.ts';
import { assertPrivateNetwork, type Family, hasIPv6, LOAD_BALANCER, PROXY, podAddress } from './network.ts';

export type Protocol = HttpProtocol | 'udp';

export const POD_PORT: Record<Protocol, number> = { http: 8080, https: 8443, h2c: 8081, udp: 8053 };

const pods = new Map<string, Echo>();

/** Passes the connections to an address on to wherever `destination` then says, or resets them if it says nowhere. */
export async function forward(
  port: number,
  host: string,
  destination: () => net.TcpNetConnectOpts | undefined,
): Promise<void> {
  const relay = net.createServer((client) => {
    const onward = destination();
    if (!onward) {
      client.resetAndDestroy();
      return;
    }
    const server = net.connect(onward).on('error', () => client.destroy());
    client.on('error', () => server.destroy());
    client.pipe(server).pipe(client);
  });
  await once(relay.listen(port, host), 'listening');
}

/** Each UDP pod has a socket of its own, so that its answers come from its own address. */
function answerDatagrams(echo: Echo, pod: string): void {
  const socket = dgram.createSocket(net.isIPv6(pod) ? 'udp6' : 'udp4');
  socket.on('message', (bytes, from) => {
    socket.send(echo.record({ pod, bodyBytes: bytes.length, text: String(bytes) }), from.port, from.address);
  });
  socket.bind(POD_PORT.udp, pod);
}

/** Returns the address of a new pod. It answers for as long as the process lives. */
export function addPod(echo: Echo, protocol: Protocol, family: Family): string {
  assertPrivateNetwork();
  const address = podAddress(family, pods.size);
  pods.set(address, echo);
  if (protocol === 'udp') answerDatagrams(echo, address);
  return address;
}

/** Makes `name` resolve to the load balancer, whose ports 80 and 443 lead to the proxy. */
export function publish(name: string): void {
  addName(name, LOAD_BALANCER);
}

export async function startPods(): Promise<void> {
  assertPrivateNetwork();
  startDns();
  await forward(80, LOAD_BALANCER, () => ({ host: PROXY.address, port: PROXY.http }));
  await forward(443, LOAD_BALANCER, () => ({ host: PROXY.address, port: PROXY.https }));
  for (const protocol of ['http', 'https', 'h2c'] as const) {
    for (const host of hasIPv6 ? ['0.0.0.0', '::'] : ['0.0.0.0']) {
      const server = createEchoServer(protocol, (address) => pods.get(address));
      await once(server.listen({ host, port: POD_PORT[protocol], ipv6Only: host === '::' }), 'listening');
    }
  }
}
