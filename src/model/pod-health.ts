// How a backend's sick pods are found and spared. Each proxy judges for itself.

/** A pod that fails some attempts in a row gets no requests for a while. */
export interface Ejection {
  /** A failure is a connection that is refused or reset, or a timeout. */
  consecutiveFailures: number;
  /** The pod's own 5xx is one too. */
  onServerErrors: boolean;
  /** The first time. It grows while the pod keeps failing. */
  durationSeconds: number;
  /** Of the backend's pods, rounded down. It is below 100, so the last pod always stays. */
  maxPercent: number;
}

/** One request and its usual retries cannot fail three times on one of several pods. */
export const USUAL_EJECTION: Ejection = {
  consecutiveFailures: 3,
  onServerErrors: false,
  durationSeconds: 30,
  maxPercent: 50,
};

export type PodProbe =
  { kind: 'http'; path: string; host?: string } | { kind: 'grpc'; service?: string; host?: string } | { kind: 'tcp' };

/** The proxy asks each pod how it is, whether or not there is traffic. */
export interface HealthCheck {
  /** The key of the RoutePolicy that asks for it. */
  policy: string;
  probe: PodProbe;
  intervalSeconds: number;
  timeoutSeconds: number;
  unhealthyThreshold: number;
  healthyThreshold: number;
}

/** For all of a backend's pods together. A request beyond them is answered with 503 at once. */
export interface CircuitLimits {
  maxConnections?: number;
  maxPendingRequests?: number;
  maxRequests?: number;
}
