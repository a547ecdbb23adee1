import type { WebPageFlags } from '../cli/flags/web-page.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Lifetime } from '../support/lifetime.ts';
import { DEFAULT_PORTS } from '../support/ports.ts';
import { startWebPage, type WebPage } from '../web/server.ts';
import type { Source } from '../web/source.ts';
import type { Controller } from './controller.ts';

/**
 * Tenants are kept from the page by its port's number, on which all replicas must agree. So where the usual port is
 * taken, the page moves to another loopback address, and never to another port.
 */
const OTHER_LOOPBACKS = ['127.0.0.2', '127.0.0.3', '127.0.0.4', '127.0.0.5'];

function lostWatchesOf({ origin, objects }: Controller): string[] {
  const connections = Object.entries(origin.cluster?.source.connections ?? {});
  // What may not be read, and can be done without, was never watched.
  return connections
    .filter(([kind, isConnected]) => !isConnected && !objects.forbidden.get(kind))
    .map(([kind]) => kind);
}

function sourceOf(controller: Controller): Source {
  const { scheduler, translation, objects, origin, ads } = controller;
  return {
    routing: { ...translation, ingresses: objects.ingresses },
    scheduler,
    proxies: () => ads.proxies,
    isReady: () => controller.isReady,
    files: origin.files,
    lostWatches: () => lostWatchesOf(controller),
  };
}

/** Returns the page's URL, if it is served. */
export async function serveWebPage(
  controller: Controller,
  { web, webHost, webPort }: WebPageFlags,
  lifetime: Lifetime,
): Promise<string | undefined> {
  if (!web) return undefined;
  const { graph, log, options } = controller;
  const port = webPort ?? DEFAULT_PORTS.web;
  const start = (host: string): Promise<WebPage> => startWebPage({ ...sourceOf(controller), host, port, graph, log });
  const allPorts = [options.httpPort, options.httpsPort, ...options.reservedPorts];
  const hasOtherUse = allPorts.indexOf(port) !== allPorts.lastIndexOf(port);

  let failure: unknown = new Error(`port ${port} has another use`);
  for (const host of hasOtherUse ? [] : [webHost, ...(webPort ? [] : OTHER_LOOPBACKS)]) {
    try {
      const page = await start(host);
      lifetime.defer(() => page.close());
      return page.url;
    } catch (error) {
      failure = error;
    }
  }
  const message = `Cannot serve the web page: ${messageOf(failure)}. Change --web-port or --web-host.`;
  if (webPort) throw new UserError(message);
  log.warn(message);
  return undefined;
}
