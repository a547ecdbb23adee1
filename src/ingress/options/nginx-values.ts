// What ingress-nginx 1.15 does with an annotation's bad value: it drops the value, or it refuses the Ingress.
// The webhook refuses no more than it does, and `check` compares with it. Annotations whose bad values close
// routes in Portico are left out, since neither needs to ask about those.
import { ValueError } from '../../references/value-error.ts';
import { cidr } from './parsers.ts';

type Takes = (text: string) => boolean;
/** Gives the value of an annotation of the same Ingress, by its name without the prefix. Empty if there is none. */
type TextOf = (annotation: string) => string;

const matching =
  (pattern: RegExp): Takes =>
  (text) =>
    pattern.test(text);
const apartFromSpaces =
  (pattern: RegExp): Takes =>
  (text) =>
    pattern.test(text.replaceAll(' ', ''));
const eachItem =
  (takes: Takes): Takes =>
  (text) =>
    text.split(',').every((item) => takes(item.trim()));

export const takesBoolean = matching(/^(1|0|t|f|T|F|true|false|True|False|TRUE|FALSE)$/);
const isWhole = matching(/^[+-]?\d+$/);
const isOnOrOff = matching(/^(on|off)$/);
const isName = apartFromSpaces(/^[\w.~/:-]*$/);
const isUrl = apartFromSpaces(/^[\w.~/:,?&=-]*$/);
const isRegex = matching(/^[\w.~/:^$[\](){}*+?|&=\\-]*$/);

/** What is no number at all makes ingress-nginx refuse the Ingress. */
const statusUpTo =
  (most: number): Takes =>
  (text) =>
    !isWhole(text) || (Number(text) >= 300 && Number(text) <= most);

function isAddressRange(text: string): boolean {
  try {
    cidr(text);
    return true;
  } catch (error) {
    if (error instanceof ValueError) return false;
    throw error;
  }
}

function byName(groups: [names: string, takes: Takes][]): ReadonlyMap<string, Takes> {
  return new Map(groups.flatMap(([names, takes]) => names.split(/\s+/).map((name) => [name, takes] as const)));
}

/** By annotation, the values that ingress-nginx takes. It silently drops any other. */
export const DROPS_UNLESS = byName([
  [
    `ssl-redirect force-ssl-redirect preserve-trailing-slash use-regex use-port-in-redirects enable-cors
      enable-access-log service-upstream session-cookie-secure session-cookie-conditional-samesite-none
      session-cookie-change-on-failure disable-proxy-intercept-errors enable-global-auth ssl-prefer-server-ciphers
      enable-opentelemetry opentelemetry-trust-incoming-span enable-owasp-core-rules`,
    takesBoolean,
  ],
  [
    `proxy-connect-timeout proxy-send-timeout proxy-read-timeout proxy-next-upstream-timeout proxy-next-upstream-tries
      canary-weight canary-weight-total cors-max-age limit-rate limit-burst-multiplier auth-tls-verify-depth
      proxy-ssl-verify-depth`,
    isWhole,
  ],
  ['proxy-body-size proxy-buffer-size', apartFromSpaces(/^\d+[bkmg]?$/i)],
  ['proxy-buffering proxy-request-buffering proxy-ssl-server-name', isOnOrOff],
  ['proxy-http-version', matching(/^1\.[01]$/)],
  [
    'proxy-next-upstream',
    matching(/^((error|timeout|invalid_header|http_(40[34]|429|50[0234])|non_idempotent|off)\s?)+$/),
  ],
  ['proxy-cookie-path proxy-redirect-from proxy-redirect-to session-cookie-path auth-signin-redirect-param', isUrl],
  ['proxy-cookie-domain', matching(/^(off|[\w.~/:-]+\s+[\w.~/:-]+)$/)],
  ['proxy-ssl-ciphers', apartFromSpaces(/^[\w+:!-]*$/)],
  ['proxy-ssl-protocols', apartFromSpaces(/^(TLSv1\.[23])*$/)],
  ['backend-protocol', matching(/^(auto_http|https?|grpcs?|fcgi)$/i)],
  ['affinity', matching(/^cookie$/)],
  ['affinity-mode', matching(/^(balanced|persistent)$/)],
  ['affinity-canary-behavior', matching(/^(sticky|legacy)$/)],
  ['session-cookie-samesite', matching(/^(none|lax|strict)$/i)],
  ['session-cookie-expires session-cookie-max-age', matching(/^0|[1-9]0*$/)],
  ['session-cookie-name session-cookie-domain canary-by-header canary-by-header-value canary-by-cookie', isName],
  ['satisfy', matching(/^(any|all)$/)],
  ['cors-allow-methods', matching(/^[A-Za-z][A-Za-z, ]*$/)],
  ['cors-allow-headers', matching(/^[\w, -]*$/)],
  ['cors-expose-headers', matching(/^[\w*, -]*$/)],
  ['rewrite-target', matching(/^[\w.~/:$-]*$/)],
  ['app-root', matching(/^\/[\w.~/:$-]*$/)],
  ['auth-signin', matching(/^[\w.~/:, ?&=$-]*$/)],
  ['auth-cache-key', apartFromSpaces(/^[\w${}-]*$/)],
  ['auth-tls-verify-client', matching(/^(on|off|optional|optional_no_ca)$/)],
  ['mirror-target mirror-host', isRegex],
  ['permanent-redirect-code', statusUpTo(308)],
  ['temporal-redirect-code', statusUpTo(307)],
]);

