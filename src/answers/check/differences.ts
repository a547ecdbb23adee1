// An option's `differs` text covers all of its values. This says for which of them it holds.
import { size } from '../../ingress/options/parsers.ts';
import { optionNamed, WrittenOptions } from './written.ts';

type Test = (text: string, written: WrittenOptions) => boolean;

/** Each value that differs is already reported as a problem, and any other behaves the same. */
const reportedAsProblem: Test = () => false;
/** The difference is there with or without the option, so it is one of the general ones. */
const general: Test = () => false;
/** Each directive is judged by `snippet-differences.ts`. */
const snippet: Test = () => false;
/** Only the default differs, and a value that is written replaces it. */
const onlyByDefault: Test = () => false;

const hasVariable: Test = (text) => text.includes('$');
const isOn: Test = (text) => /^(1|t|true|on)$/i.test(text);
const wordsOf = (text: string): string[] => text.toLowerCase().split(/\s+/);
const retries = (written: WrittenOptions): boolean => !wordsOf(written.text('proxy-next-upstream')).includes('off');
const limitsSeveralHosts: Test = (text, { hosts }) => Number(text) > 0 && hosts.length > 1;
const MIB = 2 ** 20;

function isPatternAliasAffected(text: string, { ingress, translated }: WrittenOptions): boolean {
  if (!/[*~]|(^|[\s,])\./.test(text)) return false;
  const hosts = [...translated.translation.model.hosts.values()];
  return Boolean(ingress?.hostRules.some(({ tls }) => tls)) || hosts.some(({ name }) => name.startsWith('*.'));
}

/** ingress-nginx spells out the port, which comes to the same URL if it is the scheme's own. */
function isPortLost(text: string, written: WrittenOptions): boolean {
  const { httpPort, httpsPort } = written.translated.controller.options;
  const mayBeUnusual = httpPort !== 80 || httpsPort !== 443 || written.isOn('use-forwarded-headers');
  return isOn(text, written) && mayBeUnusual && !written.isOn('use-port-in-redirects');
}

function isNotInherited(_: string, written: WrittenOptions): boolean {
  const namespace = written.ingress?.info.namespace;
  const wouldInherit = (other: WrittenOptions): boolean =>
    other.ingress?.info.namespace !== namespace && !other.has('proxy-ssl-secret');
  return !written.isOn('proxy-ssl-location-only') && written.neighbours.some(wouldInherit);
}

/** Envoy has every suite of these families. */
const WHOLE_FAMILY = /^(?=.*\b(k?EECDH|k?ECDHE?)\b)(?=.*\b(AESGCM|CHACHA20)\b)/;

