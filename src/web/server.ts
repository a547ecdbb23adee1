import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6 } from 'node:net';
import type { Graph } from '../incremental/graph.ts';
import { type Address, bind, shut } from '../support/listen.ts';
import type { Logger } from '../support/log.ts';
import type { PageSource } from './source.ts';

export interface WebPageOptions extends PageSource, Address {
  host: string;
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
  const { graph, log } = options;
  const started = Date.now();
  let settled = 0;
  graph.onSettled(() => settled++);
  const batches = (): string => `${started}-${settled}`;

  const server = createServer();
  const bound = await bind(server, options);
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
    close: () => shut(server),
  };
}
