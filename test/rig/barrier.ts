// Waiting for the subject to catch up, so that a test that expects nothing cannot pass merely by being early.
import { apply, remove } from './api.ts';
import { type Request, send } from './client.ts';
import { eventsOf } from './events.ts';
import { CLIENT } from './network.ts';
import { ingressObject } from './objects.ts';
import type { Program } from './process.ts';
import type { Settings } from './settings.ts';
import { until } from './wait.ts';

/** The Service in `default` that barriers route to, and the start of their names. */
export const BARRIER = 'barrier';

// For each ConfigMap key that would turn a barrier's request away, the annotations that exempt it.
const EXEMPTIONS: Record<string, Record<string, string>> = {
  'global-auth-url': { 'enable-global-auth': 'false' },
  'whitelist-source-range': { 'whitelist-source-range': '0.0.0.0/0' },
  'force-ssl-redirect': { 'force-ssl-redirect': 'false' },
};

export interface BarrierOptions {
  ms?: number;
  /** The ConfigMap entries in force. */
  config?: Settings['config'];
  /** The wait ends early if it dies. */
  subject?: Program;
}

let barriers = 0;

/** Creates an Ingress, waits until it is served and `reached` stops throwing, and deletes it. */
async function pass(options: BarrierOptions, reached?: (name: string) => unknown): Promise<void> {
  const { ms = 20_000, config = {}, subject } = options;
  const name = `${BARRIER}-${barriers++}-x`;
  const annotations = Object.assign({}, ...Object.keys(config).map((key) => EXEMPTIONS[key]));
  const ingress = ingressObject({ name, host: `${name}.test`, service: BARRIER, annotations });
  // The name is in several fields, so that most log formats show it.
  const request: Request = { url: `http://${name}.test/${name}`, headers: { 'user-agent': name } };
  if (String(config['use-proxy-protocol']) === 'true') request.proxyProtocol = { client: CLIENT };

  const attempt = async (): Promise<void> => {
    subject?.assertRunning();
    const { seen, status } = await send(request);
    if (seen?.backend !== BARRIER) throw new Error(`a new, valid Ingress is not served (status ${status})`);
    await reached?.(name);
  };
  await apply(ingress);
  try {
    await until(ms, attempt, reached ? 100 : 25);
  } finally {
    await remove(ingress);
  }
}

/** Returns once an Ingress created now is served. Changes to Ingresses arrive in order, so earlier ones are too. */
export function barrier(options: BarrierOptions = {}): Promise<void> {
  return pass(options);
}

/** Returns once an Ingress created now has an event. */
export function eventBarrier(options: BarrierOptions = {}): Promise<void> {
  return pass(options, async (name) => {
    if ((await eventsOf('default', name)).length === 0) throw new Error('a new Ingress gets no event');
  });
}

/** Returns once a request sent now is in the subject's access log. */
export function logBarrier(options: BarrierOptions & { subject: Program }): Promise<void> {
  return pass(options, (name) => {
    if (options.subject.stdout().includes(name)) return;
    throw new Error('a marker request is not logged; the log must be on, and show the host, path or user agent');
  });
}
