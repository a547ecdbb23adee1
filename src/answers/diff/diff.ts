import { spellHostName } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { ownerKey } from '../../model/owner.ts';
import { type Problem, type Reason, severityOf } from '../../model/problem.ts';
import { equal } from '../../support/equal.ts';
import { ASSUMED_POD, assumePodsIfNoneAreListed } from '../explain/assumed-pods.ts';
import { summariseProblem } from '../explain/summaries.ts';
import { isOfGatewayApi, routesIn, usesGatewayApi } from '../gateways/objects.ts';
import { standInServices } from '../survey/stand-ins.ts';
import { type ControllerTranslation, settingsNote } from '../survey/survey.ts';
import { someOf } from '../terminal.ts';
import type { Change, ClassDifference, HostMove } from './change.ts';
import { changesBetween } from './changes.ts';
import { gatewayChanges } from './gateways.ts';
import { movesBetween } from './moves.ts';

export type Sides = [old: ControllerTranslation, next: ControllerTranslation];

/** Of Gateway API's faults, those that keep a route or a listener from being served as it is written. */
const HIDING: ReadonlySet<Reason> = new Set([
  'RefNotPermitted',
  'NotAttached',
  'MissingPort',
  'UnusableCertificate',
  'RoutesClosed',
  'InvalidValue',
  'Conflict',
]);

const isEmpty = (values: Iterator<unknown>): boolean => values.next().done === true;

const problemsOf = ({ problems }: Model): Problem[] => [...problems.values()].flat();

/** Without Services or pods most routes are a 503 on both sides, whatever else changes. Returns what was assumed. */
export function assumeMissingBackends(sides: Sides): string[] {
  const hasNoServices = sides.every(({ objects }) => isEmpty(objects.services.values()));
  const hasNoPods = sides.every(({ objects }) => isEmpty(objects.endpointSlices.values()));
  const users = sides.some(({ objects }) => usesGatewayApi(objects)) ? 'routes' : 'Ingresses';
  const notes = new Set<string>();
  for (const { objects, graph } of sides) {
    const standIns = hasNoServices ? standInServices(objects) : [];
    for (const [key, service] of standIns) {
      objects.services.set(key, service);
      notes.add(`Neither side holds a Service, so those that the ${users} name are assumed to exist.`);
    }
    graph.settle();
    if (hasNoPods && assumePodsIfNoneAreListed(objects)) {
      notes.add(`Neither side lists pods, so each Service is assumed to have one, at ${ASSUMED_POD}.`);
    }
    graph.settle();
  }
  return [...notes];
}

function mayHideChanges({ closes, reason, object }: Problem): boolean {
  return closes || reason === 'MissingService' || (isOfGatewayApi(object) && HIDING.has(reason));
}

/** Unlike an Ingress, a route takes no settings from elsewhere, so one that stays as it is hides nothing. */
function unchangedRoutes([old, next]: Sides): Set<string> {
  const unchanged = routesIn(next.objects).filter(({ object, collection, spec }) =>
    equal(spec, old.objects[collection].get(object.key)?.spec),
  );
  return new Set(unchanged.map(({ object }) => ownerKey(object)));
}

/** What may keep a change from showing. */
export function blindSpots([old, next]: Sides): string[] {
  const hiding = ({ translation }: ControllerTranslation): Set<string> => {
    const problems = problemsOf(translation.model).filter(mayHideChanges);
    return new Set(problems.map(({ object }) => ownerKey(object)));
  };
  const [before, unchanged] = [hiding(old), unchangedRoutes([old, next])];
  const names = [...hiding(next)].filter((name) => before.has(name) && !unchanged.has(name)).sort();
  const notes = old.assumesSettings === next.assumesSettings ? [] : [old, next].flatMap(settingsNote);
  if (names.length === 0) return notes;
  const how = usesGatewayApi(next.objects)
    ? 'are refused or lack what they refer to'
    : 'are closed or lack their Service';
  const cause = `Routes of ${someOf(names)} ${how} on both sides`;
  return [...notes, `${cause}, so changes to them may not show. portico check says why.`];
}

function classChanges([old, next]: Sides): Change[] {
  const [was, is] = [old, next].map(({ controller }) => controller.options.classes.ingressClass);
  const servesBoth = [old, next].every(({ translation }) => !isEmpty(translation.served.values()));
  if (was === is || !servesBoth) return [];
  return [{ type: 'changed', subject: 'class', details: [{ what: 'name', old: was, new: is }] }];
}

/** Without what the moves tell: their hosts, and that the shared Gateway comes or goes with them. */
function besideMoves(changes: Change[], moves: readonly HostMove[], sides: Sides): Change[] {
  if (moves.length === 0) return changes;
  const moved = new Set(moves.filter(({ waits }) => !waits).map(({ host }) => host));
  const shared = sides.map(({ translation }) => translation.gatewayApi?.shared?.key).find(Boolean) ?? '';
  const isGone = !sides[1].objects.gateways.get(shared);
  return changes.filter(({ type, gateway, host }) => {
    if (gateway === undefined) return host === undefined || !moved.has(spellHostName(host));
    return gateway !== shared || (type !== 'added' && !isGone);
  });
}

/** `resources` take the place of the changes in words. `waiting` are the moves that neither side has made yet. */
export function differenceOf(
  name: string,
  sides: Sides,
  resources?: ClassDifference['resources'],
  waiting: readonly HostMove[] = [],
): ClassDifference {
  const [old, next] = [sides[0].translation.model, sides[1].translation.model];
  // A path's field shifts when another is put before it.
  const identity = ({ object, message }: Problem): string => `${ownerKey(object)} ${message}`;
  const known = new Set(problemsOf(old).map(identity));
  const fresh = problemsOf(next).filter((problem) => severityOf(problem) !== 'notice' && !known.has(identity(problem)));
  const ofGateways = (): Change[] => gatewayChanges(sides[0].translation, sides[1].translation);
  const changes = resources ? [] : [...classChanges(sides), ...changesBetween(old, next), ...ofGateways()];
  const moves = resources ? [] : [...movesBetween(sides[0].translation, sides[1].translation), ...waiting];
  return {
    class: name,
    changes: besideMoves(changes, moves, sides),
    ...(moves.length > 0 && { moves }),
    resources,
    newProblems: fresh.map(summariseProblem),
  };
}
