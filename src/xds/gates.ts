// A listener serves as soon as its last filter chain has arrived, but Envoy 1.40.0 gives that chain to its workers a
// moment later. They close the connections that need it meanwhile. So a listener with new chains also names a gate: an
// empty chain that no client can get, and that is sent last.
import { randomUUID } from 'node:crypto';
import type { Ledger } from './ledger.ts';

const GATE_PREFIX = 'gate ';

export const newGate = (): string => GATE_PREFIX + randomUUID();

export const isGate = (chain: string): boolean => chain.startsWith(GATE_PREFIX);

/** A chain is ready once it has its connection manager, for which Envoy asks before it answers. */
export function mayOpenGates({ chains, extensions }: Record<'chains' | 'extensions', Ledger>): boolean {
  return chains.inFlight.size === 0 && [...chains.dirty].every(isGate) && extensions.isSettled;
}
