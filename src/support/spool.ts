// What Envoy and its sidecar tell each other about a request whose body is spooled.

/** The request header that names the pod which Envoy has chosen. Clients' `x-envoy-` headers are dropped on arrival. */
export const SPOOL_TARGET_HEADER = 'x-envoy-spool-target';

/** The response header (RFC 9209) which says that the pod has been sent no request, so that another may be tried. */
export const POD_UNREACHED = { name: 'proxy-status', value: 'portico; error=destination_unavailable' } as const;

/** The most disk space that the bodies under way may take together, unless the sidecar is told otherwise. */
export const DEFAULT_SPOOL_MIB = 10 * 1024;
