// How large one Ingress may be, and what it may become. docs/limits.md explains these to users.

export const MAX_HOSTS = 2000;
export const MAX_PATHS = 10_000;
export const MAX_PATHS_PER_HOST = 3000;
export const MAX_TLS_ENTRIES = 2000;
/** Each alias is considered for each host. */
export const MAX_ALIASES_TIMES_HOSTS = 50_000;

// The rest are weights, which `weightOf` defines. A plain path weighs about 100.

/**
 * The weight of one path, or of running a host's snippets. Neither pauses, so this bounds how long the event loop
 * waits.
 */
export const MAX_STEP_WEIGHT = 250_000;
/** The weight of an Ingress on one host, all of which is built again for any change to that host. */
export const MAX_HOST_WEIGHT = 1_000_000;
/** The weight of an Ingress on all its hosts, which bounds its part of Envoy's memory. */
export const MAX_INGRESS_WEIGHT = 2_000_000;
/** The weight of all the copies of a host that its exact aliases make. */
export const MAX_ALIASES_WEIGHT = 1_000_000;
/** The weight of the regexes that close an oversized Ingress's paths. Beyond it, prefixes close them. */
export const MAX_CLOSED_REGEXES_WEIGHT = 250_000;

/** What an Ingress may weigh on one host, given that host's `weightShare`. */
export function weightLimitFor(weightShare: number): number {
  return Math.min(MAX_HOST_WEIGHT, MAX_INGRESS_WEIGHT * weightShare);
}