/** The terms of an OpenSSL cipher list that add some suite which Envoy lacks. */
function lostCiphers(list: string): string[] {
  const adding = list.split(/[:,\s"']+/).filter((term) => /^[A-Za-z]/.test(term) && !term.startsWith('TLS_'));
  return adding.filter((term) => {
    try {
      return String(optionNamed('ssl-ciphers')?.parse(term)) !== term && !WHOLE_FAMILY.test(term);
    } catch {
      return true;
    }
  });
}

/** nginx itself offers no DHE suite without `ssl-dh-param`. */
export function losesServerCiphers(text: string, written: WrittenOptions): boolean {
  return lostCiphers(text).some((term) => !/^k?(DHE|EDH)\b/.test(term) || written.has('ssl-dh-param'));
}

function retriesOtherFailures(text: string): boolean {
  const words = wordsOf(text);
  if (words.includes('off')) return false;
  return words.includes('invalid_header') || (words.includes('timeout') && !words.includes('error'));
}

function someIngressHasList(_: string, { translated }: WrittenOptions): boolean {
  const lists = ['allowlist-source-range', 'whitelist-source-range', 'denylist-source-range'];
  const served = [...translated.translation.served.values()];
  return served.some((ingress) => lists.some((name) => new WrittenOptions(translated, ingress).has(name)));
}

export function isSnippet(name: string): boolean {
  return DIFFERS_WHEN[name] === snippet;
}

/** By the annotation's name, or else the key's. An option without an entry differs whatever its value. */
export const DIFFERS_WHEN: Readonly<Record<string, Test>> = {
  'use-regex': reportedAsProblem,
  'trailing-slash-redirect': (text, written) => !isOn(text, written),
  'server-alias': isPatternAliasAffected,
  'permanent-redirect': hasVariable,
  'temporal-redirect': hasVariable,
  'from-to-www-redirect': isPortLost,

  'load-balance': (text, written) => /ewma/i.test(text) && !written.has('upstream-hash-by'),
  'affinity-mode': (text, written) => /persistent/i.test(text) && written.has('affinity'),
  'session-cookie-change-on-failure': (_, written) => written.has('affinity'),

  'backend-protocol': reportedAsProblem,
  'proxy-buffer-size': (text) => size(text) > 8 * MIB,
  'proxy-http-version': reportedAsProblem,
  'connection-proxy-header': (text) => /keep-alive/i.test(text),
  'upstream-keepalive-connections': (text) => Number(text) > 0,
  'proxy-ssl-secret': isNotInherited,
  'proxy-ssl-verify': reportedAsProblem,
  'proxy-ssl-name': reportedAsProblem,
  'proxy-ssl-ciphers': (text, written) => written.has('proxy-ssl-secret') && lostCiphers(text).length > 0,
  'proxy-ssl-protocols': onlyByDefault,

  'proxy-read-timeout': (text) => Number(text) < 60,
  'proxy-send-timeout': (text, written) => Number(text) !== written.number('proxy-read-timeout'),
  'proxy-next-upstream': retriesOtherFailures,
  'proxy-next-upstream-tries': (text, written) => retries(written) && (Number(text) === 0 || Number(text) > 10),
  'proxy-next-upstream-timeout': (text, written) => retries(written) && Number(text) > 0,
  'proxy-request-buffering': (text, written) => {
    const limit = size(written.text('proxy-body-size'));
    const isEncrypted = /^(HTTPS|AUTO_HTTP)$/i.test(written.text('backend-protocol'));
    return isOn(text, written) && isEncrypted && (limit === 0 || limit > 16 * MIB);
  },
  'proxy-buffering': isOn,

  'use-forwarded-headers': (text, written) => isOn(text, written) && written.text('proxy-real-ip-cidr') !== '0.0.0.0/0',
  'proxy-real-ip-cidr': (_, { translated }) => translated.controller.options.tcpServicesConfigMap !== undefined,
  'block-cidrs': someIngressHasList,
  'limit-rps': limitsSeveralHosts,
  'limit-rpm': limitsSeveralHosts,

  'auth-type': reportedAsProblem,
  'auth-secret': reportedAsProblem,
  'auth-url': reportedAsProblem,
  'auth-cache-key': (_, written) => written.has('auth-url'),
  'auth-always-set-cookie': (text, written) => isOn(text, written) && written.has('auth-url'),
  'auth-tls-verify-client': (text, written) => /no_ca/i.test(text) && written.has('auth-tls-secret'),
  'auth-tls-pass-certificate-to-upstream': general,
  'auth-tls-error-page': (text, written) => text.startsWith('/') && written.has('auth-tls-secret'),
  'ssl-ciphers': losesServerCiphers,
  'ssl-session-timeout': (_, written) => written.text('ssl-protocols').includes('1.3'),
  'server-tokens': isOn,
  'enable-modsecurity': isOn,
  'modsecurity-snippet': reportedAsProblem,
  'ssl-session-tickets': (text, written) => !isOn(text, written),

  'cors-allow-origin': reportedAsProblem,
  'proxy-redirect-to': hasVariable,
  'mirror-target': reportedAsProblem,
  'large-client-header-buffers': general,
  'generate-request-id': general,
  'log-format-upstream': (text) => /\$\{?upstream_(?!addr\b|status\b|http_)/.test(text),
  'error-log-level': (text) => /debug|info/i.test(text),
  'opentelemetry-operation-name': hasVariable,

  'auth-snippet': snippet,
  'configuration-snippet': snippet,
  'server-snippet': snippet,
  'location-snippet': snippet,
  'http-snippet': snippet,
  'main-snippet': snippet,
  'allow-snippet-annotations': reportedAsProblem,
  'annotations-risk-level': reportedAsProblem,
  'annotation-value-word-blocklist': reportedAsProblem,
  'allow-cross-namespace-resources': reportedAsProblem,
};
