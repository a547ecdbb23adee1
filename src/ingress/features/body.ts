import type { BackendSettings } from '../../model/backend.ts';
import type { Route } from '../../model/route.ts';
import { annotation } from '../options/option.ts';
import { integer, onOff, size } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';
import type { Effects } from '../snippets/effects.ts';
import { hasErrorPages } from './error-pages.ts';
import { upstreamOptions } from './upstream.ts';

/** Envoy buffers in memory, where nginx spills to disk. */
const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;

/** nginx's default. Routes with this limit share the fleet's, and so need no setting of their own. */
export const DEFAULT_MAX_BODY_BYTES = 1024 * 1024;

export const bodyOptions = {
  maxSize: annotation('proxy-body-size', {
    parse: size,
    default: '1m',
    setting: true,
    risk: 'Medium',
    help: 'A larger request body gets 413; 0 is unlimited. WebSockets are not counted.',
  }),
  requestBuffering: annotation('proxy-request-buffering', {
    parse: onOff,
    setting: true,
    help: 'Unless it is `off`, a body without a length is read to its end first, so that the backend gets a Content-Length.',
    differs:
      'For an HTTPS backend whose `proxy-body-size` is above 1 MiB, such a body gets a length only with `on`, and up to a limit of 16 MiB.',
  }),
  responseBuffering: annotation('proxy-buffering', {
    parse: onOff,
    default: 'off',
    setting: true,
    help: '`on` lets `limit-rate` apply.',
    differs: 'Responses are always streamed.',
  }),
  rate: annotation('limit-rate', {
    parse: integer(),
    default: '0',
    setting: true,
    help: 'Caps each response at that many KiB a second, if `proxy-buffering` is on.',
  }),
};

type BodyHandling = Pick<Route, 'maxBodyBytes' | 'bufferBody' | 'streamsBody' | 'action'>;

const backendsIn = (action: Route['action']): BackendSettings[] =>
  action.kind === 'forward' ? action.shares.map(({ backend }) => backend.settings) : [];

/** The limit of a request's body, and where it waits for its end: in memory, on disk, or nowhere. */
export function bodyHandlingOf(
  context: Context,
  action: Route['action'],
  snippet: Pick<Effects, 'maxBodyBytes' | 'errorPages'>,
): BodyHandling {
  const limit = snippet.maxBodyBytes ?? context.value(bodyOptions.maxSize);
  const backends = backendsIn(action);
  // A gRPC client may wait for answers before it ends its request, so its body must not be held back.
  const isGrpc =
    context.value(upstreamOptions.protocol).startsWith('GRPC') || backends.some(({ protocol }) => protocol === 'http2');
  const buffering = context.value(bodyOptions.requestBuffering);
  // Envoy can ask for an error page only once it has the whole request.
  const wantsBuffer = buffering ?? (hasErrorPages(context) || snippet.errorPages !== undefined);
  const isBuffered = wantsBuffer && limit > 0 && limit <= MAX_BUFFERED_BYTES && !isGrpc;
  const needsLength = buffering !== false && !isGrpc;
  const isLarge = limit === 0 || limit > DEFAULT_MAX_BODY_BYTES;
  // The sidecar cannot read what Envoy has encrypted for a pod.
  const isSpooled = needsLength && isLarge && !isBuffered && !backends.some(({ tls }) => tls);
  return {
    ...(limit !== DEFAULT_MAX_BODY_BYTES && { maxBodyBytes: limit }),
    ...(isBuffered && { bufferBody: true }),
    ...((isLarge || !needsLength) && { streamsBody: true }),
    action: isSpooled && action.kind === 'forward' ? { ...action, spoolsBody: true } : action,
  };
}

export function responseRateOf(context: Context): number | undefined {
  return (context.value(bodyOptions.responseBuffering) && context.value(bodyOptions.rate)) || undefined;
}
