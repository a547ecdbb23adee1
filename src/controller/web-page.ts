import { routingOf } from '../answers/explain/routing.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { HeldPort } from '../support/free-ports.ts';
import type { Lifetime } from '../support/lifetime.ts';
import { DEFAULT_PORTS } from '../support/ports.ts';
import { startWebPage, type WebPage } from '../web/server.ts';
import type { PageSource } from '../web/source.ts';
import type { Controller } from './controller.ts';
import type { WebPageFlags } from './flags.ts';

/**
 * Tenants are kept from the page by its port's number, on which all replicas must agree. So where the usual port is
 * taken, the page moves to another loopback address, and never to another port.
 */
const OTHER_LOOPBACKS = ['127.0.0.2', '127.0.0.3', '127.0.0.4', '127.0.0.5'];

function lostWatchesOf({ cluster, objects }: Controller): string[] {
  const connections = Object.entries(cluster?.source.connections ?? {});
  // What may not be read, and can be done without, was never watched.
  return connections.filter(([kind, isConnected]) => !isConnected && !objects.unlisted.get(kind)).map(([kind]) => kind);
}

function sourceOf(controller: Controller): PageSource {
  const { scheduler, translation, objects, model, files, ads } = controller;
  return {
    routing: { ...routingOf({ translation, objects }), model },
    scheduler,
    proxies: () => ads.proxies,
    isReady: () => controller.isReady,
    files,
    lostWatches: () => lostWatchesOf(controller),
  };
}

/** Returns the page's URL, if it is served. */
export async function serveWebPage(
  controller: Controller,
  { web, webHost, webPort }: WebPageFlags,
  lifetime: Lifetime,
  held?: HeldPort,
): Promise<string | undefined> {
  if (!web) return undefined;
  const { graph, log, options } = controller;
  const port = webPort ?? DEFAULT_PORTS.web;
  const start = (host: string): Promise<WebPage> =>
    startWebPage({ ...sourceOf(controller), host, port, held: held?.socket, graph, log });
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
