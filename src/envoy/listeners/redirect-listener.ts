import type { RedirectPort } from '../../model/port.ts';
import type { Draft } from '../../xds/resource.ts';
import type { HttpConnectionManager, Listener, Route } from '../api/generated.ts';
import { extension, seconds } from '../api/pack.ts';
import { CONNECTION_MANAGER } from '../http/connection-manager.ts';
import type { ListenerSettings } from './listeners.ts';
import { listenerOn, proxyProtocolFilters } from './listeners.ts';

const RESPONSE_CODES = {
  301: 'MOVED_PERMANENTLY',
  302: 'FOUND',
  307: 'TEMPORARY_REDIRECT',
  308: 'PERMANENT_REDIRECT',
} as const;

/** These are fixed, since a change to them would drain the listener. */
const IDLE_SECONDS = 75;
const HEADER_SECONDS = 60;

/** Sends every request to the same host and URI over HTTPS, and knows nothing of hosts. */
export function redirectListener(redirect: RedirectPort, settings: ListenerSettings): Draft {
  const { name } = redirect;
  const route: Route = {
    match: { prefix: '/' },
    redirect: { https_redirect: true, response_code: RESPONSE_CODES[redirect.status] },
  };
  const manager: HttpConnectionManager = {
    stat_prefix: name,
    route_config: { virtual_hosts: [{ name, domains: ['*'], routes: [route] }] },
    strip_any_host_port: true,
    http_protocol_options: { accept_http_10: true, default_host_for_http_10: 'localhost' },
    common_http_protocol_options: { idle_timeout: seconds(IDLE_SECONDS) },
    request_headers_timeout: seconds(HEADER_SECONDS),
    server_header_transformation: 'PASS_THROUGH',
    http_filters: [extension('router', 'envoy.extensions.filters.http.router.v3.Router', {})],
  };
  const message: Listener = {
    ...listenerOn(redirect, settings),
    listener_filters: proxyProtocolFilters(redirect.proxyProtocol),
    filter_chains: [{ filters: [extension(name, CONNECTION_MANAGER, manager)] }],
  };
  return { message };
}
