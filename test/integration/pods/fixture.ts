// Pods on loopback that a test can make sick, and the Services in front of them.
import http from 'node:http';
import type { Socket } from 'node:net';
import { after } from 'node:test';
import { LOOPBACK } from '../../rig/loopback.ts';
import { endpointSliceObject, serviceObject } from '../../rig/objects.ts';
import { inParallel } from '../../rig/wait.ts';
import { listen } from '../options/fixture.ts';

export type Mood = 'well' | 'hung' | 'resetting' | 'erring';

const started: Pod[] = [];
after(() => {
  for (const pod of started) pod.stop();
});

/** It answers with its name. `/slow` is never answered, and `/healthz` with `health`. */
export class Pod {
  readonly name: string;
  mood: Mood;
  health: number | 'silent' = 204;
  port = 0;
  /** Not counting health checks. */
  requests = 0;
  readonly #server = http.createServer((request, response) => this.#answer(request, response));
  readonly #sockets = new Set<Socket>();

  static async start(name: string, mood: Mood = 'well'): Promise<Pod> {
    const pod = new Pod(name, mood);
    pod.port = await listen(pod.#server);
    started.push(pod);
    return pod;
  }

  private constructor(name: string, mood: Mood) {
    this.name = name;
    this.mood = mood;
    this.#server.keepAliveTimeout = 0;
    this.#server.on('connection', (socket) => {
      this.#sockets.add(socket);
      socket.on('close', () => this.#sockets.delete(socket));
    });
  }

  get address(): string {
    return `${LOOPBACK}:${this.port}`;
  }

  /** From now on it refuses connections. */
  stop(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #answer(request: http.IncomingMessage, response: http.ServerResponse): void {
    if (request.url === '/healthz') {
      if (this.health !== 'silent') response.writeHead(this.health).end();
      return;
    }
    this.requests++;
    if (this.mood === 'hung' || request.url === '/slow') return;
    if (this.mood === 'resetting') request.socket.resetAndDestroy();
    else request.resume().on('end', () => response.writeHead(this.mood === 'erring' ? 500 : 200).end(this.name));
  }
}

/** A pod, with more fields for its endpoint. */
export type Listed = Pod | [Pod, object];

/** Each pod has a port of its own, and so a slice. */
export function serviceOf(name: string, pods: Listed[], spec: object = {}): object[] {
  const short = { namespace: 'default', name, portName: 'http', port: 80, targetPort: 80 };
  const slices = pods.map((listed) => {
    const [{ port }, fields] = Array.isArray(listed) ? listed : [listed, {}];
    const slice = endpointSliceObject({ ...short, targetPort: port }, []);
    const metadata = { ...slice.metadata, name: `${name}-${port}` };
    return { ...slice, metadata, endpoints: [{ addresses: [LOOPBACK], ...fields }] };
  });
  const service = serviceObject(short);
  return [{ ...service, spec: { ...service.spec, ...spec } }, ...slices];
}

export type Ask = () => Promise<{ status: number; body: string }>;

/** How often each pod answered with 200, and how often each other status came. */
export async function tally(times: number, ask: Ask, atOnce = 1): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  await inParallel(atOnce, Array.from({ length: times }), async () => {
    const { status, body } = await ask();
    const outcome = status === 200 ? body : status;
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  });
  return counts;
}

export const outcomesOf = async (times: number, ask: Ask): Promise<string[]> =>
  Object.keys(await tally(times, ask)).sort();
