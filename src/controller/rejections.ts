import { type Operators, usersOf } from '../envoy/owners.ts';
import type { Model } from '../model/model.ts';
import type { Problem } from '../model/problem.ts';
import type { Rejection } from '../xds/refusals.ts';
import type { ResourceKind } from '../xds/resource.ts';

const SUBJECTS: Record<ResourceKind, string> = {
  scopes: 'the routes of the host',
  clusters: 'the backend',
  endpoints: 'the addresses of the backend',
  secrets: 'the',
  extensions: 'the settings',
  chains: 'the filter chain',
  tokenBuckets: 'the rate of the error log for',
  listeners: 'the listener',
};

const FIX_FOR_A_LISTENER =
  "If Envoy cannot bind the port, free it on Envoy's machine or choose another. Portico keeps trying.";
const FIX_FOR_A_BUG =
  "Check that Envoy's version is 1.40 or later. If so, undo the last change and report a bug in Portico.";

function problemsOf(model: Model, operators: Operators, { kind, name, reason }: Rejection): Problem[] {
  const message = `Envoy rejected ${SUBJECTS[kind]} ${name}, and keeps what it had before: ${reason.replace(/\.$/, '')}.`;
  const fix = kind === 'listeners' ? FIX_FOR_A_LISTENER : FIX_FOR_A_BUG;
  const users = usersOf(model, operators, kind, name);
  const owners = users.length > 0 ? users : [{ object: operators.general(), field: '' }];
  return owners.map((owner) => ({ ...owner, reason: 'RejectedByProxy', message, fix }));
}

/** Tells the rejections that stand to those whom they harm, and withdraws those that have ended. */
export function reportRejections(model: Model, operators: Operators, rejections: readonly Rejection[]): void {
  const problems = rejections.flatMap((rejection) => problemsOf(model, operators, rejection));
  model.lateProblems.set('rejections', { problems });
}
