import type { TlsSettings } from '../../model/port.ts';
import { cipherList, curveList, tlsVersions } from '../options/ciphers.ts';
import { annotation, setting } from '../options/option.ts';
import { boolean, duration, integer } from '../options/parsers.ts';
import { type Values, valueIn } from '../options/values.ts';
import { connectionOptions } from './connections.ts';

export const tlsOptions = {
  ciphers: annotation('ssl-ciphers', {
    parse: cipherList,
    setting: true,
    scope: 'host',
    help: 'The ciphers for TLS 1.2 and below, as an OpenSSL list.',
    differs: 'Those that Envoy lacks, such as all DHE ones, are left out.',
  }),
  preferServer: annotation('ssl-prefer-server-ciphers', {
    parse: boolean,
    default: 'true',
    scope: 'host',
    help: "Whether the server's order of ciphers beats the client's.",
  }),
  passthrough: annotation('ssl-passthrough', {
    parse: boolean,
    default: 'false',
    guards: true,
    scope: 'host',
    help: 'With `--enable-ssl-passthrough`, hands TLS connections unopened to the Service at `/`. No guard applies to them.',
  }),
  protocols: setting('ssl-protocols', {
    parse: tlsVersions,
    default: 'TLSv1.2 TLSv1.3',
    help: 'The TLS versions that clients may use.',
  }),
  tickets: setting('ssl-session-tickets', {
    parse: boolean,
    default: 'true',
    help: 'Lets clients resume a session by ticket.',
    differs: 'On by default, since Envoy resumes TLS 1.3 in no other way.',
  }),
  sessionCache: setting('ssl-session-cache', {
    parse: boolean,
    default: 'true',
    help: 'Lets clients resume a TLS 1.2 session by its id.',
  }),
  sessionTimeout: setting('ssl-session-timeout', {
    parse: duration,
    help: 'How long a session can be resumed. Without it, two hours.',
    differs: 'It does not hold for TLS 1.3.',
  }),
  curves: setting('ssl-ecdh-curve', {
    parse: curveList,
    default: 'auto',
    help: 'The curves for key exchange with clients, such as `X25519:secp384r1`.',
  }),
  rejectHandshake: setting('ssl-reject-handshake', {
    parse: boolean,
    default: 'false',
    help: 'Closes TLS connections for names that no `tls` section covers.',
  }),
  hsts: setting('hsts', { parse: boolean, default: 'true', help: 'Sends Strict-Transport-Security over TLS.' }),
  hstsMaxAge: setting('hsts-max-age', { parse: integer(), default: '31536000', help: 'Its `max-age`.' }),
  hstsSubdomains: setting('hsts-include-subdomains', {
    parse: boolean,
    default: 'true',
    help: 'Adds `includeSubDomains`.',
  }),
  hstsPreload: setting('hsts-preload', { parse: boolean, default: 'false', help: 'Adds `preload`.' }),
};

const options = tlsOptions;

export function hstsOf(settings: Values): string | undefined {
  const hsts = [
    `max-age=${valueIn(settings, options.hstsMaxAge)}`,
    ...(valueIn(settings, options.hstsSubdomains) ? ['includeSubDomains'] : []),
    ...(valueIn(settings, options.hstsPreload) ? ['preload'] : []),
  ];
  return valueIn(settings, options.hsts) ? hsts.join('; ') : undefined;
}

export function tlsSettingsOf(settings: Values): TlsSettings {
  return {
    parameters: {
      ...valueIn(settings, options.protocols),
      ciphers: valueIn(settings, options.ciphers),
      curves: valueIn(settings, options.curves),
    },
    sessionTickets: valueIn(settings, options.tickets),
    sessionCache: valueIn(settings, options.sessionCache),
    sessionSeconds: valueIn(settings, options.sessionTimeout),
    http2: valueIn(settings, connectionOptions.http2),
  };
}
