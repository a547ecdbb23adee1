// Directives that mean what an annotation or a key of the ConfigMap does. Their values lie over those of the options,
// so the features need not know of snippets.

import { ValueError } from '../../references/value-error.ts';
import { backendTlsOptions } from '../features/backend-tls.ts';
import { bodyOptions } from '../features/body.ts';
import { compressionOptions } from '../features/compression.ts';
import { firewallOptions } from '../features/firewall.ts';
import { headerOptions } from '../features/headers.ts';
import { redirectOptions } from '../features/redirects.ts';
import { timeoutOptions } from '../features/timeouts.ts';
import { tlsOptions } from '../features/tls.ts';
import { tracingOptions } from '../features/tracing.ts';
import { upstreamOptions } from '../features/upstream.ts';
import type { Option, Parser } from '../options/option.ts';
import { nameOfOption } from '../options/option.ts';
import { duration, onOff, size } from '../options/parsers.ts';
import { valueIn } from '../options/values.ts';
import type { Context, Overlay } from '../routes/context.ts';
import { kindOf } from './kinds.ts';
import { type Directive, translating, untranslatable } from './syntax.ts';

function to<T>(option: Option<T>, text: string, parse: Parser<T> = option.parse): Overlay {
  return { [nameOfOption(option)]: parse(text) };
}

/** nginx also takes milliseconds, which are rounded up. */
function seconds(text: string): number {
  const [, milliseconds] = /^(\d{1,9})ms$/.exec(text) ?? [];
  return milliseconds === undefined ? duration(text) : Math.ceil(Number(milliseconds) / 1000);
}

const timeout: Parser<number> = (text) => Math.max(1, seconds(text));

/** By the directive's name, in which `proxy_` also stands for `grpc_`. */
const MEANINGS: Record<string, Parser<Overlay>> = {
  proxy_connect_timeout: (text) => to(upstreamOptions.connectTimeout, text, timeout),
  proxy_read_timeout: (text) => to(timeoutOptions.read, text, timeout),
  proxy_send_timeout: (text) => to(timeoutOptions.send, text, timeout),
  proxy_next_upstream: (text) => to(timeoutOptions.nextUpstream, text.replace(/ ?\bupdating\b/, '')),
  proxy_next_upstream_tries: (text) => to(timeoutOptions.tries, text),
  proxy_next_upstream_timeout: (text) => to(timeoutOptions.triesTimeout, text, seconds),
  proxy_buffer_size: (text) => to(upstreamOptions.bufferSize, text),
  proxy_buffering: (text) => to(bodyOptions.responseBuffering, text),
  proxy_request_buffering: (text) => to(bodyOptions.requestBuffering, text),
  proxy_ssl_name: (text) => to(backendTlsOptions.name, text),
  proxy_ssl_server_name: (text) => to(backendTlsOptions.sendName, text),
  proxy_ssl_protocols: (text) => to(backendTlsOptions.protocols, text),
  proxy_ssl_ciphers: (text) => to(backendTlsOptions.ciphers, text),
  // Envoy passes on the other headers that nginx hides, such as Date.
  proxy_pass_header: (text) => (text.toLowerCase() === 'server' ? to(headerOptions.backendServer, 'true') : {}),
  limit_rate: (text) => to(bodyOptions.rate, text, (rate) => Math.ceil(size(rate) / 1024)),
  absolute_redirect: (text) => to(redirectOptions.relative, text, (word) => !onOff(word)),
  port_in_redirect: (text) => to(redirectOptions.usePort, text, onOff),
  ssl_ciphers: (text) => to(tlsOptions.ciphers, text),
  ssl_protocols: (text) => to(tlsOptions.protocols, text),
  ssl_prefer_server_ciphers: (text) => to(tlsOptions.preferServer, text, onOff),
  gzip: (text) => to(compressionOptions.gzip, text, onOff),
  gzip_types: (text) => to(compressionOptions.gzipTypes, text),
  gzip_comp_level: (text) => to(compressionOptions.gzipLevel, text),
  gzip_min_length: (text) => to(compressionOptions.gzipMinLength, text, (bytes) => Math.min(size(bytes), 2 ** 31)),
  modsecurity: (text) => to(firewallOptions.enable, text, onOff),
  modsecurity_transaction_id: (text) => to(firewallOptions.transactionId, text),
  opentelemetry: (text) => to(tracingOptions.enable, text, onOff),
  opentelemetry_operation_name: (text) => to(tracingOptions.operation, text),
};

/** What the directives of one block set. A value that cannot be used guards nothing, and goes to `warn`. */
export function buildOverlay(list: readonly Directive[], context: Context, warn: (error: ValueError) => void): Overlay {
  const overlay: Record<string, unknown> = {};
  for (const directive of list.filter((other) => kindOf(other) === 'option')) {
    const { name, args } = directive;
    const speaksOtherwise = context.ingress && !context.value(upstreamOptions.protocol).startsWith('GRPC');
    if (name.startsWith('grpc_') && speaksOtherwise) continue;
    try {
      if (name === 'gzip' && args[0] === 'off' && valueIn(context.env.settings, compressionOptions.gzip)) {
        throw untranslatable(directive, "cannot undo the ConfigMap's use-gzip");
      }
      const meaning = MEANINGS[name.replace(/^grpc_/, 'proxy_')];
      const values = translating(directive, () => meaning?.(args.join(' ')));
      Object.assign(overlay, values);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      warn(error);
    }
  }
  return overlay;
}

/** `over` laid on `under`. Either is absent where no snippet sets an option. */
export function overlaid(under: Overlay | undefined, over: Overlay | undefined): Overlay | undefined {
  return over === undefined || Object.keys(over).length === 0 ? under : { ...under, ...over };
}

/** What is left of a server's values in a location of the Ingress, whose own annotations beat them. */
export function unlessAnnotated(
  overlay: Overlay | undefined,
  { values }: NonNullable<Context['ingress']>,
): Overlay | undefined {
  return overlay && Object.fromEntries(Object.entries(overlay).filter(([name]) => !(name in values.byName)));
}
