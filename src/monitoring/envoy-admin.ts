import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';

/** Envoy answers on the thread that applies the configuration, which a large one keeps busy. */
const TIMEOUT_MS = 20_000;

export function openAdminPage(port: number, path: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = get({ host: '127.0.0.1', port, path, agent: false, timeout: TIMEOUT_MS }, resolve);
    request.on('timeout', () => request.destroy(new Error(`no answer within ${TIMEOUT_MS / 1000} s`)));
    request.on('error', (error) => reject(new Error(`Envoy does not answer on port ${port}: ${error.message}`)));
  });
}

export async function readAdminPage(port: number, path: string): Promise<string> {
  return text(await openAdminPage(port, path));
}
