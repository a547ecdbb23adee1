// CPU and memory of a program and its children, from /proc.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Program } from '../../test/rig/process.ts';
import { until } from '../../test/rig/wait.ts';

const read = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

function tree(pid: number): number[] {
  const children = read(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  return [pid, ...children.flatMap(tree)];
}

function processIn({ child }: Program, argument: string): number | undefined {
  return tree(Number(child.pid)).find((candidate) => read(candidate, 'cmdline').includes(argument));
}

export function envoyIn(program: Program): number {
  const pid = processIn(program, '--config-path');
  if (pid === undefined) throw new Error('no Envoy is running');
  return pid;
}

export function firewallIn(program: Program): number {
  const pid = processIn(program, '--metrics-socket');
  if (pid === undefined) throw new Error('no firewall is running; build it with `npm run build:waf`');
  return pid;
}

/** Of the threads that are alive, which the scheduler counts in nanoseconds. */
export function cpuMsOf(pid: number): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  return sum(threads.map((thread) => Number.parseInt(read(pid, `task/${thread}/schedstat`), 10))) / 1e6;
}

export function cpuMs({ child }: Program): number {
  return sum(tree(Number(child.pid)).map(cpuMsOf));
}

export const memoryMbOf = (pid: number): number => Number(/^Pss:\s+(\d+)/m.exec(read(pid, 'smaps_rollup'))?.[1]) / 1024;

/** Proportional set sizes: of the program itself, and with its children. */
export function memoryOf({ child }: Program): { ownMb: number; totalMb: number } {
  const sizes = tree(Number(child.pid)).map(memoryMbOf);
  return { ownMb: sizes[0] ?? 0, totalMb: sum(sizes) };
}

export async function cpuMsDuring(program: Program, work: () => Promise<unknown>): Promise<number> {
  const before = cpuMs(program);
  await work();
  return cpuMs(program) - before;
}

/** Waits for two seconds in which the program uses less than a tenth of a core. */
export function untilQuiet(program: Program): Promise<void> {
  return until(900_000, async () => {
    program.assertRunning();
    if ((await cpuMsDuring(program, () => sleep(2000))) > 200) throw new Error(`${program.name} is still busy`);
  });
}

export function assertMemoryLeft(): void {
  const freeMb = Number(/^MemAvailable:\s+(\d+)/m.exec(readFileSync('/proc/meminfo', 'utf8'))?.[1]) / 1024;
  if (freeMb < 2048) throw new Error(`Only ${Math.round(freeMb)} MB of memory is left; choose a smaller size.`);
}
