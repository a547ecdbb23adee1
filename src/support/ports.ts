/** ingress-nginx keeps these numbers for itself too, so no TCP service that moves over has one of them. */
export const DEFAULT_PORTS = {
  /** Envoy's admin page, on loopback. */
  admin: 10245,
  /** The sidecar's password checks, on loopback. */
  sidecar: 10246,
  /** The read-only web page, on loopback. */
  web: 10247,
  /** Probes and metrics. */
  health: 10254,
} as const;
