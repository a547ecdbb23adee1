import { messageOf, UserError } from '../../support/errors.ts';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { startWebPage, type WebPage } from '../../web/server.ts';
import type { WebPageFlags } from '../flags/web-page.ts';
import type { Controller } from './controller.ts';
import type { Lifetime } from './lifetime.ts';

/** Returns the page's URL. Call it before the controller starts, since no backend may have its port. */
export async function serveWebPage(
  controller: Controller,
  { web, webHost: host, webPort }: WebPageFlags,
  lifetime: Lifetime,
): Promise<string | undefined> {
  if (!web) return undefined;
  const { graph, scheduler, translation, objects, log, ads, options } = controller;
  const start = (port: number): Promise<WebPage> =>
    startWebPage({ host, port, graph, scheduler, translation, objects, log, proxies: () => ads.proxies });
  const isTaken = [options.httpPort, options.httpsPort, ...options.reservedPorts].includes(DEFAULT_PORTS.web);
  const starting = webPort ? start(webPort) : start(isTaken ? 0 : DEFAULT_PORTS.web).catch(() => start(0));
  const page = await starting.catch((error: unknown) => {
    throw new UserError(`Cannot serve the web page: ${messageOf(error)}. Change --web-port or --web-host.`);
  });
  lifetime.defer(() => page.close());
  options.reservedPorts.push(webPort ?? Number(new URL(page.url).port));
  return page.url;
}