/** By annotation, the values that ingress-nginx takes. It refuses an Ingress with any other. */
export const REFUSES_UNLESS = byName([
  [
    'from-to-www-redirect relative-redirects upstream-hash-by-subset auth-tls-pass-certificate-to-upstream',
    takesBoolean,
  ],
  ['limit-rps limit-rpm upstream-hash-by-subset-size permanent-redirect-code temporal-redirect-code', isWhole],
  ['limit-allowlist limit-whitelist', eachItem(isAddressRange)],
  ['server-alias', eachItem(isRegex)],
  ['upstream-vhost', isRegex],
  ['upstream-hash-by', apartFromSpaces(/^[\w${}\\-]*$/)],
  ['load-balance', matching(/^(round_robin|ewma|chash|chashsubset|sticky_balanced|sticky_persistent)$/)],
  ['connection-proxy-header', matching(/^(close|keep-alive)$/)],
  ['x-forwarded-prefix', apartFromSpaces(/^[\w.~/:$-]*$/)],
  ['auth-realm', isName],
  ['auth-tls-error-page', apartFromSpaces(/^(@[\w-]+|((https?:\/\/)?[A-Za-z\d.-]+(:\d+)?)?(\/[\w.-]+)*\/?)$/)],
  ['ssl-ciphers', apartFromSpaces(/^([\w!:+-]|@STRENGTH|@SECLEVEL=[0-5])*$/)],
  ['custom-http-errors', apartFromSpaces(/^([45]\d\d,?)*$/)],
  ['default-backend', matching(/^[a-z]([a-z\d-]{0,61}[a-z\d])?$/)],
  ['opentelemetry-operation-name', apartFromSpaces(/^[\w-]*$/)],
]);

/** ingress-nginx reads the first annotation of each pair only if the second is set. */
export const READ_ONLY_WITH: ReadonlyMap<string, string> = new Map([
  ['auth-realm', 'auth-type'],
  ['auth-tls-error-page', 'auth-tls-secret'],
  ['auth-tls-pass-certificate-to-upstream', 'auth-tls-secret'],
  ['temporal-redirect-code', 'temporal-redirect'],
  ['opentelemetry-operation-name', 'enable-opentelemetry'],
]);

export function isDroppedByNginx(annotation: string, text: string): boolean {
  return DROPS_UNLESS.get(annotation)?.(text) === false;
}

export function isUnreadByNginx(annotation: string, textOf: TextOf): boolean {
  const needed = READ_ONLY_WITH.get(annotation);
  return needed !== undefined && /^(|0|f|false)$/i.test(textOf(needed));
}

export function isRefusedByNginx(annotation: string, textOf: TextOf): boolean {
  return REFUSES_UNLESS.get(annotation)?.(textOf(annotation)) === false && !isUnreadByNginx(annotation, textOf);
}
