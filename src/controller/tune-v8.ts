import { setFlagsFromString } from 'node:v8';

// V8's defaults suit a program that runs hot code on a large heap. A controller works hard once and then mostly waits.

/** A later V8 may lack one of these flags, and would complain. */
const LAST_KNOWN_NODE = 24;

function setFlags(...flags: string[]): void {
  if (Number.parseInt(process.versions.node, 10) > LAST_KNOWN_NODE) return;
  for (const flag of flags) setFlagsFromString(flag);
}

/** At a cold start, inlining costs the compiler's threads more than it saves. */
export function tuneForColdStart(): void {
  setFlags('--no-turbo-inlining', '--heap-growing-percent=40');
}

/** Once V8 has shrunk the young generation, it stays small. */
export function tuneForSteadyState(): void {
  setFlags('--semi-space-growth-factor=1');
}
