import type { Collection } from '../incremental/collection.ts';
import type { Model } from '../model/model.ts';
import { ownerKey } from '../model/owner.ts';
import { describeProblem, foremost, type Problem, severityOf } from '../model/problem.ts';
import { describePlace } from '../sources/files/faults.ts';
import type { FileSource } from '../sources/files/file-source.ts';
import type { Logger } from '../support/log.ts';

/**
 * Logs the current problems, and then each new one. They are faults of users' objects, so none is logged as an error.
 */
export function logProblems(problems: Collection<Problem[]>, log: Logger, files?: FileSource): void {
  const tell = (problem: Problem): void => {
    const { object, field, reason } = problem;
    const severity = severityOf(problem);
    const place = files?.locate(object.kind, object.key, field);
    const subject = place ? `${describePlace(place)}: ${ownerKey(object)}` : ownerKey(object);
    log[severity === 'notice' ? 'info' : 'warn']({ reason, severity }, `${subject}: ${describeProblem(problem)}`);
  };
  for (const owned of problems.values()) foremost(owned).forEach(tell);
  problems.onChange((_, current = [], previous = []) => {
    const told = new Set(foremost(previous).map(describeProblem));
    foremost(current)
      .filter((problem) => !told.has(describeProblem(problem)))
      .forEach(tell);
  });
}

const NAMES_SHOWN = 5;

/** In a cluster, pods come and go. In files, a Service without addresses is probably a missing EndpointSlice. */
export function warnOfEmptyBackends({ endpoints }: Model, log: Logger): void {
  const empty = [...endpoints.entries()].filter(([, addresses]) => addresses.length === 0).map(([id]) => id);
  if (empty.length === 0) return;
  const more = empty.length > NAMES_SHOWN ? ` and ${empty.length - NAMES_SHOWN} more` : '';
  const names = empty.slice(0, NAMES_SHOWN).join(', ');
  log.warn(
    `The files give no address for ${names}${more}, so their requests get 503. Add an EndpointSlice for each Service`,
  );
}
