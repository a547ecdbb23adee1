import { createReadStream } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { UserError } from '../support/errors.ts';
import { asTextFault, readStreamText } from '../support/text-files.ts';

/** What a request needs to trust the API server and be trusted by it. */
export interface ApiIdentity
  extends Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'auth' | 'servername' | 'rejectUnauthorized' | 'agent'> {
  headers: Record<string, string | string[]>;
}

/** `wasRefused` says that the API server answered 401 to the last identity. */
export type LoadIdentity = (wasRefused: boolean) => Promise<ApiIdentity>;

export const IDENTITY_MAX_AGE_MS = 60_000;

/** Keeps an identity for a minute, since its files rotate, or until it is refused. */
export class Credentials {
  readonly #load: LoadIdentity;
  #loading: Promise<ApiIdentity> | undefined;
  #held: { identity: ApiIdentity; expires: number } | undefined;
  #wasRefused = false;

  constructor(load: LoadIdentity) {
    this.#load = load;
  }

  async current(): Promise<ApiIdentity> {
    if (this.#held && !this.#wasRefused && performance.now() < this.#held.expires) return this.#held.identity;
    // All requests share one load, which may be waiting for a person to sign in.
    this.#loading ??= this.#reload().finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  /** A late 401 for an identity that has been replaced already says nothing about the new one. */
  refuse(identity: ApiIdentity): void {
    if (identity === this.#held?.identity) this.#wasRefused = true;
  }

  async #reload(): Promise<ApiIdentity> {
    const identity = await this.#load(this.#wasRefused);
    this.#held = { identity, expires: performance.now() + IDENTITY_MAX_AGE_MS };
    this.#wasRefused = false;
    return identity;
  }
}

/** `what` names the file in the error. */
export async function readCredentialFile(what: string, path: string): Promise<string> {
  try {
    return (await readStreamText(createReadStream(path))).trim();
  } catch (error) {
    throw new UserError(`Cannot read the ${what} ${path}: it ${asTextFault(error).message}`);
  }
}
