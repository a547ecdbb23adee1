import { isRefusedByNginx } from '../ingress/options/nginx-values.ts';
import { DEFAULT_BACKEND_FIELD } from '../ingress/parse/host-rule.ts';
import { type Problem, type Reason, severityOf } from '../model/problem.ts';
import { POLICY_ANNOTATION } from '../objects/route-policy/schema.ts';
import type { Ingress } from '../objects/types.ts';

/** Manifests are applied in any order, so an Ingress is not refused for a Service that may yet come. */
const MENDED_ELSEWHERE: Reason[] = ['MissingService', 'MissingPort'];

/** The whole name of the annotation that a problem is about. */
export function annotationOf({ field }: Problem): string | undefined {
  return /^metadata\.annotations\[(.*)\]$/.exec(field)?.[1];
}

/**
 * Whether a problem keeps its Ingress out. A manifest that applies under ingress-nginx must apply here, so a value
 * that is merely ignored is refused only if ingress-nginx refuses it too.
 */
export function isRefused(problem: Problem, { annotations }: Ingress, prefix: string): boolean {
  if (problem.causedBy || severityOf(problem) !== 'error' || MENDED_ELSEWHERE.includes(problem.reason)) return false;
  const annotation = annotationOf(problem);
  // A RoutePolicy may yet come or be mended. Only the list of names is the Ingress's own.
  if (annotation === POLICY_ANNOTATION) return problem.reason === 'InvalidValue';
  if (problem.reason !== 'InvalidValue' || problem.closes) return true;
  // Apart from the default backend under --disable-catch-all, what is invalid in the spec is a Service's fault.
  if (annotation === undefined) return problem.field === DEFAULT_BACKEND_FIELD;
  const textOf = (name: string): string => annotations[`${prefix}/${name}`]?.trim() ?? '';
  return isRefusedByNginx(annotation.slice(prefix.length + 1), textOf);
}
