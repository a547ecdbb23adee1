// The annotations whose bad values ingress-nginx 1.15 drops without a word, each with the values that it takes.
// A bad value of any other makes it refuse the Ingress or its routes, or is not known to be harmless.

type Takes = (text: string) => boolean;

const matching =
  (pattern: RegExp): Takes =>
  (text) =>
    pattern.test(text);
const isWhole = matching(/^[+-]?\d+$/);
/** What is no number at all makes ingress-nginx refuse the Ingress. */
const statusUpTo =
  (most: number): Takes =>
  (text) =>
    !isWhole(text) || (Number(text) >= 300 && Number(text) <= most);

export const takesBoolean = matching(/^(1|0|t|f|T|F|true|false|True|False|TRUE|FALSE)$/);

const GROUPS: [names: string, takes: Takes][] = [
  [
    `ssl-redirect force-ssl-redirect preserve-trailing-slash use-regex use-port-in-redirects enable-cors
      enable-access-log service-upstream session-cookie-secure session-cookie-conditional-samesite-none
      session-cookie-change-on-failure disable-proxy-intercept-errors`,
    takesBoolean,
  ],
  [
    `proxy-connect-timeout proxy-send-timeout proxy-read-timeout proxy-next-upstream-timeout proxy-next-upstream-tries
      canary-weight canary-weight-total cors-max-age limit-rate limit-burst-multiplier auth-tls-verify-depth`,
    isWhole,
  ],
  ['proxy-body-size proxy-buffer-size', matching(/^\d+ *[bkmg]?$/i)],
  ['proxy-buffering proxy-request-buffering proxy-ssl-server-name', matching(/^(on|off)$/)],
  ['proxy-http-version', matching(/^1\.[01]$/)],
  [
    'proxy-next-upstream',
    matching(/^((error|timeout|invalid_header|http_(40[34]|429|50[0234])|non_idempotent|off)\s?)+$/),
  ],
  ['backend-protocol', matching(/^(auto_http|https?|grpcs?|fcgi)$/i)],
  ['affinity', matching(/^cookie$/)],
  ['affinity-mode', matching(/^(balanced|persistent)$/)],
  ['affinity-canary-behavior', matching(/^(sticky|legacy)$/)],
  ['session-cookie-samesite', matching(/^(none|lax|strict)$/i)],
  ['session-cookie-name canary-by-header canary-by-header-value canary-by-cookie', matching(/^[\w.~/: -]*$/)],
  ['satisfy', matching(/^(any|all)$/)],
  ['cors-allow-methods', matching(/^[A-Za-z][A-Za-z, ]*$/)],
  ['cors-allow-headers', matching(/^[\w, -]*$/)],
  ['rewrite-target', matching(/^[\w.~/:$-]*$/)],
  ['app-root', matching(/^\/[\w.~/:$-]*$/)],
  ['auth-signin', matching(/^[\w.~/:, ?&=$-]*$/)],
  ['permanent-redirect-code', statusUpTo(308)],
  ['temporal-redirect-code', statusUpTo(307)],
];

export const NGINX_TAKES: ReadonlyMap<string, Takes> = new Map(
  GROUPS.flatMap(([names, takes]) => names.split(/\s+/).map((name) => [name, takes] as const)),
);

export function isDroppedByNginx(annotation: string, text: string): boolean {
  return NGINX_TAKES.get(annotation)?.(text) === false;
}
