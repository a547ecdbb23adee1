import type { Route } from '../../model/route.ts';
import { bodyHoldingOf } from '../../route-parts/body.ts';
import { annotation } from '../options/option.ts';
import { integer, onOff, size } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';
import type { Effects } from '../snippets/effects.ts';
import { hasErrorPages } from './error-pages.ts';
import { upstreamOptions } from './upstream.ts';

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

/** The limit of a request's body, and where it waits for its end: in memory, on disk, or nowhere. */
export function bodyHandlingOf(
  context: Context,
  action: Route['action'],
  snippet: Pick<Effects, 'maxBodyBytes' | 'errorPages'>,
): BodyHandling {
  const limit = snippet.maxBodyBytes ?? context.value(bodyOptions.maxSize);
  const isGrpc = context.value(upstreamOptions.protocol).startsWith('GRPC');
  const buffering = !isGrpc && context.value(bodyOptions.requestBuffering);
  // Envoy can ask for an error page only once it has the whole request.
  const holdsAll = buffering ?? (hasErrorPages(context) || snippet.errorPages !== undefined);
  return {
    ...(limit !== DEFAULT_MAX_BODY_BYTES && { maxBodyBytes: limit }),
    ...bodyHoldingOf({ limit, holdsAll, addsLength: buffering !== false }, action, DEFAULT_MAX_BODY_BYTES),
  };
}

export function responseRateOf(context: Context): number | undefined {
  return (context.value(bodyOptions.responseBuffering) && context.value(bodyOptions.rate)) || undefined;
}
