import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Graph } from '../incremental/graph.ts';
import type { Address } from '../support/listen.ts';
import type { Logger } from '../support/log.ts';
import type { PageSource } from './source.ts';

export interface WebPageOptions extends PageSource {
  host: string;
  /** 0 takes a free one. */
  port: number;
  held?: Address['held'];
  graph: Pick<Graph, 'onSettled'>;
  log: Logger;
}

export interface WebPage {
  url: string;
  close(): Promise<void>;
}

/**
 * Serves the read-only page. It may start before or after the graph's first batch, and rejects with the system's error
 * if it cannot listen. Until somebody looks, it loads no more code, and all it does for a change is to count it.
 */
export async function startWebPage(options: WebPageOptions): Promise<WebPage> {
  const { host, port, held, graph, log } = options;
  const started = Date.now();
  let settled = 0;
  graph.onSettled(() => settled++);
  const batches = (): string => `${started}-${settled}`;

  const server = createServer();
  await once(server.listen(held ?? { host, port }), 'listening');
  const bound = server.address() as AddressInfo;
  const page = { ...options, batches, boundAddress: bound.address };

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { respond } = await import('./respond.ts');
    await respond(page, request, response);
  }
  server.on('request', (request, response) => {
    answer(request, response).catch((error: unknown) => {
      log.error({ err: error }, 'The web page could not answer a request');
      if (!response.headersSent) response.writeHead(500);
      response.end();
    });
  });

  return {
    url: `http://${isIPv6(bound.address) ? `[${bound.address}]` : bound.address}:${bound.port}/`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
