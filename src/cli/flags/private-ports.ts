import { Option } from 'commander';
import { UserError } from '../../support/errors.ts';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { parsePort } from './parsers.ts';

/** The ports on Envoy's loopback. The controller, the bootstrap and the sidecar must agree on them. */
export interface PrivatePortFlags {
  adminPort: number;
  sidecarPort: number;
}

export function adminPortFlag(): Option {
  const option = new Option('--admin-port <port>', "Envoy's admin page, on its loopback");
  return option.argParser(parsePort).default(DEFAULT_PORTS.admin);
}

export function sidecarPortFlag(): Option {
  const option = new Option('--sidecar-port <port>', "the sidecar's password checks, on Envoy's loopback");
  return option.argParser(parsePort).default(DEFAULT_PORTS.sidecar);
}

/** The flags of `serve` that name ports which Envoy could reach on its loopback. */
export interface ReservingFlags extends Partial<PrivatePortFlags> {
  envoyHealthzPort?: number;
  web?: boolean;
  webPort?: number;
}

/** They follow from the flags alone, so that all replicas, `check` and `explain` refuse the same ones. */
export function reservedPortsOf(flags: ReservingFlags): number[] {
  const { adminPort = DEFAULT_PORTS.admin, sidecarPort = DEFAULT_PORTS.sidecar } = flags;
  const { envoyHealthzPort = DEFAULT_PORTS.health, web = true, webPort = DEFAULT_PORTS.web } = flags;
  return [adminPort, sidecarPort, envoyHealthzPort, ...(web ? [webPort] : [])];
}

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
