import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';

const POLL_MS = 100;
const ADMIN_TIMEOUT_MS = 5000;
const ACTIVE_CONNECTIONS = /^listener\.(.+)\.downstream_cx_active: (\d+)$/gm;
/** Envoy counts each listener's connections again under each thread. */
const PER_THREAD = /\.(worker_\d+|main_thread)$/;

export interface DrainOptions {
  adminPort: number;
  log: Logger;
  /** How long load balancers get to notice that Envoy is not ready. */
  delaySeconds: number;
  /** How long connections get to end, after the delay. */
  timeoutSeconds: number;
  /** The stat prefixes of listeners that carry no traffic, such as one for probes and metrics. */
  ignoredListeners?: readonly string[];
}

/** Readies Envoy to be stopped, and tells whether every connection has ended. It never rejects. */
export async function drainEnvoy(options: DrainOptions): Promise<boolean> {
  const { adminPort, log, delaySeconds, timeoutSeconds } = options;
  try {
    // From now on each response asks its client to close the connection. Envoy's /drain_listeners would also cut
    // WebSockets within its --drain-time-s, which is much shorter than the timeout here.
    await callAdmin(adminPort, 'POST', '/healthcheck/fail');
    log.info(`Envoy reports that it is not ready. Draining begins in ${delaySeconds} s.`);
    await sleep(delaySeconds * 1000);

    const deadline = performance.now() + timeoutSeconds * 1000;
    let connections = await countConnections(options);
    if (connections > 0) log.info({ connections }, `Waiting up to ${timeoutSeconds} s for connections to end.`);
    while (connections > 0 && performance.now() < deadline) {
      await sleep(POLL_MS);
      connections = await countConnections(options);
    }
    if (connections === 0) log.info('Envoy has no connections left.');
    else log.warn({ connections }, `Connections are still open after ${timeoutSeconds} s, and will be cut.`);
    return connections === 0;
  } catch (error) {
    log.warn(`Cannot drain Envoy through its admin port ${adminPort}: ${messageOf((error as Error).cause ?? error)}.`);
    return false;
  }
}

async function countConnections({ adminPort, ignoredListeners = [] }: DrainOptions): Promise<number> {
  const filter = encodeURIComponent('^listener\\..*downstream_cx_active$');
  const stats = await callAdmin(adminPort, 'GET', `/stats?type=Gauges&filter=${filter}`);
  let connections = 0;
  for (const [, listener = '', count] of stats.matchAll(ACTIVE_CONNECTIONS)) {
    const carriesTraffic = listener !== 'admin' && !ignoredListeners.includes(listener);
    if (carriesTraffic && !PER_THREAD.test(listener)) connections += Number(count);
  }
  return connections;
}

async function callAdmin(port: number, method: 'GET' | 'POST', path: string): Promise<string> {
  const signal = AbortSignal.timeout(ADMIN_TIMEOUT_MS);
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, signal });
  const body = await response.text();
  if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}`);
  return body;
}
