import { type Directive, everyDirective } from './syntax.ts';

/**
 * - `flow` runs in order, and `effect` holds wherever it stands in its block.
 * - `tuning` changes nothing that a client sees, and `lost` does, but is no guard. Both are ignored.
 * - `unknown` might be a guard.
 */
export type DirectiveKind = 'flow' | 'effect' | 'location' | 'tuning' | 'lost' | 'unknown';

const names = (text: string): RegExp => new RegExp(`^(${text.trim().split(/\s+/).join('|')})$`);

const KINDS: [RegExp, DirectiveKind][] = [
  [names('set if return rewrite break internal limit_except'), 'flow'],
  [names('location'), 'location'],
  [
    names(`more_(set|clear)_(input_)?headers add_header expires (proxy|grpc)_(set|hide)_header allow deny
      auth_request_set client_max_body_size default_type access_log satisfy`),
    'effect',
  ],
  [
    names(`.*_buffers? .*_buffer_size .*_buffers_size .*_buffering .*_timeout .*_hash_(max|bucket)_size keepalive.*
      resolver tcp_no(delay|push) sendfile.* aio.* server_tokens log_not_found log_subrequest error_log rewrite_log
      proxy_http_version proxy_(max_temp_file|temp_file_write)_size (proxy|grpc)_socket_keepalive lingering_.*
      chunked_transfer_encoding http2_.* ssl_session_.* worker_.* env load_module pcre_jit thread_pool lua_shared_dict
      client_body_in_.* .*_temp_path open_file_cache.* reset_timedout_connection proxy_ignore_client_abort
      uninitialized_variable_warn proxy_pass_header`),
    'tuning',
  ],
  [
    names(`sub_filter.* proxy_cache.* proxy_no_cache proxy_ignore_headers gzip.* gunzip brotli.* charset.* etag error_page
      proxy_intercept_errors proxy_redirect proxy_cookie_.* (proxy|grpc)_next_upstream.* limit_(req|conn|rate).*
      proxy_ssl_(name|server_name|session_reuse|protocols|ciphers) ssl_stapling.* underscores_in_headers
      ignore_invalid_headers (absolute|port_in|server_name_in)_redirect opentelemetry.* opentracing.* mirror.* types
      map geo geoip2 split_clients log_format upstream server`),
    'lost',
  ],
];

/** oauth2-proxy's documented Lua only relays a second cookie, and all of the auth service's cookies are relayed. */
const COOKIE_RELAY =
  /^(if ngx\.var\.\w+ ~= "" then ngx\.header\["Set-Cookie"\] = "[\w=-]+" \.\. ngx\.var\.\w+ \.\. ngx\.var\.auth_cookie:match\("\(; \.\*\)"\) end ?)+$/;

export function kindOf({ name, args, foreign }: Directive): DirectiveKind {
  if (foreign !== undefined) return COOKIE_RELAY.test(foreign.trim().replace(/\s+/g, ' ')) ? 'tuning' : 'unknown';
  if (args[0] === 'on' && /^proxy_pass_request_(headers|body)$/.test(name)) return 'tuning';
  if (args[0] === 'off' && /^((proxy|grpc)_ssl_verify|modsecurity|autoindex|proxy_redirect)$/.test(name)) {
    return 'tuning';
  }
  return KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? 'unknown';
}

/** Whether dropping the directives could let through a request that they would refuse. */
export function mightGuard(list: readonly Directive[]): boolean {
  return [...everyDirective(list)].some(
    (directive) =>
      kindOf(directive) === 'unknown' ||
      /^(deny|internal|location)$/.test(directive.name) ||
      (directive.name === 'return' && Number(directive.args[0]) >= 400),
  );
}
