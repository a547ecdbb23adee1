// The differences from ingress-nginx that no manifest shows. A test keeps them in step with the table "Requests and
// connections" of docs/differences.md, whose rows are named here by how they begin.

export interface GeneralDifference {
  /** A few words for the report. */
  brief: string;
  rows: string[];
}

/** Those that a team is likeliest to meet come first. */
export const GENERAL_DIFFERENCES: readonly GeneralDifference[] = [
  { brief: 'raw non-ASCII bytes or # in a URL, and unknown methods, get 400', rows: ['A URL with raw non-ASCII'] },
  { brief: "the proxy's own errors are plain text", rows: ["The proxy's own error", 'A guard refuses on a route'] },
  { brief: 'a refused gRPC call gets 200 with a grpc-status', rows: ['A gRPC'] },
  { brief: 'a backend that falls silent is waited for longer', rows: ['A backend that falls silent'] },
  {
    brief: 'large bodies and upgrades are retried less',
    rows: ['A streamed body', 'An upgrade request with a body', 'A WebSocket request that a second pod'],
  },
  { brief: 'rare upgrades get 403', rows: ['An upgrade to anything but'] },
  { brief: "clients' X-Envoy-* and X-Forwarded-Client-Cert are removed", rows: ["A client's `X-Forwarded-Client"] },
  { brief: '$arg_* and $cookie_* are case-sensitive', rows: ['`$arg_*`'] },
  { brief: 'rare ciphers and key types fail', rows: ['An HTTPS backend with only', "A client's or backend's cert"] },
  { brief: 'a lone intermediate CA is trusted', rows: ['An intermediate CA alone'] },
  { brief: 'there is no /nginx_status', rows: ['`/nginx_status`'] },
  { brief: 'TRACE is forwarded', rows: ['`TRACE`'] },
  {
    brief:
      'details of error pages, logs, DNS, Expect, Host, forwarded headers, default certificates and passwords differ',
    rows: [
      'A response that an error page',
      'A WebSocket, or a refused upload',
      'The access log',
      'A search domain',
      '`Expect: 100-continue`',
      'Two `Host` headers',
      'An `X-Forwarded-For` from',
      'Redirects to a path',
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
