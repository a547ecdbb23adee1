import { type HeldPort, holdPort } from '../support/free-ports.ts';
import { DEFAULT_PORTS } from '../support/ports.ts';
import type { UpFlags } from './flags.ts';

const LOOPBACK = '127.0.0.1';
const ANY_PORT = 0;

interface ChosenPort {
  port: number;
  /** Absent if a flag names the port: its number is known, and its server reports if it is in use. */
  held?: HeldPort;
}

interface OwnPorts {
  admin: ChosenPort;
  health: ChosenPort;
  web?: ChosenPort;
}

/** No backend may have one of these ports, so they are chosen before the translation is made. */
export async function chooseOwnPorts(flags: UpFlags, sidecarPort: number): Promise<OwnPorts> {
  const { httpPort, httpsPort, adminPort, healthzPort, webPort } = flags;
  const taken = [httpPort, httpsPort, adminPort, healthzPort, webPort, sidecarPort];

  async function choose(given: number | undefined, usual: number, host: string): Promise<ChosenPort> {
    if (given) return { port: given };
    const hold = (port: number): Promise<HeldPort> => holdPort(port, host || undefined);
    const held = await hold(taken.includes(usual) ? ANY_PORT : usual).catch(() => hold(ANY_PORT));
    return { port: held.port, held };
  }

  // Nothing holds the admin port while Envoy starts. So of several Porticos, only the one that has the sidecar's usual
  // port asks for the usual admin port.
  const isFirst = sidecarPort === (flags.sidecarPort ?? DEFAULT_PORTS.sidecar);
  return {
    admin: await choose(adminPort, isFirst ? DEFAULT_PORTS.admin : ANY_PORT, LOOPBACK),
    health: await choose(healthzPort, DEFAULT_PORTS.health, flags.healthzHost ?? LOOPBACK),
    web: flags.web ? await choose(webPort, DEFAULT_PORTS.web, flags.webHost) : undefined,
  };
}
