// A Gateway's Envoys run in a tenant's namespace, where any program can take their certificate and speak ADS. So each
// such fleet has a quota on what the controller keeps for it.

import type { FleetView } from './fleets.ts';
import type { Request } from './wire.ts';

/** Well above a Gateway's 100 pods, also while they are being replaced. */
export const MAX_STREAMS = 256;
export const MAX_KEPT_BYTES = 64 * 1024 * 1024;
/** Envoy answers each response, and 5,000 of them hold five million resources. */
export const MAX_UNANSWERED = 5000;

/** Roughly what an entry of a map or a list costs besides its text. */
const ENTRY_BYTES = 200;

/** What a request makes the controller keep. Names that the fleet has are bounded by its configuration, and are free. */
export function keptBytesOf(request: Request, view: FleetView, isHeldBack: boolean): number {
  const { kind, subscribe, unsubscribe, versions, nonce, error = '' } = request;
  const known = kind && view.resources[kind];
  let bytes = 0;
  for (const name of subscribe) {
    if (isHeldBack || !known?.has(name)) bytes += ENTRY_BYTES + name.length;
  }
  for (const [name, version] of Object.entries(versions)) {
    const isFree = !isHeldBack && known?.has(name) && version.length < ENTRY_BYTES;
    if (!isFree) bytes += ENTRY_BYTES + name.length + version.length;
  }
  if (!isHeldBack) return bytes;
  for (const text of [...unsubscribe, nonce, error]) bytes += ENTRY_BYTES + text.length;
  return bytes;
}

/** Ends a stream, for this reason. Its Envoy serves on, and connects again with a clean account. */
export type EndStream = (reason: string) => void;

/** The streams of one fleet. */
export class Quota {
  readonly #keptBytes = new Map<EndStream, number>();
  #total = 0;

  get isUnused(): boolean {
    return this.#keptBytes.size === 0;
  }

  admit(end: EndStream): void {
    if (this.#keptBytes.size < MAX_STREAMS) this.#keptBytes.set(end, 0);
    else end(`its Gateway already has ${MAX_STREAMS} streams`);
  }

  release(end: EndStream): void {
    this.#total -= this.#keptBytes.get(end) ?? 0;
    this.#keptBytes.delete(end);
  }

  /** Beyond the quota, the dearest streams end. They count as streams until their peers have let go. */
  charge(end: EndStream, bytes: number): void {
    this.#keptBytes.set(end, (this.#keptBytes.get(end) ?? 0) + bytes);
    this.#total += bytes;
    if (this.#total <= MAX_KEPT_BYTES) return;
    for (const [endDearest, kept] of [...this.#keptBytes].sort(([, left], [, right]) => right - left)) {
      if (this.#total <= MAX_KEPT_BYTES) break;
      this.#total -= kept;
      this.#keptBytes.set(endDearest, 0);
      endDearest('it has asked for too much that its Gateway does not have');
    }
  }
}
