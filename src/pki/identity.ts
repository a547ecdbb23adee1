import { readFileSync, watchFile } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { equal } from '../support/equal.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Logger } from '../support/log.ts';

/** PEM, under the names that `node:tls` uses. */
export interface TlsCredentials {
  cert: string;
  key: string;
  /** Whom the other side's certificate must come from. */
  ca?: string;
}

/** A server's certificate, which may be replaced while it runs. */
export class Identity {
  #current: TlsCredentials | undefined;
  readonly #followers: ((credentials: TlsCredentials) => void)[] = [];

  get current(): TlsCredentials | undefined {
    return this.#current;
  }

  /** Throws, and changes nothing, if the credentials cannot be used. */
  set(credentials: TlsCredentials): void {
    if (equal(credentials, this.#current)) return;
    createSecureContext(credentials);
    this.#current = credentials;
    for (const follower of this.#followers) follower(credentials);
  }

  /** Calls `follower` with the present credentials, if there are any, and with all later ones. */
  follow(follower: (credentials: TlsCredentials) => void): void {
    this.#followers.push(follower);
    if (this.#current) follower(this.#current);
  }
}

const POLL_MS = 1000;

/** Follows a certificate and key that something else issues, such as cert-manager. */
export function identityFromFiles(certFile: string, keyFile: string, log: Logger): Identity {
  const identity = new Identity();
  const load = (): void => identity.set({ cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') });
  const explain = (error: unknown): string => `Cannot use ${certFile} with the key ${keyFile}: ${messageOf(error)}.`;
  try {
    load();
  } catch (error) {
    throw new UserError(`${explain(error)} Give a certificate and its key, in PEM.`);
  }
  for (const file of [certFile, keyFile]) {
    watchFile(file, { interval: POLL_MS, persistent: false }, () => {
      try {
        load();
      } catch (error) {
        log.warn(`${explain(error)} The previous certificate stays in use.`);
      }
    });
  }
  return identity;
}
