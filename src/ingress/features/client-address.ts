import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import type { Text } from '../../model/text.ts';
import { setting } from '../options/option.ts';
import { boolean, cidrs, headerName } from '../options/parsers.ts';
import { type Values, valueIn } from '../options/values.ts';
import type { Context } from '../routes/context.ts';

export const clientAddressOptions = {
  forwardedHeaders: setting('use-forwarded-headers', {
    parse: boolean,
    default: 'false',
    help: "Takes the client's address, scheme, port and host from the X-Forwarded headers of trusted proxies.",
    differs: 'Only peers in `proxy-real-ip-cidr` are believed.',
  }),
  realIp: setting('enable-real-ip', {
    parse: boolean,
    default: 'false',
    help: "Takes only the client's address from trusted proxies.",
  }),
  trusted: setting('proxy-real-ip-cidr', {
    parse: cidrs,
    default: '0.0.0.0/0',
    whenInvalid: [],
    help: 'The proxies whose PROXY and X-Forwarded headers are believed. With the default, any IPv4 client can choose its address.',
    differs: 'A TCP service that passes a PROXY header on refuses other peers.',
  }),
  header: setting('forwarded-for-header', {
    parse: headerName,
    default: 'X-Forwarded-For',
    help: "The header with the client's address.",
  }),
  hostHeader: setting('forwarded-host-header', {
    parse: headerName,
    default: 'X-Forwarded-Host',
    help: 'The header that backends get as X-Original-Forwarded-Host.',
  }),
  fullChain: setting('compute-full-forwarded-for', {
    parse: boolean,
    default: 'false',
    help: 'Appends the peer to X-Forwarded-For instead of replacing the list.',
  }),
  proxyProtocol: setting('use-proxy-protocol', {
    parse: boolean,
    default: 'false',
    help: 'Demands a PROXY header, version 1 or 2, on both ports.',
  }),
};

const options = clientAddressOptions;

const PUBLIC_AUTHORITY: Text = [{ fact: 'publicAuthority' }];

/** The Host for backends, where a trusted proxy may name another than the one that chose the route. */
export function forwardedAuthority(context: Context): Text | undefined {
  return context.value(options.forwardedHeaders) ? PUBLIC_AUTHORITY : undefined;
}

/** Nothing for the default header, X-Forwarded-Host, which the listener already passes on for every route. */
export function originalHostHeaders(context: Context): HeaderEdit[] {
  const name = context.value(options.hostHeader);
  return name === options.hostHeader.fallback ? [] : [setHeader('x-original-forwarded-host', { fact: 'header', name })];
}

export function clientAddressOf(
  settings: Values,
): Pick<HttpSettings, 'proxyProtocol' | 'proxyHeaderSenders' | 'trustedProxies'> {
  const believeOrigin = valueIn(settings, options.forwardedHeaders);
  const ranges = valueIn(settings, options.trusted);
  const trustedProxies = {
    ranges,
    addressHeader: valueIn(settings, options.header),
    believeOrigin,
    keepChain: believeOrigin && valueIn(settings, options.fullChain),
  };
  const trusts = (believeOrigin || valueIn(settings, options.realIp)) && ranges.length > 0;
  return {
    proxyProtocol: valueIn(settings, options.proxyProtocol),
    proxyHeaderSenders: ranges,
    trustedProxies: trusts ? trustedProxies : undefined,
  };
}
