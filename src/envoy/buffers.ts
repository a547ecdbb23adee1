import type { Listener } from './api/generated.ts';

// How much of a body Envoy holds while one side is slower than the other. Its defaults are 1 MiB for a connection and
// 16 MiB for an HTTP/2 stream, with which a few hundred paused downloads use up a pod's memory.

const KIB = 1024;

/** For each direction of a connection. Envoy reads 16 KiB at a time until it has more than this, hence the odd size. */
export const CONNECTION_BUFFER_BYTES = 32 * KIB - 1;

/** Envoy sizes a stream's buffers by its window. This is the least that HTTP/2 allows. */
export const STREAM_WINDOW_BYTES = 64 * KIB - 1;

/** It only has to be so large that paused streams never use it up and so stop the others on their connection. */
export const CONNECTION_WINDOW_BYTES = KIB * KIB * KIB;

/** The start of a request's body is kept up to this size, so that another pod can be tried. */
export const RETRY_BUFFER_BYTES = 384 * KIB;

/** A little more than the most that the firewall inspects of a request, and than what it usually does of a response. */
const INSPECTED_BYTES = { request: 13_107_200 + 64 * KIB, response: 576 * KIB };

/** A body waits for the verdict of a firewall that may block. `maxBodyBytes` is the route's limit, or 0 for none. */
export function inspectionBufferBytes(maxBodyBytes: number): number {
  const { request, response } = INSPECTED_BYTES;
  return Math.max(response, Math.min(request, maxBodyBytes || request));
}

/** How far a mirror may fall behind the real request. */
export const MIRROR_BUFFER_BYTES = 512 * KIB;

/** Linux's numbers for the protocol and the socket option. */
const [IPPROTO_TCP, TCP_NOTSENT_LOWAT] = [6, 25];

/**
 * Left alone, the kernel takes megabytes for a slow client and asks for more only much later. Envoy reads nothing from
 * the backend meanwhile, and would take that for the backend's silence. With this option it is asked every few KiB.
 */
const LITTLE_UNSENT = { level: IPPROTO_TCP, name: TCP_NOTSENT_LOWAT, int_value: 16 * KIB };

/** For a TCP listener. */
export const LISTENER_BUFFERS: Listener = {
  per_connection_buffer_limit_bytes: CONNECTION_BUFFER_BYTES,
  socket_options: process.platform === 'linux' ? [LITTLE_UNSENT] : undefined,
};
