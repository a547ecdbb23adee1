// The kubelet's side of `kubectl logs`.
import { once } from 'node:events';
import { readFileSync, statSync, watch } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { selfSigned } from '../certificates.ts';
import { NODE } from '../network.ts';
import type { Program } from '../process.ts';
import { scratch } from '../scratch.ts';

export const KUBELET_PORT = 10250;

type FindContainer = (namespace: string, pod: string, container: string) => Program | undefined;

/** How long each log was when. The lines carry no time, and `sinceTime` needs one. */
const growth = new Map<string, { time: number; size: number }[]>();

function noteGrowth(name: string): void {
  if (!name.endsWith('.log')) return;
  const file = join(scratch, name);
  if (!growth.has(file)) growth.set(file, []);
  growth.get(file).push({ time: Date.now(), size: statSync(file).size });
}

function logSince(file: string, since: number): Buffer {
  const before = growth.get(file)?.findLast(({ time }) => time < since);
  return readFileSync(file).subarray(before?.size ?? 0);
}

export async function serveLogs(findContainer: FindContainer): Promise<void> {
  watch(scratch, (_, name) => noteGrowth(name));
  const server = https.createServer(selfSigned([NODE.name]), (request, response) => {
    const { pathname, searchParams } = new URL(request.url, `https://${NODE.name}`);
    const [, action, namespace, pod, container] = pathname.split('/');
    const program = action === 'containerLogs' && findContainer(namespace, pod, container);
    if (!program) return response.writeHead(404).end();
    const since = new Date(searchParams.get('sinceTime') ?? 0).getTime();
    response.end(Buffer.concat([logSince(program.stdoutFile, since), logSince(program.stderrFile, since)]));
  });
  await once(server.listen(KUBELET_PORT, NODE.address), 'listening');
}
