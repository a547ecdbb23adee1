import { originsOfResource } from '../envoy/origins.ts';
import type { Model } from '../model/model.ts';
import type { Problem } from '../model/problem.ts';
import type { Rejection } from '../xds/rejections.ts';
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

/** Tells a rejection to those whom it harms, or else to the owner of the fleet. */
export function problemsOfRejection(model: Model, rejection: Rejection, sharesProxies = false): Problem[] {
  const { fleet, kind, name, reason } = rejection;
  const message = `Envoy rejected ${SUBJECTS[kind]} ${name}, and keeps what it had before: ${reason.replace(/\.$/, '')}.`;
  const fix = kind === 'listeners' ? FIX_FOR_A_LISTENER : FIX_FOR_A_BUG;
  const origins = originsOfResource(model, sharesProxies ? { kind, name } : rejection);
  const owner = model.fleets.get(fleet)?.owner;
  if (origins.length === 0 && owner) origins.push({ object: owner, field: '' });
  return origins.map((origin) => ({ ...origin, reason: 'RejectedByProxy', message, fix }));
}
