// Ports and echo backends on 127.0.0.1, for tests that have no cluster.
import { once } from 'node:events';
import net from 'node:net';
import type { Manifest } from './api.ts';
import { createEchoServer, Echo, type EchoOptions, type HttpProtocol } from './echo.ts';
import { endpointSliceObject, serviceObject } from './objects.ts';

export const LOOPBACK = '127.0.0.1';

export interface LoopbackBackend {
  echo: Echo;
  port: number;
  /** A Service of the backend's name in `default`, with port 80, and its EndpointSlice. */
  objects: Manifest[];
  close(): void;
}

async function listen(server: net.Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as net.AddressInfo).port;
}

const PORTS_PER_LANE = 3000;
const LANE = Number(process.env.PORTICO_TEST_LANE ?? 0);

/** Below the kernel's own range, where any outgoing connection could take a port before Envoy opens it. */
const OWN_PORTS = { first: 20_000 + LANE * PORTS_PER_LANE, count: PORTS_PER_LANE };

// Separate runs on one machine share the lanes, so each file starts at a place of its own.
let portsTried = process.pid * 97;

async function nextFreePort(): Promise<number> {
  for (let tries = 0; tries < OWN_PORTS.count; tries++) {
    const port = OWN_PORTS.first + (portsTried++ % OWN_PORTS.count);
    const server = net.createServer();
    const isFree = await once(server.listen(port, LOOPBACK), 'listening').then(Boolean, () => false);
    if (!isFree) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error('no port is free');
}

/** A different free port for each name. */
export async function freePorts<Name extends string>(...names: Name[]): Promise<Record<Name, number>> {
  const ports = await Promise.all(names.map(nextFreePort));
  return Object.fromEntries(names.map((name, index) => [name, ports[index]])) as Record<Name, number>;
}

export async function startEcho(
  name: string,
  options: EchoOptions & { protocol?: HttpProtocol } = {},
): Promise<LoopbackBackend> {
  const echo = new Echo(name, options);
  const server = createEchoServer(options.protocol ?? 'http', () => echo);
  const sockets = new Set<net.Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  const port = await listen(server);
  const service = { namespace: 'default', name, portName: 'http', port: 80, targetPort: port };
  const close = (): void => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { echo, port, objects: [serviceObject(service), endpointSliceObject(service, [LOOPBACK])], close };
}
