export interface Timing {
  /** How long a cluster stays after the last resource that used it has been replaced. */
  graceMs: number;
  /** How long a filter chain that is no longer used keeps its connections. */
  chainGraceMs: number;
  /** How long a resource waits for a cluster to resolve its names. */
  warmingMs: number;
  /** The first and the longest wait before a refused listener is sent again. */
  firstRetryMs: number;
  maxRetryMs: number;
  /** How fast one proxy is sent HTTPS listeners that use FCDS, over time. One with 500 names is about 65 KB. */
  listenerBytesPerSecond: number;
}

export const DEFAULT_TIMING: Timing = {
  graceMs: 20_000,
  chainGraceMs: 3_600_000,
  warmingMs: 2000,
  firstRetryMs: 500,
  maxRetryMs: 15_000,
  listenerBytesPerSecond: 200_000,
};
