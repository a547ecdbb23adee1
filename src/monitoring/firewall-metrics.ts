import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { formatLabels, type OwnLabels, withLabels } from './labels.ts';

const TIMEOUT_MS = 5000;

async function readMetrics(socketPath: string): Promise<string> {
  const request = get({ socketPath, path: '/metrics', agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return text(response);
}

/** The firewall's own, and whether it answers. They have the pod's labels. */
export async function firewallMetrics(socketPath: string, labels: OwnLabels): Promise<string> {
  const own = await readMetrics(socketPath).catch(() => undefined);
  const up = [
    '# HELP portico_waf_up Whether the firewall answers.',
    '# TYPE portico_waf_up gauge',
    `portico_waf_up ${Number(own !== undefined)}`,
  ];
  return withLabels(`${up.join('\n')}\n${own ?? ''}`, formatLabels(labels));
}
