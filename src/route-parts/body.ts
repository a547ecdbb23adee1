// Where a request's body waits for its end: in memory, on disk, or nowhere.
import type { Route } from '../model/route.ts';

/** Envoy buffers in memory, where nginx spills to disk. */
export const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;

export interface BodyWish {
  /** 0 is unlimited. */
  limit: number;
  /** Every body is to be read to its end first. */
  holdsAll: boolean;
  /** A body without a length is to be given one. */
  addsLength: boolean;
}

/** `addsLengthUpToBytes` is the fleet's. Without it, a body can be given a length only by holding them all. */
export function bodyHoldingOf(
  { limit, holdsAll, addsLength }: BodyWish,
  action: Route['action'],
  addsLengthUpToBytes: number | undefined,
): Pick<Route, 'bufferBody' | 'streamsBody' | 'action'> {
  const backends = action.kind === 'forward' ? action.shares.map(({ backend }) => backend.settings) : [];
  // A gRPC client may wait for answers before it ends its request, so its body must not be held back.
  if (backends.some(({ protocol }) => protocol === 'http2')) return { streamsBody: true, action };
  const fitsMemory = limit > 0 && limit <= MAX_BUFFERED_BYTES;
  if (addsLengthUpToBytes === undefined) {
    return { ...((holdsAll || addsLength) && fitsMemory && { bufferBody: true }), streamsBody: true, action };
  }
  const isBuffered = holdsAll && fitsMemory;
  const isLarge = limit === 0 || limit > addsLengthUpToBytes;
  // The sidecar cannot read what Envoy has encrypted for a pod.
  const isSpooled = addsLength && isLarge && !isBuffered && !backends.some(({ tls }) => tls);
  return {
    ...(isBuffered && { bufferBody: true }),
    ...((isLarge || !addsLength) && { streamsBody: true }),
    action: isSpooled && action.kind === 'forward' ? { ...action, spoolsBody: true } : action,
  };
}
