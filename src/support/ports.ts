import { UserError } from './errors.ts';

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

/** `ports` is by flag. */
export function assertDistinctPorts(ports: Record<string, number | undefined>): void {
  const flagsByPort = new Map<number, string>();
  for (const [flag, port] of Object.entries(ports)) {
    if (port === undefined) continue;
    const other = flagsByPort.get(port);
    if (other) throw new UserError(`${other} and ${flag} are both ${port}. Give each a port of its own.`);
    flagsByPort.set(port, flag);
  }
}
