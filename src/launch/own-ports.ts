import type { HeldPort } from '../support/free-ports.ts';
import { holdPort } from '../support/free-ports.ts';
import { DEFAULT_PORTS } from '../support/ports.ts';
import type { UpFlags } from './flags.ts';

/** A port that a flag names needs no holding: its number is known, and its server reports if it is in use. */
async function choosePort(given: number | undefined, usual: number, host: string, taken: number[]): Promise<HeldPort> {
  if (given) return { port: given, release: async () => {} };
  const hold = (port: number): Promise<HeldPort> => holdPort(port, host || undefined);
  return hold(taken.includes(usual) ? 0 : usual).catch(() => hold(0));
}

/** The ports of the probes and of the web page. No backend may have them, so they are chosen before the translation is made. */
export async function chooseOwnPorts(flags: UpFlags, others: number[]): Promise<{ health: HeldPort; web?: HeldPort }> {
  const taken = [...others, flags.httpPort, flags.httpsPort, flags.healthzPort ?? 0, flags.webPort ?? 0];
  const health = await choosePort(flags.healthzPort, DEFAULT_PORTS.health, flags.healthzHost ?? '127.0.0.1', taken);
  return {
    health,
    web: flags.web ? await choosePort(flags.webPort, DEFAULT_PORTS.web, flags.webHost, taken) : undefined,
  };
}
