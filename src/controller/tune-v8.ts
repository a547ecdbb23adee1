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
  setFlags('--no-turbo-inlining', '--heap-growing-percent=40', '--gc-memory-reducer-start-delay-ms=1000');
}

/** Long enough that a series of changes is not slowed by it. */
const IDLE_MS = 5000;

/**
 * Has V8 give memory back while nothing changes, which is a quarter of the process after a cold start. That mode would
 * slow a large batch, so call the returned function whenever one begins or ends.
 */
export function shrinkWhenIdle(): (isWorking: boolean) => void {
  let timer: NodeJS.Timeout | undefined;
  let isShrinking = false;
  const shrink = (wanted: boolean): void => {
    if (wanted !== isShrinking) setFlags(wanted ? '--optimize-for-size' : '--no-optimize-for-size');
    isShrinking = wanted;
  };
  return (isWorking) => {
    clearTimeout(timer);
    if (isWorking) shrink(false);
    else timer = setTimeout(() => shrink(true), IDLE_MS).unref();
  };
}
