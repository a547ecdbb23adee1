// What makes a host not convertible, whatever its rules come to.

import { isGuarded } from '../../ingress/catalog.ts';
import { ownerKey } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import { groupBy } from '../../support/group-by.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import type { SourceHost } from './rules/draft.ts';

export const PASSED_THROUGH =
  'Its TLS is passed through, and the shared Gateway has no TLS listeners. Keep its Ingress, or give it a TLSRoute on a Gateway of its own.';

const CLOSED_CAUSE = /^the (route|host) is closed/;

/** The contents of a ConfigMap are copied into the rules, as is the port of a `default-backend`. */
function isUnknownContent({ reason, field }: Problem, fromFiles: boolean): boolean {
  const isOfAnnotation = field.startsWith('metadata.annotations');
  return fromFiles && isOfAnnotation && (reason === 'MissingConfigMap' || reason === 'MissingService');
}

export function obstaclesOf(
  { host, ingresses }: SourceHost,
  problems: readonly Problem[],
  { controller }: ControllerTranslation,
): string[] {
  const causes = host.routes.flatMap(({ action }) => (action.kind === 'reply' ? action.cause : []));
  const closed = causes
    .filter((cause) => CLOSED_CAUSE.test(cause))
    .map(
      (cause) =>
        `${cause.replace(/^t/, 'T')}. Its rule refuses all requests too. Mend the Ingress first; portico check says how.`,
    );
  const unknown = problems
    .filter((problem) => isUnknownContent(problem, controller.options.fromFiles))
    .map(
      ({ object, field }) =>
        `${field} of the Ingress ${object.key} names an object that the files lack. Give that too.`,
    );
  const undecided = ingresses.some(({ created }) => created === '') && ingresses.some(isGuarded);
  const conflicts = problems
    .filter(({ reason, message }) => undecided && reason === 'Conflict' && message.startsWith(`host "${host.name}"`))
    .map(
      ({ object, field }) =>
        `Another Ingress has the path of ${field} in ${object.key}, and files do not tell which is older. Remove one.`,
    );
  return [...closed, ...unknown, ...conflicts];
}

export function problemsByObject({ translation: { model } }: ControllerTranslation): Map<string, Problem[]> {
  return groupBy([...model.problems.values()].flat(), ({ object }) => ownerKey(object));
}
