// The differences from ingress-nginx that no manifest shows. A test keeps them in step with the table "Requests and
// connections" of docs/differences.md, whose rows are named here by how they begin. So are the rows of a few options
// that differ even where they are not set.

export interface GeneralDifference {
  /** A few words for the report. */
  brief: string;
  rows: string[];
}

/** Those that a team is likeliest to meet come first. */
export const GENERAL_DIFFERENCES: readonly GeneralDifference[] = [
  {
    brief: 'raw non-ASCII bytes or # in a URL, and malformed headers, are refused',
    rows: ['A URL with raw non-ASCII', "A backend's header of that kind", '`GET https://host/`'],
  },
  { brief: 'uploads with a length are streamed', rows: ['`proxy-request-buffering`'] },
  {
    brief: 'large bodies and upgrades are retried less',
    rows: ['A streamed body', 'An upgrade request with a body', 'A WebSocket request that a second pod'],
  },
  { brief: 'large chunked uploads to HTTPS backends get no length', rows: ['A body without a length'] },
  { brief: 'a backend that falls silent is waited for longer', rows: ['A backend that falls silent'] },
  { brief: 'a refused gRPC call gets 200 with a grpc-status', rows: ['A gRPC'] },
  { brief: 'request IDs are UUIDs', rows: ['`generate-request-id`'] },
  { brief: 'added headers are spelt like X-Real-Ip', rows: ['The names of headers that'] },
  { brief: 'repeated headers may be joined', rows: ['A repeated `Location`', 'Other repeated headers', 'Two `Host`'] },
  {
    brief: "clients' X-Envoy-* and certificate headers are removed",
    rows: ["A client's `X-Forwarded-Client", '`auth-tls-pass-certificate-to-upstream`'],
  },
  { brief: "a canary's cookie is case-sensitive", rows: ["The name of a canary's cookie"] },
  { brief: 'rare ciphers and key types fail', rows: ['An HTTPS backend with only', "A client's or backend's cert"] },
  { brief: 'a lone intermediate CA is trusted', rows: ['An intermediate CA alone'] },
  { brief: 'there is no h2c upgrade or /nginx_status', rows: ['An upgrade to `h2c`', '`/nginx_status`'] },
  {
    brief: 'details of X-Accel-*, error pages, redirects, logs, DNS, Expect, header limits, TLS and passwords differ',
    rows: [
      '`X-Accel-',
      "The proxy's own error",
      'A guard refuses on a route',
      'A response that an error page',
      'A WebSocket, or a refused upload',
      'Redirects to a path',
      'The access log',
      'A search domain',
      '`Expect: 100-continue`',
      '`large-client-header-buffers`',
      '`ssl-session-tickets`',
      'A name without a certificate',
      'The sidecar is down',
    ],
  },
];

/** The table's other rows. A manifest or a Secret shows their risk, so they are findings. */
export const ROWS_WITH_FINDINGS = [
  "An HTTPS backend whose certificate's key usage",
  '`proxy-ssl-verify`, and a certificate',
  'A certificate that demands OCSP stapling',
  '`limit-connections`',
];
