import { send } from '../../test/rig/client.ts';
import type { Program } from '../../test/rig/process.ts';
import { subjects } from '../../test/rig/subjects.ts';
import { until } from '../../test/rig/wait.ts';
import { urlOf } from './population.ts';

export const SUBJECTS = {
  portico: (): Program => subjects.portico(['--concurrency=2']),
  traefik: subjects['traefik-no-status'],
};

export type SubjectName = keyof typeof SUBJECTS;

/** Starts the subject, and waits until it serves hosts from all over a population of that size. */
export async function coldStart(name: SubjectName, size: number): Promise<{ subject: Program; coldStartMs: number }> {
  const begun = performance.now();
  const subject = SUBJECTS[name]();
  const urls = [0, 1, size >> 1, size - 9, size - 2].map(urlOf);
  const assertServed = async (): Promise<void> => {
    subject.assertRunning();
    for (const url of urls) {
      if (!(await send({ url })).seen) throw new Error(`${url} is not served`);
    }
  };
  await until(300_000, assertServed, 50);
  return { subject, coldStartMs: performance.now() - begun };
}
